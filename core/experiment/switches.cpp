#include "core/experiment/switches.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/model/check_texts.h"
#include "core/text/tuning_export.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

constexpr const char* preemptionModes = "/sys/kernel/debug/sched/preempt";

bool isOwnTemporary(const ChangeRecord& record) {
    return record.owner == ChangeRecord::Owner::ThisConnection;
}

Failure keptFailure(const std::string& id) {
    return targetFailure(
        "fix-in-force",
        "The fix " + inQuotes(id) +
            " is kept, or was applied by another connection, so it cannot be switched off.",
        "Undo it first: on the Checklist page under Changes, or with \"latlab tune undo\".");
}

Failure nothingToSwitch(const Report& report, const std::string& id) {
    const bool root = runsAsRoot(report.snapshot->facts);
    if (!report.tuningFor(id == allFixes ? std::vector<std::string>() : std::vector{id}).empty()) {
        return keptFailure(id);
    }
    const auto finding = std::ranges::find(report.findings, id, &Finding::id);
    const auto others = switchableFixes(report);
    const std::string boot =
        finding == report.findings.end() ? "" : join(finding->bootParameters, " ");
    return targetFailure(
        "nothing-to-compare",
        "The lab has no change to make for " + inQuotes(id) + " on this target." +
            (finding == report.findings.end() ? "" : ' ' + finding->found),
        (boot.empty() ? "" : "A reboot can make it: vary boot=unchanged,[" + boot + "]. ") +
            (others.empty() ? "" : "It can switch: " + join(others, ", ") + ". ") +
            (root ? "" : "Most fixes need root."));
}

void requireModes(const Report& report, const Factor& factor) {
    const std::string modes = fact(report.snapshot->files, preemptionModes);
    for (const std::string& level : factor.levels) {
        if (!contains(modes, level)) {
            throw targetFailure(
                "not-dynamic",
                modes.empty() ? "The target's preemption cannot be switched."
                              : "The target's kernel has no preemption mode " + level + ".",
                modes.empty()
                    ? "Switching it needs root, debugfs, and a kernel with PREEMPT_DYNAMIC."
                    : "It has: " + printable(trimmed(modes), 80) + ".");
        }
    }
}

} // namespace

std::vector<Change> TargetSwitches::changesAt(const ExperimentPlan& plan,
                                              const Levels& levels) const {
    std::vector<Change> changes;
    for (std::size_t i = 0; i < plan.factors.size(); ++i) {
        const Factor& factor = plan.factors[i];
        const std::string& level = factor.levels.at(levels.at(i));
        if (factor.kind() == Factor::Kind::Preemption) {
            changes.push_back({.subject = preemptionModes, .value = level, .check = "preemption"});
        } else if (std::ranges::count(kept, factor.key) > 0) {
            if (level != "on") {
                throw keptFailure(factor.key);
            }
        } else if (factor.kind() == Factor::Kind::Fix && level == "on") {
            std::ranges::copy(fixes.at(factor.key), std::back_inserter(changes));
        }
    }
    if (const auto always = fixes.find(""); always != fixes.end()) {
        std::ranges::copy(always->second, std::back_inserter(changes));
    }
    sortForApplying(changes);
    return changes;
}

std::vector<RunRequest> requestsOf(const ExperimentPlan& plan) {
    if (plan.qualification) {
        return transformed(plan.qualification->plan.steps,
                           [](const PlanStep& step) { return step.run.request(); });
    }
    if (plan.isComparison()) {
        return transformed(plan.combinations(),
                           [&](const Levels& levels) { return plan.requestAt(levels); });
    }
    return {plan.isGuide() ? plan.base.request() : plan.requestAt(Levels(plan.factors.size()))};
}

Intent intentOf(const ExperimentPlan& plan) {
    // A guide's fixes depend on the priorities and the devices of its program.
    Intent intent{.process = plan.guide ? plan.guide->program : "",
                  .keptIrqs = plan.neededIrqs,
                  .priorityIsGiven = plan.base.settings.contains("priority"),
                  .devices = plan.devices};
    for (const RunRequest& request : requestsOf(plan)) {
        const Settings& settings = request.plan.settings;
        intent.cpus =
            together(intent.cpus, parseCpuList(settings.valueOr(key::cpus, std::string())));
        intent.priority = static_cast<int>(settings.valueOr(key::priority, intent.priority));
        if (const auto asked = request.plan.askedDevices();
            !asked.empty() && std::ranges::count(intent.devices, asked.front()) == 0) {
            intent.devices.push_back(asked.front());
        }
    }
    return intent;
}

std::vector<std::string> switchableFixes(const Report& report) {
    std::vector<std::string> ids;
    for (const Finding& finding : report.findings) {
        const auto tuning = report.tuningFor({finding.id});
        // The test does not measure the user's program.
        if (!finding.id.starts_with("process-") && finding.id != ownLinkCheck &&
            std::ranges::all_of(tuning, isOwnTemporary) &&
            (!tuning.empty() || !finding.changes.empty())) {
            ids.push_back(finding.id);
        }
    }
    return ids;
}

std::vector<std::string> usualFixes(const Report& report) {
    std::vector<std::string> ids = switchableFixes(report);
    std::erase_if(ids, [](const std::string& id) { return !textOfCheck(id).risk.empty(); });
    return ids;
}

TargetSwitches switchesFor(const ExperimentPlan& plan, const Report& report, bool hasRebooted) {
    TargetSwitches switches;
    const auto add = [&](const std::string& key, const std::vector<std::string>& ids) {
        switches.cpus = report.intent.cpus;
        switches.fixes[key] = ids.empty() ? std::vector<Change>() : chosenTuning(report, ids);
        std::ranges::copy(ids, std::back_inserter(switches.checks));
    };
    if (!plan.appliedFixes.empty()) {
        std::vector<std::string> ids = switchableFixes(report);
        std::erase_if(ids, [&](const std::string& id) {
            return std::ranges::count(plan.appliedFixes, id) == 0 || plan.varies(id);
        });
        add("", ids);
    }
    for (const Factor& factor : plan.factors) {
        if (factor.kind() == Factor::Kind::Preemption) {
            requireModes(report, factor);
            switches.checks.emplace_back("preemption");
        } else if (plan.isGuide() &&
                   !std::ranges::all_of(report.tuningFor({factor.key}), isOwnTemporary)) {
            switches.kept.push_back(factor.key);
        } else if (factor.kind() == Factor::Kind::Fix) {
            const bool isAll = factor.key == allFixes;
            report.requireSameCpus(isAll ? std::vector<std::string>() : std::vector{factor.key});
            std::vector<std::string> ids = isAll ? usualFixes(report) : switchableFixes(report);
            std::erase_if(ids, [&](const std::string& id) {
                return !isAll ? id != factor.key
                              : plan.varies(id) || (id == "preemption" && plan.varies("preempt"));
            });
            if (ids.empty() && !hasRebooted) {
                throw nothingToSwitch(report, factor.key);
            }
            add(factor.key, ids);
        }
    }
    for (const ChangeRecord& record : report.snapshot->journal) {
        // Unmovable interrupts are included, so that the lab still knows of them afterwards.
        if (isOwnTemporary(record) &&
            std::ranges::count(switches.checks, record.change.check) > 0 &&
            (record.holds() || record.state == ChangeRecord::State::Unmovable)) {
            switches.setAside.push_back(record.change);
        }
    }
    switches.setAside = lastOfEach(switches.setAside);
    return switches;
}

} // namespace latlab
