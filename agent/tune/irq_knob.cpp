// An interrupt's affinity. It has a requested mask, and the effective CPUs that it really uses.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/tune/affinities.h"
#include "agent/tune/knobs.h"

#include <algorithm>

namespace latlab::agent {
namespace {

using State = ChangeRecord::State;

std::string irqFile(const JournalEntry& entry, const char* name) {
    if (parseInteger(entry.change.subject).value_or(-1) < 0) {
        throw refusal("No interrupt has that number");
    }
    return "/proc/irq/" + entry.change.subject + '/' + name;
}

std::string maskFile(const JournalEntry& entry) {
    return irqFile(entry, "smp_affinity_list");
}

/// Empty where the kernel does not tell, or the interrupt is not in use.
std::string effectiveCpus(const JournalEntry& entry) {
    const bool inUse = std::ranges::any_of(namesIn(irqFile(entry, "")), [&](const auto& name) {
        return exists(irqFile(entry, "") + name + "/."); // each handler has a folder
    });
    return inUse ? readText(irqFile(entry, "effective_affinity_list")).value_or("") : "";
}

bool hasArrived(const JournalEntry& entry) {
    return without(parseCpuList(effectiveCpus(entry)), parseCpuList(entry.change.value)).empty();
}

bool isBack(JournalEntry& entry) {
    const std::string now = effectiveCpus(entry);
    return now.empty() || entry.memo["effective"].empty() || now == entry.memo["effective"];
}

bool rememberIrq(JournalEntry& entry) {
    const auto mask = readText(maskFile(entry));
    demand(mask ? 0 : errno);
    entry.before = mask.value_or("");
    entry.memo["effective"] = effectiveCpus(entry);
    return parseCpuList(entry.before) != parseCpuList(entry.change.value);
}

void applyIrq(JournalEntry& entry) {
    const int error = writeText(maskFile(entry), entry.change.value);
    const bool unchanged = readText(maskFile(entry)) == entry.before;
    // EPERM from kernel 6.12 on, which also makes the file read-only. Old kernels say nothing. Many
    // PCIe and GPIO controllers of ARM boards answer EINVAL or ENOSYS to any mask.
    if (error == EIO || error == ENOSYS || (error == 0 && unchanged) ||
        (error == EINVAL && overlap(parseCpuList(entry.change.value), onlineCpus())) ||
        (geteuid() == 0 && (error == EPERM || error == EACCES))) {
        entry.state = State::Unmovable;
        entry.note = error == 0 ? "The kernel ignored it"
                                : "The kernel keeps it in place (" + errorText(error) + ')';
        return;
    }
    demand(error);
    entry.state = State::Pending;
    refreshIrq(entry);
}

/// A wide mask would leave the interrupt where it is, so it is first sent to its old CPU.
void undoIrq(JournalEntry& entry) {
    if (!isBack(entry)) {
        writeText(maskFile(entry), entry.memo["effective"]);
    }
    entry.state = State::UndonePending;
}

void awaitIrqs(std::span<JournalEntry> entries, State state, std::int64_t limitNs,
               bool (*settled)(JournalEntry&)) {
    const auto waits = [&](JournalEntry& entry) { return entry.state == state && !settled(entry); };
    for (limitNs += nowNs(); std::ranges::any_of(entries, waits) && nowNs() < limitNs;) {
        sleepNs(20 * nsPerMs);
    }
}

} // namespace

const Knob irqKnob{rememberIrq, applyIrq, undoIrq};

void refreshIrq(JournalEntry& entry) {
    if (entry.state == State::Pending) {
        const bool arrived = hasArrived(entry);
        entry.state = arrived ? State::Applied : State::Pending;
        entry.note = arrived ? "" : "It leaves CPU " + effectiveCpus(entry) + " when it next fires";
    }
}

void settleAppliedIrqs(std::span<JournalEntry> entries) {
    awaitIrqs(entries, State::Pending, 300 * nsPerMs,
              [](JournalEntry& entry) { return hasArrived(entry); });
    std::ranges::for_each(entries, refreshIrq);
}

void settleUndoneIrqs(std::span<JournalEntry> entries) {
    awaitIrqs(entries, State::UndonePending, 800 * nsPerMs, isBack);
    for (JournalEntry& entry : entries) {
        if (entry.state != State::UndonePending) {
            continue;
        }
        const auto mask = readText(maskFile(entry)); // none if its device has gone
        const int error =
            mask && mask != entry.before ? writeText(maskFile(entry), entry.before) : 0;
        if (error != 0) {
            entry.state = State::UndoRefused;
            entry.note = errorText(error);
        } else if (isBack(entry)) {
            entry.state = State::Undone;
        } else {
            entry.note = "It did not fire in time to go back to CPU " + entry.memo["effective"] +
                         ", and is still on CPU " + effectiveCpus(entry);
        }
    }
}

} // namespace latlab::agent
