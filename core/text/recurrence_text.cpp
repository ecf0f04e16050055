#include "core/text/recurrence_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

struct Suspect {
    double seconds;
    const char* name;
};

/// The defaults of Linux and of the programs named. docs/spikes.md has the source of each.
constexpr auto usualSuspects = std::to_array<Suspect>({
    {0.1, "the lab's own reports"},
    {0.1024, "Wi-Fi beacons"},
    {0.5, "the clock source watchdog"},
    {1, "RT throttling or the fair server"},
    {1, "the vmstat update"},
    {1, "a temperature sensor that is polled"},
    {2, "the SLAB allocator's cache reaper"},
    {4, "the soft lock-up watchdog"},
    {5, "the writeback of dirty pages"},
    {5, "ext4's journal commit"},
    {10, "irqbalance"},
    {10, "the polling of display connectors"},
    {10, "khugepaged"},
    {30, "the expiry of dirty pages"},
    {60, "cron"},
    {64, "the firmware's SMI"},
    {120, "the hung task detector"},
    {300, "the polling for machine checks"},
});

std::vector<std::string> suspectsOf(const Run& run, const Recurrence& found) {
    const auto fits = [&](double ns, double longer) {
        const double ratio = static_cast<double>(found.periodNs) / ns;
        return ratio > 0.985 && ratio < longer;
    };
    for (const LoadSpan& span : loadSpans(run)) {
        if (fits(static_cast<double>(span.load.settings.nsOf(key::period)), 1.015)) {
            return {"this run's " + span.load.name + " load"};
        }
    }
    std::vector<std::string> names;
    for (const Suspect& suspect : usualSuspects) {
        // The kernel's timer wheel rounds a timeout up, by 2.4% for these.
        if (fits(suspect.seconds * 1e9, 1.03)) {
            names.emplace_back(suspect.name);
        }
    }
    return names;
}

std::string recurrenceSentence(const Run& run, const Recurrence& found) {
    const std::string spikes = "Spikes of about " + roundedNs(found.typicalNs) + " come ";
    switch (found.kind) {
    case Recurrence::Kind::Load:
        return spikes + "while the " + found.subject + " load is on.";
    case Recurrence::Kind::Temperature:
        return spikes + "while the temperature is above " + found.subject + '.';
    case Recurrence::Kind::KernelMessage:
        return spikes + "together with kernel messages, such as " + inQuotes(found.subject) + '.';
    case Recurrence::Kind::Period:
        break;
    }
    const std::vector<std::string> suspects = suspectsOf(run, found);
    return spikes + (found.skipsPeriods ? "at intervals that are multiples of " : "every ") +
           roundedNs(found.periodNs) + ". " +
           (suspects.empty() ? "Look for a timer or a program with that period."
                             : "That is the period of " + fullList(suspects) + '.');
}

} // namespace

std::string recurrenceText(const Run& run) {
    return join(
        transformed(recurrencesOf(run),
                    [&](const Recurrence& found) { return recurrenceSentence(run, found); }),
        " ");
}

Json recurrenceJson(const Run& run) {
    return transformed(recurrencesOf(run), [&](const Recurrence& found) {
        const bool isPeriod = found.kind == Recurrence::Kind::Period;
        return Json{{"kind", nameIn(recurrenceNames, found.kind)},
                    {"spikes", found.spikes},
                    {"typical_ns", found.typicalNs},
                    {"period_ns", isPeriod ? Json(found.periodNs) : Json()},
                    {"suspects", isPeriod ? suspectsOf(run, found) : std::vector{found.subject}},
                    {"summary", recurrenceSentence(run, found)}};
    });
}

} // namespace latlab
