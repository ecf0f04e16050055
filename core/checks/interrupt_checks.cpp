// Step four, continued: which interrupts land on the real-time CPUs.
#include "core/analysis/statistics.h"
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

Change irqChange(const Irq& irq, const CpuList& cpus) {
    return {.kind = Change::Kind::Irq,
            .subject = std::to_string(irq.number),
            .value = formatCpuList(cpus),
            .name = printable(irq.name, 200),
            .needed = irq.kept};
}

/// The interrupts that the kernel refuses to move.
std::set<std::string> unmovableIrqs(const Evidence& evidence) {
    std::set<std::string> numbers;
    for (const ChangeRecord& record : evidence.snapshot.journal) {
        if (record.state == ChangeRecord::State::Unmovable) {
            numbers.insert(record.change.subject);
        }
    }
    for (const Irq& irq : evidence.irqs) {
        if (irq.movable == false) {
            numbers.insert(std::to_string(irq.number));
        }
    }
    return numbers;
}

/// Unless the kernel says otherwise, a row without a handler counts as an IPI: ARM lists them so.
bool canMove(const Irq& irq) {
    return !irq.isLocalTimer() && irq.movable.value_or(!irq.name.empty());
}

void offerToMoveAway(const Evidence& evidence, Finding& finding) {
    const std::string path = "/proc/irq/default_smp_affinity";
    const auto away = [&](const CpuList& mask) {
        const CpuList rest = common(mask, evidence.others);
        return rest.empty() ? evidence.others : rest;
    };
    const CpuList future =
        cpusInMask(evidence.read(finding, path).value_or("")).value_or(CpuList());
    if (overlap(future, evidence.intent.cpus)) {
        finding.offerWrite(path, formatCpuMask(away(future)));
    }
    if (overlap(future, evidence.intent.cpus) || evidence.isTuned(path)) {
        finding.bootParameters = {"irqaffinity=" + formatCpuList(evidence.others)};
    }
    for (const Irq& irq : evidence.irqs) {
        if (!irq.kept && canMove(irq) && overlap(irq.mask, evidence.intent.cpus)) {
            finding.offer(irqChange(irq, away(irq.mask)));
        }
    }
}

void judgeKeptIrq(const Evidence& evidence, const Irq& irq, Finding& finding) {
    const std::size_t changesBefore = finding.changes.size();
    if (!within(irq.mask, evidence.intent.cpus) && !irq.mask.empty() && canMove(irq)) {
        finding.offer(irqChange(irq, evidence.intent.cpus));
    }
    // Higher than the work that waits for the interrupt, or the two threads would take turns.
    const int raised = std::min(std::max(evidence.intent.priority, 50) + 5, 99);
    std::string priority = ", with no thread whose priority could be raised";
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        if (irqOfThread(thread) == irq.number) {
            priority = ", at priority " + std::to_string(thread.priority);
            if (thread.priority <= std::max(evidence.intent.priority, 50) &&
                thread.priority < raised) {
                finding.offer(scheduleChange(thread, "fifo", raised));
            }
        }
    }
    finding.also(irq.label() + ", which your work needs, may run on " + cpusText(irq.mask) +
                 priority + ".");
    if (finding.changes.size() > changesBefore && finding.status != Status::Fail) {
        finding.status = Status::Warn;
    }
}

