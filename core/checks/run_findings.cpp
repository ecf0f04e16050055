#include "core/checks/run_findings.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/checks/report.h"

namespace latlab {
namespace {

Snapshot spanning(Snapshot start, const Snapshot& end) {
    const auto timeOf = [](const Snapshot& snapshot) {
        return std::max<std::int64_t>(
            parseInteger(fact(snapshot.facts, "counted_at_ns")).value_or(0), 0);
    };
    start.windowNs = std::max<std::int64_t>(timeOf(end) - timeOf(start), 0);
    for (const auto& [path, text] : end.files) {
        if (!path.starts_with("/proc/irq/") && start.files.contains(path)) {
            start.earlier[path] = std::exchange(start.files[path], text);
        }
    }
    return start;
}

std::vector<Warning> disturbances(const Report& report, const Snapshot& end) {
    std::vector<std::string> moved;
    for (const Irq& irq : report.irqs) {
        const std::string path = "/proc/irq/" + std::to_string(irq.number) + "/smp_affinity_list";
        const CpuList now = cpusInList(fact(end.files, path)).value_or(CpuList());
        if (!irq.mask.empty() && now != irq.mask && overlap(now, report.intent.cpus)) {
            moved.push_back(irq.label() + " to " + cpusText(now));
        }
    }
    std::vector<Warning> warnings;
    if (!moved.empty()) {
        warnings.push_back(
            {"irq-affinity-changed",
             "During the run, something moved " + listText(moved) + ". Look for irqbalance."});
    }
    if (const auto change = tuningChange(*report.snapshot, end)) {
        warnings.push_back(*change);
    }
    return warnings;
}

} // namespace

Intent intentOf(const Run& run) {
    Intent intent{{},
                  static_cast<int>(run.plan.settings.valueOr(key::priority, Survey().priority))};
    for (const Series& series : run.series) {
        const auto cpus = series.info.effective.values.find("cpus");
        if (cpus != series.info.effective.values.end()) {
            intent.cpus =
                together(intent.cpus, cpusInList(valueText(cpus->second)).value_or(CpuList()));
        }
    }
    int highest = 0;
    for (const ThreadProfile& thread : run.threads) {
        intent.followedThreads.push_back(thread.tid);
        highest = std::max(highest, firstNormalPriority - 1 - thread.priority);
    }
    intent.priority = highest > 0 ? std::min(highest, 99) : intent.priority;
    return intent;
}

RunFindings judgeRun(const Intent& intent, const std::shared_ptr<const Snapshot>& atStart,
                     const std::shared_ptr<const Snapshot>& atEnd) {
    const Report report =
        judge(atEnd ? std::make_shared<Snapshot>(spanning(*atStart, *atEnd)) : atStart, intent);
    RunFindings findings{{report.findings, report.tuningFor({})},
                         report.snapshot,
                         atEnd ? disturbances(report, *atEnd) : std::vector<Warning>()};
    const bool isTuned = !report.tuningFor({"affinity"}).empty();
    CpuList reserved;
    for (const CpuState& state : report.cpus) {
        reserved.insert(reserved.end(), state.shielded || (state.freed && isTuned) ? 1 : 0,
                        state.cpu);
    }
    if (const CpuList outside = without(intent.cpus, reserved);
        !reserved.empty() && !outside.empty()) {
        findings.warnings.push_back(
            {"outside-shield", "The results include " + cpusText(outside) +
                                   ", where the tuning has moved all other work. To judge the "
                                   "tuning, measure only " +
                                   cpusText(reserved) + '.'});
    }
    return findings;
}

} // namespace latlab
