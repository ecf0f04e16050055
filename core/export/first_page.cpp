#include "core/export/first_page.h"

#include "agent/common/util/text.h"
#include "core/analysis/claim.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/verdict.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/text/caption.h"
#include "core/text/comparison_text.h"
#include "core/text/recurrence_text.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::string shortList(const std::vector<std::string>& items, std::size_t most,
                      std::size_t maxBytes) {
    std::vector<std::string> lines;
    for (const std::string& item : std::span(items).first(std::min(items.size(), most))) {
        lines.push_back((items.size() > 1 ? "• " : "") +
                        printable(item, items.size() > 2 ? maxBytes : 2 * maxBytes));
    }
    if (items.size() > most) {
        lines.push_back("The next pages have " + std::to_string(items.size() - most) + " more.");
    }
    return join(lines, "\n");
}

/// One text if it is the same for all runs, and otherwise a line for each.
std::string forEachRun(std::span<const Run> runs,
                       const std::function<std::string(const Run&)>& textOf) {
    std::vector<std::string> texts = transformed(runs, textOf);
    if (std::ranges::count(texts, texts.front()) == std::ssize(texts)) {
        return printable(texts.front(), 300);
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        texts[i].insert(0, labelOf(runs, i) + ": ");
    }
    return shortList(texts, 3, 95);
}

std::string requirementOfRun(const Run& run) {
    const Settings& asked = run.plan.settings;
    const std::string cpus = asked.valueOr(key::cpus, "");
    const AllowedMisses allowed = allowedMissesOf(asked);
    if (!run.hasDeadline()) {
        return "No deadline was given, so there is no verdict";
    }
    const std::string judged = judgementOf(run).quantity;
    const bool isFurther = judged == holdUpQuantity || judged == preemptedQuantity;
    const std::string what =
        quantityName(isFurther && !run.series.empty() ? run.series.front().info.quantity : judged,
                     run.plan.test);
    return (run.followsProgram()
                ? "Each job of the program ends within its thread's deadline" +
                      (!run.deadline ? ""
                       : asked.nsOf(key::onlyPeriod) > 0
                           ? ": " + exactTime(*run.deadline) + " for the period of " +
                                 exactTime(asked.get(key::onlyPeriod)) +
                                 ", and otherwise its period"
                           : ", by default " + exactTime(*run.deadline))
                : "A " + what + " of at most " + exactTime(run.deadline.value_or(Nanoseconds(0)))) +
           (asked.nsOf(key::interval) > 0 ? ", every " + exactTime(asked.get(key::interval)) : "") +
           (cpus.empty() ? "" : ", on CPU " + cpus) + (allowed.any() ? ',' + allowed.clause() : "");
}

std::string marginOfRun(const Run& run) {
    const auto misses =
        judgementOf(run).hasMisses ? missesOfSeries(run, run.series.size()) : std::nullopt;
    return marginText(judgementOf(run)) +
           (misses && misses->above.count > 0 ? ". Misses: " + exceedingText(misses) : "");
}

std::string measuredText(const Run& run) {
    return roughCount(run.totalMoments().samples) + " samples" +
           (run.lengthNs() > 0 ? " in " + roughLength(run.lengthNs()) : "") + ", " +
           loadsPhrase(run);
}

std::vector<std::string> tuningOfRun(const Run& run) {
    std::vector<std::string> changes;
    changes.reserve(run.checks.tuning.size());
    for (const ChangeRecord& record : run.checks.tuning) {
        changes.push_back(subjectText(record.change) + ": " +
                          valueText(record.change, record.before) + " → " +
                          valueText(record.change, record.change.value));
    }
    if (changes.empty()) {
        changes.emplace_back(run.checks.findings.empty()
                                 ? "Not recorded"
                                 : "The lab changed no setting of the target");
    }
    return changes;
}

std::vector<std::string> changesBetween(std::span<const Run> runs) {
    std::vector<std::string> changes;
    for (const auto& [topic, name, values] : differencesOf(runs)) {
        // These follow from the rest.
        if (topic != "checklist" && !name.ends_with(" in effect") &&
            (name != "Version" || changes.empty())) {
            changes.push_back(name + " (" + topic + "): " +
                              join(transformed(values,
                                               [](const auto& value) {
                                                   return printable(value.value_or("not recorded"),
                                                                    40);
                                               }),
                                   " → "));
        }
    }
    if (changes.empty()) {
        changes.emplace_back("No change was recorded");
    }
    return changes;
}