void judgeFiring(const Evidence& evidence, Finding& finding) {
    const CpuList& cpus = evidence.intent.cpus;
    const auto unmovable = unmovableIrqs(evidence);
    std::multimap<double, std::string, std::greater<>> firing;
    std::vector<std::string> pending;
    std::size_t idle = 0;
    bool movable = false;
    for (const Irq& irq : evidence.irqs) {
        if (irq.kept || irq.isLocalTimer()) {
            continue;
        }
        const bool allowed = overlap(irq.mask, cpus);
        const bool stuck = unmovable.contains(std::to_string(irq.number));
        // An interrupt whose move is pending fires once more on its old CPU.
        const double excused = allowed || irq.mask.empty() ? 0 : evidence.perSecond(1.5);
        if (const double rate = irq.rateOn(cpus); rate > excused) {
            firing.emplace(rate,
                           irq.label() + " at " + rateText(rate) + (stuck ? ", unmovable" : ""));
            movable = movable || !stuck;
        } else if (!irq.name.empty() && !allowed && overlap(irq.effective, cpus)) {
            pending.push_back(irq.label());
        } else if (!irq.name.empty() && allowed && !stuck) {
            ++idle;
        }
    }
    const std::string window = roundedNs(evidence.snapshot.windowNs);
    std::vector<std::string> names;
    names.reserve(firing.size());
    for (const auto& [rate, text] : firing) {
        names.push_back(text);
    }
    if (!names.empty()) {
        finding.is(movable && !evidence.others.empty() ? Status::Fail : Status::Warn,
                   "Firing on " + cpusText(cpus) + " during " + window + ": " + listText(names, 8) +
                       ".");
    } else if (evidence.ratesKnown) {
        finding.is(Status::Pass, "No unwanted device interrupt fired on " + cpusText(cpus) +
                                     " during " + window + ".");
    } else {
        finding.is(Status::Unknown, "The interrupts were not counted over any time range.");
    }
    if (idle > 0) {
        finding.also(counted(idle, names.empty() ? "inactive interrupt" : "other interrupt") +
                     " could fire there.");
    }
    if (!pending.empty()) {
        finding.also("Pending until they next fire: " + listText(pending) + ".");
    }
}

void checkIrqAffinity(const Evidence& evidence, Finding& finding) {
    if (evidence.online.size() == 1 && evidence.hasNothingToIsolate(finding)) {
        return;
    }
    if (evidence.irqs.empty() || !evidence.peek("/proc/interrupts")) {
        return evidence.explainAbsence(finding, "/proc/interrupts", "");
    }
    finding.cite("/proc/interrupts");
    finding.cite("/proc/irq/*/smp_affinity_list");
    judgeFiring(evidence, finding);
    if (!evidence.others.empty()) {
        offerToMoveAway(evidence, finding);
    }
    for (const Irq& irq : evidence.irqs) {
        if (irq.kept) {
            judgeKeptIrq(evidence, irq, finding);
        }
    }
    if (evidence.others.empty()) {
        finding.fix = finding.needsWork() ? "Leave a CPU for the interrupts to move to." : "";
    } else if (!finding.changes.empty() || finding.needsWork()) {
        finding.fix =
            "Move interrupts to " + cpusText(evidence.others) +
            ", except those that your work needs: they go to its CPUs, at a raised "
            "priority. For one that is unmovable, choose other CPUs or keep its device idle.";
    }
}

const RegisteredCheck
    irqAffinityCheck("irq-affinity", "Interrupt affinity", CheckStep::Affinity, 40, 72,
                     checkIrqAffinity,
                     "Each interrupt takes the CPU away from whatever runs there. Only the "
                     "interrupts that your real-time work waits for should run on its CPUs.",
                     {.canChange = true, .forCpus = true});

void checkIrqBalance(const Evidence& evidence, Finding& finding) {
    if (evidence.hasNothingToIsolate(finding)) {
        return;
    }
    const auto daemon =
        std::ranges::find(evidence.snapshot.threads, "irqbalance", &ThreadFacts::name);
    if (evidence.cannotSeeThreads(finding) && daemon == evidence.snapshot.threads.end()) {
        return;
    }
    if (daemon == evidence.snapshot.threads.end()) {
        return finding.is(Status::Pass, "irqbalance is not running.");
    }
    finding.is(Status::Warn,
               "irqbalance is running, as process " + std::to_string(daemon->pid) + ".",
               "Stop it, or set IRQBALANCE_BANNED_CPULIST=" + formatCpuList(evidence.intent.cpus) +
                   " in its configuration.");
    finding.commands = {"systemctl disable --now irqbalance"};
}

const RegisteredCheck
    irqbalanceCheck("irqbalance", "irqbalance", CheckStep::Affinity, 50, 60, checkIrqBalance,
                    "This daemon spreads interrupts over the CPUs every few seconds. It can undo "
                    "your interrupt affinities without any warning.");

} // namespace
} // namespace latlab
