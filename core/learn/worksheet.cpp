#include "core/learn/worksheet.h"

#include "agent/common/util/text.h"
#include "core/learn/judging.h"
#include "core/util/wording.h"

#include <QDate>

namespace latlab {
namespace {

std::string sheetTag(const std::string& tag, const std::string& text,
                     const std::string& style = {}) {
    if (text.empty() && tag == "p") {
        return {};
    }
    return '<' + tag + (style.empty() ? "" : " class=\"" + style + '"') + '>' +
           QString::fromStdString(text).toHtmlEscaped().toStdString() + "</" + tag + ">\n";
}

std::string sheetTable(const TextTable& table) {
    std::string html;
    for (const auto& row : table) {
        html += &row == &table.front() ? "<thead><tr>" : "<tr>";
        for (const std::string& cell : row) {
            html += sheetTag(&row == &table.front() ? "th" : "td", cell);
        }
        html += &row == &table.front() ? "</tr></thead>\n" : "</tr>\n";
    }
    return table.empty()
               ? ""
               : R"(<table cellspacing="0" cellpadding="4" width="100%">)" + html + "</table>\n";
}

std::string sheetStep(const LessonStep& step, const StepRecord& record, const std::string& plot,
                      bool startsPage) {
    const bool predicted = step.predicts();
    std::string html =
        sheetTag("h3", step.title + (record.done ? "" : " (not done)"), startsPage ? "page" : "");
    if (!record.choice.empty()) {
        html += sheetTag("p", step.question) +
                sheetTag("p",
                         predicted ? choiceSentence(record, true)
                                   : "You answered “" + record.choice +
                                         (record.wasRight == true ? "”, which is right."
                                                                  : "”, which is wrong."),
                         "choice");
    }
    std::vector<std::string> chosen;
    chosen.reserve(record.chosen.size());
    for (const auto& [name, value] : record.chosen) {
        if (name != "culprit") { // the lab chose the cause, and the learner has yet to find it
            chosen.push_back(name + ' ' + value);
        }
    }
    html += sheetTag("p", chosen.empty() ? "" : "Chosen: " + join(chosen, ", "), "choice") +
            sheetTable(record.table);
    if (!plot.empty()) {
        html +=
            R"(<p><img alt="The runs' histograms" width="600" height="180" src="data:image/png;base64,)" +
            QByteArray::fromStdString(plot).toBase64().toStdString() + "\"></p>\n";
    }
    for (const std::string& paragraph : split(record.explanation, '\n')) {
        html += sheetTag("p", paragraph);
    }
    for (const Warning& warning : record.warnings) {
        html += sheetTag("p", warning.message, "warning");
    }
    return html + sheetTag("p",
                           record.where.empty()
                               ? ""
                               : "On " + record.where + ", " + localTime(record.at) + '.',
                           "muted");
}

std::string sheetHead(const Course& course, const std::string& kind) {
    return R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Latency Lab worksheet</title><style>
body { font-family: "DejaVu Sans", sans-serif; color: #1a1a1a; background: white; max-width: 680px; margin: auto; }
h2 { color: #0b63c5; margin-top: 28px; }
th { text-align: left; color: #555; font-weight: normal; background: #f0f2f5; }
table { border-collapse: collapse; margin-top: 8px; } td { border-bottom: 1px solid #bbb; }
pre { background: #f0f2f5; font-family: "DejaVu Sans Mono", monospace; white-space: pre-wrap; }
.page { page-break-before: always; } .option { margin: 2px 0 2px 16px; }
.choice { font-weight: bold; } .muted { color: #666; } .warning { color: #8a5a00; }
</style></head><body>
)" + sheetTag("h1", (course.title.empty() ? "Real-time Linux" : course.title) + ": " + kind);
}

std::string linesToWriteOn(const std::string& question) {
    return sheetTag("p", question) +
           R"(<table cellspacing="0" cellpadding="5" width="100%"><tr><td>&nbsp;</td></tr><tr><td>&nbsp;</td></tr></table>)";
}

std::string answerOf(const LessonStep& step) {
    std::string html = sheetTag("p", step.because);
    for (std::size_t i = 0; i < step.suspects.size(); ++i) {
        html += sheetTag("p", step.choices[i] + ": " + step.suspects[i].because);
    }
    if (step.kind == LessonStep::Kind::Check) {
        html += sheetTag(
            "p", "The result depends on the target. The Checklist page explains each check.");
    }
    if (step.kind == LessonStep::Kind::Exercise) {
        html += sheetTag("pre", step.exercise.solution);
    }
    const bool boots =
        std::ranges::any_of(step.runs, [](const LessonRun& run) { return run.board.has_value(); });
    return html +
           sheetTag(
               "p",
               step.runs.empty()
                   ? ""
                   : "Measures for " + roughLength(step.measuringTime().count()) +
                         (boots ? " on practice boards. With booting, allow a few minutes." : "."),
               "muted");
}

std::string handoutStep(const LessonStep& step, bool withAnswers, const HtmlOfMarkdown& htmlOf) {
    std::string html =
        sheetTag("h3", step.title) + htmlOf(step.text) +
        sheetTag("p",
                 (step.predicts() && !step.question.empty() ? "Predict: " : "") + step.question,
                 "choice");
    for (std::size_t i = 0; i < step.choices.size(); ++i) {
        html += sheetTag(
            "p", (withAnswers && step.expects(step.choices[i]) ? "☑ " : "☐ ") + step.choices[i],
            "option");
    }
    if (withAnswers) {
        return html + answerOf(step);
    }
    TextTable table = step.runs.empty() ? TextTable() : experimentTable(step, {});
    for (auto& row : table) {
        std::ranges::replace(row, std::string("–"), std::string("\u00a0"));
    }
    return html +
           (step.kind == LessonStep::Kind::Exercise ? sheetTag("pre", step.exercise.program) : "") +
           sheetTable(table) +
           (step.kind == LessonStep::Kind::Exercise
                ? linesToWriteOn("What was the fault, and what did you change?")
            : step.kind == LessonStep::Kind::Check
                ? linesToWriteOn("What did the checks find on your target?")
            : step.runs.empty() ? ""
                                : linesToWriteOn("What did you see, and why?"));
}

TextTable timetableOf(const Course& course) {
    const auto clock = [](int minutes) {
        return QString::asprintf("%d:%02d", minutes / 60, minutes % 60).toStdString();
    };
    TextTable table{{"Start", "Lesson", "Minutes", "Measuring time"}};
    int minutes = 0;
    for (const Lesson& lesson : course.lessons) {
        Nanoseconds measuring{};
        for (const LessonStep& step : lesson.steps) {
            measuring += step.measuringTime();
        }
        table.push_back({clock(minutes), std::to_string(table.size()) + ". " + lesson.title,
                         std::to_string(lesson.minutes), roughLength(measuring.count())});
        minutes += lesson.minutes;
    }
    table.push_back({clock(minutes), "End", "", ""});
    return table;
}

} // namespace

std::string handoutHtml(const Course& course, bool withAnswers, const HtmlOfMarkdown& htmlOf) {
    std::string html =
        withAnswers ? sheetHead(course, "answers and timings") + sheetTable(timetableOf(course))
                    : sheetHead(course, "worksheet") +
                          sheetTag("p", "Name: ______________________________", "muted");
    for (const Lesson& lesson : course.lessons) {
        const auto position = &lesson - course.lessons.data();
        html +=
            sheetTag("h2", std::to_string(position + 1) + ". " + lesson.title,
                     position > 0 ? "page" : "") +
            sheetTag("p",
                     lesson.summary +
                         (withAnswers ? " Allow " + std::to_string(lesson.minutes) + " min." : ""),
                     "muted");
        for (const LessonStep& step : lesson.steps) {
            html += step.kind == LessonStep::Kind::Reading ? ""
                                                           : handoutStep(step, withAnswers, htmlOf);
        }
    }
    return html + "</body></html>\n";
}

std::string worksheetHtml(const Course& course, const LessonProgress& progress,
                          const WorksheetPlots& plots) {
    std::string html = sheetHead(course, "worksheet") +
                       sheetTag("p",
                                "Name: ______________________________    " +
                                    QDate::currentDate().toString(Qt::ISODate).toStdString(),
                                "muted");
    for (const Lesson& lesson : course.lessons) {
        std::string steps;
        std::size_t done = 0;
        int height = 1; // in fifths of a printed page
        for (const LessonStep& step : lesson.steps) {
            const auto found = progress.find({lesson.id, step.id});
            if (found != progress.end()) {
                done += found->second.done ? 1 : 0;
                const std::string plot = plots.contains(found->first) ? plots.at(found->first) : "";
                const int needs = step.kind == LessonStep::Kind::Reading ? 0 : plot.empty() ? 1 : 2;
                const bool startsPage = height + needs > 5;
                height = startsPage ? needs : height + needs;
                steps += needs == 0 ? "" : sheetStep(step, found->second, plot, startsPage);
            }
        }
        if (done > 0 || !steps.empty()) {
            html +=
                sheetTag("h2",
                         std::to_string(&lesson - course.lessons.data() + 1) + ". " + lesson.title,
                         contains(html, "<h2") ? "page" : "") +
                sheetTag("p",
                         std::to_string(done) + " of " + std::to_string(lesson.steps.size()) +
                             " steps done.",
                         "muted") +
                steps;
        }
    }
    return html + "</body></html>\n";
}

} // namespace latlab