std::vector<std::string> openPoints(const Run& run) {
    const Judgement judgement = judgementOf(run);
    std::vector<std::string> points = transformed(judgement.reasons, &EvidenceGap::message);
    if (run.failure) {
        points.push_back(run.failure->message);
    }
    if (judgement.verdict == Verdict::Missed) {
        points.emplace_back("The deadline is missed.");
    }
    for (const ProgramFinding& finding : findingsOfProgram(run)) {
        points.push_back(finding.summary);
    }
    points.push_back(recurrenceText(run));
    std::ranges::transform(otherWarnings(run, judgement), std::back_inserter(points),
                           &Warning::message);
    std::vector<std::string> checks;
    for (const Finding& finding : run.checks.findings) {
        checks.insert(finding.status == Status::Fail ? checks.begin() : checks.end(),
                      finding.needsWork() ? 1 : 0, textOfCheck(finding.id).title);
    }
    if (!checks.empty()) {
        points.push_back("Checks of the target that need work: " + listText(checks, 5) + '.');
    }
    const std::string limits =
        judgement.verdict == Verdict::Missed ? "" : claimOf(run).doesNotSupport;
    points.push_back(
        limits.substr(0, limits.find(" The target was emulated"))); // a warning says that
    std::erase(points, "");
    return points;
}

} // namespace

std::string marginText(const Judgement& judgement) {
    if (!judgement.deadline || !judgement.maxNs) {
        return "Not known";
    }
    const std::int64_t spareNs = judgement.deadline->count() - *judgement.maxNs;
    if (spareNs < 0) {
        return "The worst case was " + roundedNs(-spareNs) + " beyond the deadline" +
               (judgement.allowed.any() ? ',' + judgement.allowed.clause() : "");
    }
    if (judgement.verdict != Verdict::Met) {
        return judgement.verdict == Verdict::Missed ? "None"
                                                    : "Not known, since there is no verdict";
    }
    if (judgement.hasMisses) {
        return "None, since answers were lost";
    }
    const double percent = std::floor(100 * static_cast<double>(spareNs) /
                                      static_cast<double>(judgement.deadline->count()));
    return roundedNs(spareNs) + " to spare, which is " + fixedText(percent, 0) +
           "% of the deadline";
}

FirstPage firstPageOf(std::span<const Run> runs) {
    const Run& last = runs.back();
    const Caption caption = captionOf(runs);
    FirstPage first{.title = caption.title,
                    .requirement = forEachRun(runs, requirementOfRun),
                    .margin = forEachRun(runs, marginOfRun),
                    .measured = forEachRun(runs, measuredText)};
    if (std::ranges::all_of(runs, [&](const Run& run) {
            return run.hasDeadline() && verdictOf(run) == verdictOf(last);
        })) {
        first.verdict = verdictOf(last);
    }
    if (runs.size() == 1) {
        const std::string kernel = kernelText(last.facts);
        first.subject = targetLabel(last) + (kernel.empty() ? "" : " · " + kernel) +
                        (isDated(last) ? " · " + localTime(last.startedAt) : "") + " · " +
                        nameIn(originNames, last.origin);
        first.conclusion = verdictWithMaximum(last);
        first.changes = tuningOfRun(last);
        first.open = openPoints(last);
        return first;
    }
    first.subject = caption.conditions;
    first.conclusion = comparisonSentence(runs);
    first.changes = changesBetween(runs);
    first.open = transformed(comparisonWarnings(runs), &Warning::message);
    for (const std::string& point : openPoints(last)) {
        first.open.push_back(labelOf(runs, runs.size() - 1) + ": " + point);
    }
    return first;
}

HtmlPage beginReport(const FirstPage& first, const ReportCover& cover, const std::string& plot) {
    const auto& logo = cover.logo;
    HtmlPage page(cover.title.empty() ? first.title : cover.title,
                  logo ? R"(<img alt="Logo" width=")" + std::to_string(logo->width) +
                             R"(" height=")" + std::to_string(logo->height) +
                             R"(" src="data:image/png;base64,)" + logo->png + "\">"
                       : "");
    page.element("p", printable(first.subject, 330), R"( class="muted")");
    std::vector<std::pair<std::string, std::string>> lines{{"Author", cover.author},
                                                           {"Serial number", cover.serial}};
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    page.box(first.verdict ? verdictName(*first.verdict) : "open",
             printable(first.conclusion, 450));
    lines.insert(lines.begin(), {{"Requirement", first.requirement},
                                 {"Margin", first.margin},
                                 {"Measured", first.measured},
                                 {"Changed", shortList(first.changes, 5, 95)}});
    page.lines(lines);
    page.markup("<p>" + plot + "</p>");
    page.element("h3", "Still open");
    page.box("plain", shortList(first.open, 6, 220));
    page.element("h2", "The evidence", R"( style="page-break-before: always")");
    return page;
}

} // namespace latlab
