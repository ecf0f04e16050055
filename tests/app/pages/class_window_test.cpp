// A whole class and an exercise in the window: what a trainer and the learners click.
#include "agent/common/util/text.h"
#include "app/pages/learn/code_editor.h"
#include "app/pages/learn/markdown_view.h"
#include "app/pages/learn/worksheet_file.h"
#include "core/learn/course.h"
#include "core/learn/worksheet.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/paper_runs.h"
#include "tests/support/planting.h"
#include "tests/support/window.h"

#include <QClipboard>
#include <QDialog>
#include <QListWidget>
#include <QRegularExpression>
#include <QTableView>
#include <QTest>
#include <QTextDocumentFragment>
#include <qcustomplot.h>

using namespace latlab;
using namespace latlab::test;

namespace {

void openCourse(const Window& window, const std::string& path) {
    window.goTo("Learn");
    window.click("openCourse");
    window.chooseFile(path);
}

void makeCourse(const Scratch& scratch) {
    scratch.write("own/dot.svg", dataFile("lessons/dot.svg"));
    scratch.write("own/a.yaml", dataFile("lessons/format-1.yaml"));
    const Window window(scratch.path("trainer.db"));
    window.goTo("Learn");
    window.click("loadLessons");
    window.chooseFile(scratch.path("own"));
    window.find("lesson.own");
    window.click("makeCourse");
    window.click("tickNone");
    window.click("saveCourse");
    CHECK(window.says("courseFailure", "needs a title"));
    window.type("courseTitle", "Monday <b>");
    auto* list = window.find<QListWidget>("courseLessons");
    for (const int row : {13, 14}) {
        list->setCurrentRow(row);
        QTest::keyClick(list, Qt::Key_Space);
    }
    window.click("lessonUp");
    CHECK(window.says("courseTotal", "2 lessons"));
    window.click("saveCourse");
    window.chooseFile(scratch.path("monday"));
    CHECK(window.says("courseSummary", "Saved monday.latcourse"));
}

/// Predicts, runs the experiment, perhaps goes on, and saves the results.
void takeCourse(const Scratch& scratch, const std::string& name, const char* prediction,
                bool goesOn) {
    const Window window(scratch.path(name + ".db"));
    openCourse(window, scratch.path("monday.latcourse"));
    REQUIRE(window.says("courseHeading", "Monday <b>"));
    CHECK(scratch.processes("latlab-worker").empty());
    CHECK(window.shown("lesson.deadlines") == nullptr);
    window.click("lesson.own");
    CHECK(window.says("lessonTitle", "1. A lesson"));
    window.click("nextStep");
    window.click(prediction);
    window.click("carryOut");
    REQUIRE(window.says("carryOut", "Run it again"));
    if (goesOn) { // a second prediction does not count for the class
        window.click("choice2");
        window.click("carryOut");
        REQUIRE(window.says("lessonVerdict", "“The second”"));
        window.click("nextStep");
        window.click("choice2");
    }
    window.click("allLessons");
    window.click("saveResults");
    window.type("newName", name);
    window.find<QDialog>()->accept();
    window.chooseFile(scratch.path("room/" + name));
    REQUIRE(window.says("courseSummary", "Saved " + name + ".latresults"));
}

std::string cellIn(const Window& window, const char* table, int row, int column) {
    return window.find<QTableView>(table)
        ->model()
        ->index(row, column)
        .data()
        .toString()
        .toStdString();
}

} // namespace

TEST_CASE("a trainer makes a course, three learners take it, and the trainer reads their results") {
    const Scratch scratch;
    scratch.write("room/broken.latresults", "{}");
    makeCourse(scratch);
    takeCourse(scratch, "seat-1", "choice1", true);
    takeCourse(scratch, "seat-2", "choice2", false);
    takeCourse(scratch, "seat-3", "choice1", false);
    const Window window(scratch.path("trainer.db"));
    openCourse(window, scratch.write("bad.latcourse",
                                     readFile(scratch.path("monday.latcourse")).substr(0, 500)));
    CHECK(window.says("learnFailure", "bad.latcourse is incomplete"));
    openCourse(window, scratch.path("monday.latcourse"));
    REQUIRE(window.says("courseHeading", "Monday"));
    for (const auto& [button, mark] :
         {std::pair("blankWorksheet", "☐ That"), {"answerSheet", "☑ That"}}) {
        window.click(button);
        window.chooseFile(scratch.path(std::string(button) + ".html"));
        REQUIRE(window.says("courseSummary", button));
        CHECK_THAT(readFile(scratch.path(std::string(button) + ".html")), has(mark));
    }
    window.click("classResults");
    window.chooseFile(scratch.path("room"));
    REQUIRE(window.says("classSummary", "3 learners"));
    CHECK(window.says("classProblems", "broken.latresults is not a results file"));
    CHECK(cellIn(window, "classProgress", 0, 1) == "Lesson 1, Ask");
    CHECK(cellIn(window, "classProgress", 1, 1) == "Lesson 1, Measure");
    window.clickTab("Predictions");
    CHECK(window.says("classQuestion", "Which has more samples?"));
    CHECK_THAT(QString::fromStdString(window.text("classChoices")).simplified().toStdString(),
               has("The first 2 of 3 The second 1 of 3"));
    CHECK(window.find<QCustomPlot>("histogram")->graphCount() == 3);
    window.pick("classCurves", "A curve for each learner: B  Quick");
    CHECK(window.find<QCustomPlot>("histogram")->graphCount() == 4);
    CHECK(cellIn(window, "classLegend", 2, 0) == "seat-3");
    window.click("exportClass");
    window.chooseFile(scratch.path("class.csv"));
    REQUIRE(window.says("classSummary", "Saved class.csv"));
    CHECK_THAT(readFile(scratch.path("class.csv")),
               has(R"("seat-1","own","ask",1,)") && has(R"("seat-2","own","ask",0,)"));
    window.click("leaveClass");
    window.click("closeCourse");
    window.find("lesson.deadlines");
}

