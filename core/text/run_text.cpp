#include "core/text/run_text.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/explain_parameters.h"
#include "agent/common/catalog/pair_settings.h"
#include "agent/common/util/text.h"
#include "core/analysis/claim.h"
#include "core/analysis/conditions.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/checks/report.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/text/sample_text.h"
#include "core/util/lists.h"

#include <QDateTime>

namespace latlab {
namespace {

std::vector<std::string> statisticsRow(const std::string& name, const Tally& tally) {
    const Statistics statistics = statisticsOf(tally);
    std::vector<std::string> row{name};
    for (const StatisticColumn& column : statisticColumns()) {
        row.push_back(column.text(statistics));
    }
    return row;
}

/// Leaves out the zeros and blanks that stand for "not set".
std::string settingsText(const Settings& settings) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : settings.values) {
        const bool isUnused = isExplainSetting(name) && !settings.valueOr(key::explain, true);
        if (name != "token" && !isUnused && value != Value("") && value != Value(0) &&
            value != Value(Nanoseconds(0))) {
            parts.push_back(name + ' ' + valueText(value));
        }
    }
    return join(parts, ", ");
}

Settings settingsThatCount(const RunPlan& plan) {
    Settings settings = plan.settings;
    if (const TestDescription* test = testNamed(plan.test)) {
        for (const Parameter& parameter : test->parameters) {
            if (!parameter.countsWith(linkOf(plan.settings))) {
                settings.values.erase(parameter.name);
            }
        }
    }
    return settings;
}

void addChecks(const RunChecks& checks, bool withFindings,
               std::vector<std::pair<std::string, std::string>>& lines) {
    if (checks.findings.empty()) {
        return;
    }
    const auto changes = transformed(checks.tuning, [&](const ChangeRecord& record) {
        return subjectText(record.change) + " = " + record.change.value;
    });
    lines.emplace_back("Tuning", changes.empty() ? "None by the lab" : listText(changes, 12));
    lines.emplace_back("Checklist", statusCounts(checks.findings));
    for (const Finding& finding : checks.findings) {
        if (withFindings && finding.needsWork()) {
            lines.emplace_back(textOfCheck(finding.id).title,
                               statusName(finding.status) + ": " + finding.found);
        }
    }
}

} // namespace

TextTable statisticsTable(const Run& run) {
    TextTable table{{"Series"}};
    for (const StatisticColumn& column : statisticColumns()) {
        table.front().emplace_back(column.title);
    }
    if (std::ranges::count_if(run.series, [&](const Series& one) { return run.isPrimary(one); }) >
        1) {
        table.push_back(statisticsRow("All", run.total()));
    }
    for (const Series& series : run.series) {
        table.push_back(statisticsRow(series.info.name, series.tally));
    }
    return table;
}

std::vector<std::string> summaryTitles() {
    return {"Run",      "Name",   "Target", "Started",  "State",
            "Warnings", "Length", "Max",    "Deadline", "For"};
}

std::vector<std::string> summaryRow(const RunSummary& run) {
    const std::string outcome = run.isMetSoFar                 ? "so far"
                                : run.verdict == Verdict::None ? "no verdict"
                                                               : verdictName(run.verdict);
    return {std::to_string(run.id),
            run.labels.name,
            run.target,
            run.dated ? localTime(run.startedAt) : "–",
            run.imported ? "imported" : stateName(run.state),
            run.warningIds,
            run.imported && run.elapsedNs == 0 ? "–" : lengthText(run.elapsedNs),
            maximumText(run.maxNs, run.maxIsLowerBound),
            run.deadline        ? exactTime(*run.deadline) + ' ' + outcome
            : run.hasDeadline() ? outcome
                                : "–",
            !run.hasDeadline() ? ""
            : run.allowedMisses.empty()
                ? quantityName(run.quantity, run.test)
                : "allowing " + run.allowedMisses + ", " + quantityName(run.quantity, run.test)};
}

