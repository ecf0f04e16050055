#include "core/export/report_html.h"

#include "agent/common/util/text.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/export/html_page.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/text/caption.h"
#include "core/text/comparison_text.h"
#include "core/text/program_text.h"
#include "core/text/run_line.h"
#include "core/text/spike_text.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

void addVerdict(HtmlPage& page, const Run& run) {
    const Judgement judgement = judgementOf(run);
    page.box(run.hasDeadline() ? verdictName(judgement.verdict) : "open", verdictWithMaximum(run));
    for (const EvidenceGap& reason : judgement.reasons) {
        page.box("reason", reason.message);
    }
    if (const std::string findings = testSentence(run); !findings.empty()) {
        page.element("p", findings);
    }
    page.lines(claimLines(run));
    if (run.failure) {
        page.box("warning", run.failure->message);
    }
    for (const Warning& warning : otherWarnings(run, judgement)) {
        page.box("warning", warning.message);
    }
}

void addTuning(HtmlPage& page, const Run& run) {
    constexpr std::size_t maxRows = 200;
    const std::vector<ChangeRecord>& tuning = run.checks.tuning;
    TextTable table{{"Setting", "Before", "Tuned"}};
    for (const ChangeRecord& record : std::span(tuning).first(std::min(tuning.size(), maxRows))) {
        table.push_back({subjectText(record.change), valueText(record.change, record.before),
                         valueText(record.change, record.change.value)});
    }
    page.element(
        "p", "These changes were applied during the run. The command above does not apply them.");
    page.table(table, SIZE_MAX);
    if (tuning.size() > maxRows) {
        page.element("p",
                     "The run's JSON has " + std::to_string(tuning.size() - maxRows) + " more.");
    }
}

void addChecklist(HtmlPage& page, const Run& run, bool whole) {
    if (run.checks.findings.empty()) {
        page.element("p", "The target's state was not recorded with this run.");
        return;
    }
    page.markup(R"(<table width="100%">)");
    for (const Finding& finding : run.checks.findings) {
        if (!whole && !finding.needsWork()) {
            continue;
        }
        page.markup("<tr>");
        page.element("td", textOfCheck(finding.id).title, R"( width="24%")");
        const bool quiet = !finding.needsWork() && finding.status != Status::Pass;
        page.element("td", statusName(finding.status),
                     R"( width="10%" class=")" + (quiet ? "label" : statusName(finding.status)) +
                         '"');
        page.element("td",
                     finding.found + (finding.needsWork() && !finding.fix.empty()
                                          ? "\nFix: " + finding.fix
                                          : ""),
                     R"( class="text")");
        page.markup("</tr>");
    }
    page.markup("</table>");
}

void addSpikeSection(HtmlPage& page, const Run& run) {
    page.element("p", spikeCountText(run));
    const std::vector<Explanation> explanations = explainAll(run.spikes);
    const std::vector<RankedCause> ranking = rankCauses(explanations);
    if (!ranking.empty()) {
        page.table(causesTable(run, ranking), 1);
    }
    for (const RankedCause& ranked :
         std::span(ranking).first(std::min<std::size_t>(ranking.size(), 5))) {
        const Spike& spike = run.spikes[ranked.worst];
        const Explanation& explanation = explanations[ranked.worst];
        const auto parts = transformed(explanation.parts, [&](const SpikePart& part) {
            return roundedNs(part.ns) + "  " + partText(part);
        });
        const auto [title, frames] = furtherEvidence(spike, explanation);
        const std::string check = helpfulCheck(run, explanation);
        std::vector<std::pair<std::string, std::string>> lines{
            {"Where", spikePlace(spike)},
            {"Parts", join(parts, "\n")},
            {"Note", spikeRemark(run, spike, explanation)},
            {"Evidence", frames.empty() ? "" : title + ": " + join(frames, ", ")},
            {"Checklist", check.empty() ? "" : textOfCheck(check).title}};
        std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
        page.box("open", spikeSentence(spike, explanation));
        page.lines(lines);
    }
}

void addProgramSections(HtmlPage& page, const Run& run, const std::string& heading) {
    if (const auto findings = findingsOfProgram(run); !findings.empty()) {
        page.element(heading, "Findings");
        page.table(findingsTable(run, findings), 1);
        for (const ProgramFinding& finding : findings) {
            page.box("open", finding.summary);
            page.lines({{"Fix", finding.fix}});
        }
    }
    page.element(heading, "Threads");
    page.element("p", "The longest response and execution times, and below them where the time of "
                      "the jobs went.");
    page.table(threadsTable(run), 1);
    page.table(jobSplitTable(run), 1);
    page.lines(programLines(run));
}

