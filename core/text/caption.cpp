#include "core/text/caption.h"

#include "agent/common/util/text.h"
#include "core/analysis/claim.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/model/target_facts.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::string legendStatistics(const Tally& tally, bool isLowerBound) {
    const Statistics statistics = statisticsOf(tally);
    const std::uint64_t overruns = statistics.missedPeriods.value_or(0);
    return statistics.samples == 0
               ? "no samples"
               : "max " +
                     maximumText(statistics.maxNs, isLowerBound || statistics.maxIsLowerBound) +
                     (tally.unknown.has(UnknownFields::Shape) ? " (no histogram), " : ", ") +
                     roughCount(statistics.samples) +
                     (statistics.samples == 1 ? " sample" : " samples") +
                     (overruns == 0 ? ""
                                    : ", " + roughCount(overruns) +
                                          (overruns == 1 ? " overrun" : " overruns"));
}

/// Always the same number of parts, so that those of two runs can be matched. Some may be empty.
std::vector<std::string> conditionParts(const Run& run) {
    const Settings& granted = run.series.empty() || run.followsProgram()
                                  ? run.effective
                                  : run.series.front().info.effective;
    const Settings& asked = run.plan.settings;
    const std::string policy = granted.valueOr(key::policy, "");
    const std::int64_t priority = granted.valueOr(key::priority, 0);
    const std::string host = fact(run.facts, "hostname");
    const std::string kernel = kernelText(run.facts);
    const auto changes = std::ranges::count_if(run.checks.tuning, &ChangeRecord::holds);
    return {run.target == "local" || run.target.empty() ? host : run.target,
            fact(run.facts, run.facts.contains("board_model") ? "board_model" : "cpu_model"),
            kernel.empty() ? "" : "Linux " + kernel,
            run.isImported() ? "from " + fact(run.facts, "source_format") : run.plan.test + " test",
            asked.nsOf(key::interval) > 0 ? "every " + exactTime(asked.get(key::interval)) : "",
            policy == "other" ? "no real-time priority"
            : priority > 0
                ? (policy.empty() ? "" : policy + ' ') + "priority " + std::to_string(priority)
                : policy,
            changes > 0 ? "tuned by the lab" : "",
            loadsPhrase(run),
            run.lengthNs() > 0 ? roughLength(run.lengthNs()) : "",
            isDated(run) ? localTime(run.startedAt).substr(0, 10) : "",
            run.wasEmulated() ? "emulated" : "",
            brokeOff(run.state) ? "ended with an error" : ""};
}

std::string dotted(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, " · ");
}

/// The warnings must be shown with the results, but have to be short.
std::string warningWords(const std::vector<Warning>& warnings) {
    const std::map<std::string, std::string> words{
        {"max-unknown", "the true maximum is not known"},
        {"overflows", ""},
        {"overflows-unknown", "overflows are not counted"},
        {"not-realtime", "no real-time priority"},
        {"unit-assumed", "microseconds assumed"},
        {"different-tests", "not the same test"},
        {"different-lengths", "very different lengths"},
        {"conditions-unknown", "some conditions were not recorded"},
        {"different-resolution", "bins of different widths"}};
    std::vector<std::string> parts;
    for (const Warning& warning : warnings) {
        std::string part =
            words.contains(warning.id) ? words.at(warning.id) : join(split(warning.id, '-'), " ");
        if (std::ranges::count(parts, part) == 0 && !part.empty()) {
            parts.push_back(std::move(part));
        }
    }
    return parts.empty() ? "" : "Caution: " + join(parts, "; ") + '.';
}

Caption singleCaption(const Run& run) {
    const std::string findings = testSentence(run);

    Caption caption{run.name,
                    verdictWithMaximum(run) + (findings.empty() ? "" : ' ' + findings),
                    {},
                    dotted(conditionParts(run)),
                    {}};
    for (const Series& series : run.series) {
        caption.legend.push_back({series.info.name, legendStatistics(series.tally, false)});
    }
    caption.legend.push_back(
        {"All " +
             std::to_string(std::ranges::count_if(
                 run.series, [&](const Series& one) { return run.isPrimary(one); })) +
             " series",
         legendStatistics(run.total(), run.maxIsLowerBound())});
    std::vector<Warning> warnings = run.warnings;
    if (brokeOff(run.state) || run.state == RunState::Running) {
        warnings.push_back(
            {brokeOff(run.state) ? "the run ended with an error" : "still running", {}});
    }
    caption.warnings = warningWords(warnings);
    return caption;
}

} // namespace

Caption rangeCaption(const Run& run, const Run& range) {
    Caption caption = singleCaption(range);
    const auto maximumOf = [](const Run& one) {
        return maximumText(statisticsOf(one.total()).maxNs, one.maxIsLowerBound());
    };
    caption.subtitle = "Only the time range from " + lengthText(range.fromNs) + " to " +
                       lengthText(range.elapsedNs) + ", with a maximum of " + maximumOf(range) +
                       ". The maximum of the whole run is " + maximumOf(run) +
                       (verdictOf(run) == Verdict::Missed ? ", which missed the deadline." : ".");
    return caption;
}

Caption captionOf(std::span<const Run> runs) {
    if (runs.size() == 1) {
        return singleCaption(runs.front());
    }
    auto parts = transformed(runs, conditionParts);
    std::vector<std::string> shared = parts.front();
    for (std::size_t i = 0; i < shared.size(); ++i) {
        const bool same =
            std::ranges::all_of(parts, [&](const auto& own) { return own[i] == shared[i]; });
        for (auto& own : parts) {
            own[i] = same ? "" : own[i];
        }
        shared[i] = same ? shared[i] : "";
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        parts[i].push_back(runs[i].compared.label.empty() ? "" : runs[i].compared.series);
    }
    std::string quantity = quantityOf(overlayOf(runs));
    quantity[0] = static_cast<char>(std::toupper(quantity[0]));
    const auto names = transformed(runs, [](const Run& run) {
        return run.compared.label.empty() ? run.name : run.compared.label;
    });
    const bool namesFit =
        runs.size() == 2 && names[0] != names[1] && names[0].size() + names[1].size() < 60;
    Caption caption{namesFit ? names[0] + " vs " + names[1]
                             : quantity + " in " + std::to_string(runs.size()) + " runs",
                    comparisonSentence(runs),
                    {},
                    dotted(shared),
                    {}};
    std::vector<Warning> warnings = comparisonWarnings(runs);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        caption.legend.push_back(
            {letteredName(runs, i),
             legendStatistics(comparedTally(runs, i), runs[i].mayLackWorstSample()),
             dotted(parts[i])});
        warnings.insert(warnings.end(), runs[i].warnings.begin(), runs[i].warnings.end());
    }
    caption.warnings = warningWords(warnings);
    return caption;
}

} // namespace latlab
