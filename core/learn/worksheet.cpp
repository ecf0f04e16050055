#include "core/learn/worksheet.h"

#include "agent/common/util/text.h"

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
        html += "<tr>";
        for (const std::string& cell : row) {
            html += sheetTag(&row == &table.front() ? "th" : "td", cell);
        }
        html += "</tr>\n";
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

} // namespace

std::string worksheetHtml(const Course& course, const LessonProgress& progress,
                          const WorksheetPlots& plots) {
    std::string html = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Latency Lab worksheet</title><style>
body { font-family: "DejaVu Sans", sans-serif; color: #1a1a1a; background: white; max-width: 680px; margin: auto; }
h2 { color: #0b63c5; margin-top: 28px; }
th { text-align: left; color: #555; font-weight: normal; background: #f0f2f5; }
.page { page-break-before: always; }
.choice { font-weight: bold; } .muted { color: #666; } .warning { color: #8a5a00; }
</style></head><body>
<h1>Real-time Linux: worksheet</h1>
)" + sheetTag("p",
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
