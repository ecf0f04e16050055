#include "core/analysis/comparability.h"

#include "agent/common/util/text.h"
#include "core/analysis/claim.h"
#include "core/model/run_request.h"

#include <cmath>

namespace latlab {
namespace {

/// The settings that choose the length, the tuning, the program or what is stored.
bool mayDiffer(const std::string& setting) {
    constexpr std::array names{
        key::duration.name,     key::loops.name,          key::policy.name,
        key::priority.name,     key::prioritySpread.name, key::mlockall.name,
        key::cpus.name,         key::pinned.name,         key::threads.name,
        key::dmaLatency.name,   key::fallback.name,       key::keepSamples.name,
        key::sensors.name,      key::tasks.name,          key::launch.name,
        key::token.name,        key::port.name,           key::size.name,
        key::explainAbove.name, key::allowMisses.name};
    return std::ranges::count(names, setting) > 0;
}

/// A run from an earlier release or from another tool may lack a setting.
std::string differingSetting(const Settings& one, const Settings& other) {
    for (const auto& [name, value] : one.values) {
        if (const auto found = other.values.find(name);
            found != other.values.end() && found->second != value && !mayDiffer(name)) {
            return name + " (" + printable(valueText(value), 60) + " and " +
                   printable(valueText(found->second), 60) + ')';
        }
    }
    return {};
}

std::string differingLoads(const Run& one, const Run& other) {
    std::array loads{loadsAsRun(one), loadsAsRun(other)};
    if (loadsThroughout(one) != loadsThroughout(other) || loads[0].size() != loads[1].size()) {
        return "their loads";
    }
    for (std::vector<LoadPlan>& list : loads) {
        std::ranges::stable_sort(list, {}, &LoadPlan::name);
    }
    for (std::size_t i = 0; i < loads[0].size(); ++i) {
        // An automatic size follows the target's memory, which differs a little between kernels.
        const auto size = [&](std::size_t side) {
            return static_cast<double>(loads.at(side)[i].settings.valueOr(key::size, 0));
        };
        const std::string setting =
            std::abs(size(0) - size(1)) > size(0) / 10
                ? "size"
                : differingSetting(loads[0][i].settings, loads[1][i].settings);
        if (!setting.empty()) {
            return "the " + loads[0][i].name + " load's " + setting;
        }
    }
    return {};
}

std::string differenceInWork(const Run& one, const Run& other) {
    const auto threadsOf = [](const Run& run) {
        return std::ranges::count_if(run.series,
                                     [&](const Series& series) { return run.isPrimary(series); });
    };
    if (one.plan.test != other.plan.test ||
        one.series.front().info.quantity != other.series.front().info.quantity) {
        return "their test";
    }
    if (one.origin != other.origin) {
        return std::string("their origin (") + nameIn(originNames, one.origin) + " and " +
               nameIn(originNames, other.origin) + ')';
    }
    if (const std::string setting = differingSetting(one.plan.settings, other.plan.settings);
        !setting.empty()) {
        return "the setting " + setting;
    }
    if (one.compared.series.empty() && !one.followsProgram() &&
        threadsOf(one) != threadsOf(other)) {
        return "their number of series";
    }
    return differingLoads(one, other);
}

} // namespace

std::string whyNotComparable(std::span<const Run> runs) {
    for (const Run& run : runs) {
        const std::string name = "Run " + std::to_string(run.id);
        RunEvidence evidence = run.evidence();
        evidence.deadline.reset();
        std::vector<EvidenceGap> gaps = gapsIn(evidence);
        std::erase_if(gaps, [](const EvidenceGap& gap) { return gap.id == "no-deadline"; });
        if (!gaps.empty()) {
            return name + " is not complete evidence, because " + gaps.front().cause + '.';
        }
        if (const std::string difference = differenceInWork(runs.front(), run);
            !difference.empty()) {
            return "Runs " + std::to_string(runs.front().id) + " and " + std::to_string(run.id) +
                   " differ in " + difference + '.';
        }
    }
    return {};
}

} // namespace latlab