std::vector<std::pair<std::string, std::string>> conditionLines(const Run& run) {
    std::vector<std::pair<std::string, std::string>> lines;
    for (const auto& [name, min, mean, max, last] : conditionsOf(run)) {
        const std::string lowest = conditionText(name, min);
        const std::string highest = conditionText(name, max);
        const bool isRate = name.starts_with(loadReadingPrefix);
        lines.emplace_back(
            isRate ? "Rate of " + name.substr(loadReadingPrefix.size()) : conditionLabel(name),
            conditionText(name, mean) +
                (isRate || lowest == highest ? "" : " (" + lowest + " to " + highest + ")"));
    }
    std::string output;
    std::vector<std::string> logins;
    int steered = 0;
    for (const Event& event : run.events) {
        if (event.kind == Event::Kind::Mark || event.kind == Event::Kind::Kernel) {
            lines.emplace_back((event.kind == Event::Kind::Mark ? "Mark at " : "Kernel at ") +
                                   lengthText(event.atNs),
                               event.subject);
        } else if (event.kind == Event::Kind::Fall || event.kind == Event::Kind::Setting ||
                   event.kind == Event::Kind::Nudge || event.kind == Event::Kind::Program) {
            constexpr int maxListed = 50;
            if (++steered <= maxListed) {
                lines.emplace_back("At " + lengthText(event.atNs), eventText(event));
            } else if (steered == maxListed + 1) {
                lines.emplace_back("Later", "More events are on the timeline and in the JSON");
            }
        } else if (event.kind == Event::Kind::Attached) {
            logins.push_back(lengthText(event.atNs));
        } else if (event.kind == Event::Kind::Output) {
            output += (output.empty() ? "" : "\n") + event.subject;
        }
    }
    if (!logins.empty()) {
        lines.emplace_back("Attached at", listText(logins, 12));
    }
    if (!output.empty()) {
        lines.emplace_back("Output", output);
    }
    return lines;
}

std::string runTitle(const Run& run) {
    return (run.id > 0 ? "Run " + std::to_string(run.id) + " · " : "") + run.name + " · " +
           targetLabel(run) + " · " + (run.isImported() ? "imported" : stateName(run.state));
}

bool isDated(const Run& run) {
    return !run.isImported() || run.facts.contains("source_time");
}

std::vector<std::pair<std::string, std::string>> claimLines(const Run& run) {
    const Claim claim = claimOf(run);
    if (claim.evidence.empty()) {
        return {};
    }
    return {{"Evidence", claim.evidence},
            {"Supports", claim.supports},
            {"Limits", claim.doesNotSupport}};
}

std::vector<std::pair<std::string, std::string>> runDetails(const Run& run, bool withChecks) {
    std::vector<std::pair<std::string, std::string>> lines{
        {"Notes", run.notes},
        {"Tags", join(run.tags, ", ")},
        {isDated(run) ? "Started" : "Imported", localTime(run.startedAt)},
        {"State",
         run.isImported() ? "" : stateName(run.state) + " after " + lengthText(run.elapsedNs)},
        {"File", fact(run.facts, "source_file")},
        {"Format", fact(run.facts, "source_format")},
        {"Command", fact(run.facts, "source_command")},
        {"Target", targetLabel(run)}};
    std::ranges::copy(describeTarget(run.facts), std::back_inserter(lines));
    lines.emplace_back("Booted with", fact(run.facts, "cmdline"));
    if (const auto& peer = run.peer) {
        lines.emplace_back("Peer",
                           targetLabel(peer->name, run.received, fact(peer->facts, "hostname")) +
                               ", " + kernelText(peer->facts));
    }
    lines.emplace_back("Measures", timedText(run.plan.test));
    lines.emplace_back("Raw samples", keptSamplesText(run));
    const std::string asked = settingsText(settingsThatCount(run.plan));
    lines.emplace_back("Requested", asked.empty() ? "" : run.plan.test + ": " + asked);
    lines.emplace_back("In effect", settingsText(run.effective));
    for (const Series& series : run.series) {
        lines.emplace_back(series.info.name, settingsText(series.info.effective));
    }
    constexpr std::size_t maxListedLoads = 100;
    const std::vector<LoadSpan> spans = loadSpans(run);
    for (const LoadSpan& span : std::span(spans).first(std::min(spans.size(), maxListedLoads))) {
        lines.emplace_back("Load " + span.load.name,
                           lengthText(span.startNs) + " to " +
                               lengthText(span.endNs.value_or(run.elapsedNs)) + ": " +
                               settingsText(span.load.settings));
    }
    if (spans.size() > maxListedLoads) {
        lines.emplace_back("Later loads",
                           grouped(spans.size() - maxListedLoads) + " more are in the JSON");
    }
    if (const auto faults = run.metrics.find("page_faults"); faults != run.metrics.end()) {
        lines.emplace_back("Page faults", std::to_string(faults->second) + " while measuring");
    }
    std::ranges::copy(conditionLines(run), std::back_inserter(lines));
    addChecks(run.checks, withChecks, lines);
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    return lines;
}

std::string localTime(const std::string& isoTime) {
    return QDateTime::fromString(QString::fromStdString(isoTime), Qt::ISODateWithMs)
        .toLocalTime()
        .toString("yyyy-MM-dd HH:mm:ss")
        .toStdString();
}

} // namespace latlab