TEST_CASE("an exercise is edited in the window and in another editor") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Window window;
    window.goTo("Learn");
    window.click("lesson.clocks");
    window.click("step5");
    auto* editor = window.find<app::CodeEditor>("programText");
    REQUIRE(waitUntil([&] { return editor->toPlainText().contains("usleep(20000);"); }));
    window.click("showHint");
    CHECK(window.shown("showSolution") == nullptr);
    editor->goToLine(7);
    QTest::keyClicks(editor, "oops();");
    window.click("carryOut");
    CHECK(window.says("stepFailure", "does not compile"));
    CHECK(editor->markedLines() == std::vector{7});
    const std::string path = window.find<QLineEdit>("programPath")->text().toStdString();
    CHECK_THAT(readFile(path), has("oops();"));
    window.click("showSolution");
    window.find("solution")->findChild<QAbstractButton*>("copy")->click();
    QFile file(QString::fromStdString(path));
    REQUIRE(file.open(QIODevice::WriteOnly));
    file.write(QGuiApplication::clipboard()->text().replace("\n", "\r\n").toUtf8());
    file.close();
    window.click("carryOut");
    CHECK(window.says("explanation", "Passed."));
    CHECK(editor->toPlainText().contains("TIMER_ABSTIME"));
    CHECK(cellIn(window, "lessonFigures", 0, 4) == "Relative sleep");
    CHECK(cellIn(window, "lessonFigures", 1, 1) == "20.0 ms");
    CHECK(window.says("step5", "✓"));
}

TEST_CASE("a lesson's Markdown has code to copy, and loads nothing") {
    const app::MarkdownView view(
        "**Bold** <b>text</b> ![x](/etc/a.png) [y](file:///etc)\n\n```c\nif (a < b) {\n\n    "
        "return 1; // <i>\n```\n```sh\nls\n```\nEnd");
    const auto labels = view.findChildren<QLabel*>();
    REQUIRE(labels.size() == 4);
    CHECK_THAT(labels[0]->text().toStdString(),
               has("font-weight:700") && has("&lt;b&gt;text") && !has("<img") && !has("href"));
    CHECK_THAT(labels[1]->text().toStdString(), has("'>return</span>") && has("&lt;i&gt;"));
    view.findChild<QAbstractButton*>("copy")->click();
    CHECK(QGuiApplication::clipboard()->text() == "if (a < b) {\n\n    return 1; // <i>");

    const std::string plain = "1. *a* _b_ `c` <d> [e](f) #g \\h & www.example.org";
    const Lesson released = readLesson(
        "",
        "{format: 1, id: a, title: a, summary: a, minutes: 1, steps: [{id: a, title: a, text: '" +
            plain + "'}]}",
        {});
    const app::MarkdownView old(released.steps[0].text);
    CHECK(QTextDocumentFragment::fromHtml(old.findChild<QLabel*>()->text())
              .toPlainText()
              .toStdString() == plain);
}

TEST_CASE("a printed worksheet has every lesson, and each program whole on one page") {
    const Scratch scratch;
    const Course course = loadCourse({});
    const bool withAnswers = GENERATE(false, true);
    const std::string path = scratch.write(
        "sheet.pdf", app::pdfOfWorksheet(handoutHtml(course, withAnswers, [](const std::string&) {
            return std::string("<p>Text</p>");
        })));
    const auto letters = [](const std::string& text) {
        return QString::fromStdString(text)
            .normalized(QString::NormalizationForm_KC)
            .remove(QRegularExpression("[^A-Za-z0-9]"))
            .toStdString();
    };
    std::string pages;
    for (int page = 1, last = wordsInPdf(path).back().page; page <= last; ++page) {
        pages += letters(textOfPdf(path, page)) + '\n';
    }
    for (const Lesson& lesson : course.lessons) {
        CAPTURE(lesson.id);
        CHECK(contains(pages, letters(lesson.title + lesson.summary)));
        for (const LessonStep& step : lesson.steps) {
            CHECK(contains(pages,
                           letters(withAnswers ? step.exercise.solution : step.exercise.program)));
        }
    }
}