void addRunSections(HtmlPage& page, const Run& run, bool alone) {
    const std::string heading = alone ? "h2" : "h3";
    if (!run.threads.empty()) {
        addProgramSections(page, run, heading);
    }
    page.element(heading, "Statistics");
    TextTable statistics = statisticsTable(run);
    page.table(statistics, 1);
    if (run.metrics.contains(spikeThresholdMetric)) {
        page.element(heading, "Spikes");
        addSpikeSection(page, run);
    }
    page.element(heading, "To repeat it");
    const std::string command = repeatCommand(run);
    command.empty() ? page.element("p", "The command was not recorded.")
                    : page.box("code", command);
    const std::vector<LoadSpan> spans = loadSpans(run);
    if (spans.size() != run.plan.loads.size() ||
        std::ranges::count(run.events, Event::Kind::LoadOff, &Event::kind) > 0) {
        page.element("p", "Loads were switched during the run, as listed below. The command has "
                          "those that it began with.");
    }
    auto details = runDetails(run, false);
    if (!run.checks.tuning.empty()) {
        page.element(heading, "Tuning");
        addTuning(page, run);
        std::erase_if(details, [](const auto& line) { return line.first == "Tuning"; });
    }
    page.element(heading, "System and settings");
    page.lines(details);
    if (alone || std::ranges::any_of(run.checks.findings, &Finding::needsWork)) {
        page.element(heading, alone ? "Checklist" : "Checks that need work");
        addChecklist(page, run, alone);
    }
}

void addSummary(HtmlPage& page, std::span<const Run> runs, std::optional<Nanoseconds> threshold) {
    const Caption caption = captionOf(runs);
    page.box("open", comparisonSentence(runs));
    for (const Warning& warning : comparisonWarnings(runs)) {
        page.box("warning", warning.message);
    }
    if (!caption.warnings.empty()) {
        page.element("p", caption.warnings + " Each run's own pages say more.",
                     R"( class="muted")");
    }
    TextTable statistics = comparisonTable(runs, threshold).cells;
    std::vector<std::string> names; // they do not fit beside ten statistics
    for (std::size_t i = 0; i < runs.size(); ++i) {
        statistics.at(i + 1).front() = labelOf(runs, i);
        names.push_back(labelOf(runs, i) + ": " + runs[i].name +
                        (runs[i].compared.series.empty() ? "" : ", " + runs[i].compared.series));
    }
    page.element("p", join(names, " · "));
    // All columns together would be too wide for a page.
    TextTable counts;
    for (std::vector<std::string>& row : statistics) {
        const auto times = row.begin() + 3;
        const auto misses = times + 7;
        if (counts.size() <= runs.size()) {
            counts.emplace_back(row.begin(), times);
            counts.back().insert(counts.back().end(), misses, row.end());
        }
        row.erase(misses, row.end());
        row.erase(row.begin() + 1, times);
    }
    page.table(counts, 1);
    page.table(statistics, 1);
}

void addComparison(HtmlPage& page, std::span<const Run> runs) {
    page.element("h2", "What differed");
    const TextTable differences = differencesTable(runs);
    differences.size() > 1 ? page.table(differences, SIZE_MAX)
                           : page.element("p", "No difference was recorded.");
    for (std::size_t i = 0; i < runs.size(); ++i) {
        page.element("h2", letteredName(runs, i), R"( style="page-break-before: always")");
        addVerdict(page, runs[i]);
        addRunSections(page, runs[i], false);
    }
}

} // namespace

std::string repeatCommand(const Run& run) {
    try {
        return runLine(repeatOf(run), run.target);
    } catch (const Failure&) { // imported, or from a release with other tests
        return fact(run.facts, "source_command");
    }
}

std::string reportHtml(std::span<const Run> runs, const std::vector<std::string>& plots,
                       const ReportCover& cover, std::optional<Nanoseconds> threshold) {
    const Run& first = runs.front();
    const bool single = runs.size() == 1;
    HtmlPage page = beginReport(firstPageOf(runs), cover, plots.empty() ? "" : plots.front());
    single ? addVerdict(page, first) : addSummary(page, runs, threshold);
    for (std::size_t i = 1; i < plots.size(); ++i) {
        page.markup("<p>" + plots[i] + "</p>");
    }
    single ? addRunSections(page, first, true) : addComparison(page, runs);
    return page.finish();
}

} // namespace latlab
