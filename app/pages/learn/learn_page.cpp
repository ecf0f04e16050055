#include "app/pages/learn/learn_page.h"

#include "agent/common/util/text.h"
#include "app/pages/learn/card_button.h"
#include "app/pages/learn/class_view.h"
#include "app/pages/learn/course_dialog.h"
#include "app/pages/learn/lesson_view.h"
#include "app/pages/learn/markdown_view.h"
#include "app/pages/learn/picture.h"
#include "app/pages/learn/worksheet_file.h"
#include "app/widgets/parts.h"
#include "app/widgets/questions.h"
#include "core/learn/worksheet.h"
#include "core/util/background.h"
#include "core/util/save_file.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QStackedWidget>

namespace latlab::app {

LearnPage::LearnPage(TargetList& targets, DatabaseThread& database)
    : m_tutor(targets.access(), database), m_content(new QStackedWidget),
      m_lesson(new LessonView(m_tutor, targets, database, [this] { showList(); })),
      m_class(new ClassView([this] { showList(); })) {
    setObjectName("page");
    m_content->addWidget(buildList());
    m_content->addWidget(m_lesson);
    m_content->addWidget(m_class);
    makeColumn(this, 14, 8, {m_failure, {m_content, 1}});
    connect(&m_tutor, &Tutor::loaded, this, &LearnPage::fillList);
    connect(&m_tutor, &Tutor::failed, m_failure, &Banner::showFailure);
    connect(&m_tutor, &Tutor::busyChanged, this, [this] {
        if (m_content->currentWidget() != m_lesson) {
            fillList();
        }
    });
}

LearnPage::~LearnPage() {
    delete m_lesson; // it uses the tutor, which would otherwise be destroyed first
}

void LearnPage::showEvent(QShowEvent* /*event*/) {
    if (!std::exchange(m_asked, true)) {
        m_tutor.load();
    }
}

void LearnPage::onClick(QPushButton* button, const std::string& help,
                        const std::function<void()>& action) {
    button->setToolTip(tip(help));
    connect(button, &QPushButton::clicked, this, [this, action] {
        m_failure->hide();
        action();
    });
}

QLayout* LearnPage::buildHead() {
    QPushButton* open = makeButton("Open a course…", "openCourse");
    onClick(open, "A trainer's .latcourse file. Opening it runs nothing.", [this] {
        askForFile(this, "Open a course", "Courses (*.latcourse);;All files (*)",
                   [this](const QString& path) { m_tutor.openCourse(path.toStdString()); });
    });
    onClick(m_close, "Goes back to the built-in lessons. Your progress is kept.",
            [this] { m_tutor.closeCourse(); });
    onClick(m_results, "One file for your trainer, with your progress, predictions and histograms.",
            [this] { saveResults(); });
    onClick(m_worksheet, "Your predictions, results, plots and explanations, as PDF or HTML.",
            [this] {
                exportWorksheet("worksheet.pdf", [this](const auto& take) {
                    m_tutor.fetchRuns({}, this, [this, take](const LessonRuns& runs) {
                        take(filledWorksheet(m_tutor, runs));
                    });
                });
            });
    onClick(m_reset, "Deletes your progress in all lessons.", [this] {
        confirmDeletion(this,
                        "This deletes your progress, answers and predictions in all lessons. The "
                        "runs and your programs are kept.",
                        [this] { m_tutor.reset(); });
    });
    m_heading->setFont(boldFont(scaledFont(font(), 1.7)));
    return makeColumn(
        nullptr, 0, 2,
        {makeRow(nullptr, 0, 6, {{m_heading, 1}, open, m_results, m_worksheet, m_reset}),
         makeRow(nullptr, 0, 6, {{m_summary, 1}, m_close})});
}

QLayout* LearnPage::buildTrainerRow() {
    QPushButton* load = makeButton("Load lessons…", "loadLessons", "link");
    QPushButton* make = makeButton("Make a course…", "makeCourse", "link");
    QPushButton* results = makeButton("Class results…", "classResults", "link");
    QPushButton* blank = makeButton("Blank sheet…", "blankWorksheet", "link");
    QPushButton* answers = makeButton("Answers…", "answerSheet", "link");
    onClick(load, "Adds a folder of your own lessons to the built-in ones, and remembers it.",
            [this] {
                askForFolder(this, "Load a folder of lessons", [this](const QString& folder) {
                    m_tutor.useFolder(folder.toStdString());
                });
            });
    onClick(m_reload, "Reads the folder again, after a lesson was edited.",
            [this] { m_tutor.load(); });
    onClick(m_forget, "Forgets the folder. Your progress in its lessons is kept.",
            [this] { m_tutor.useFolder({}); });
    onClick(make, "Puts the lessons that you choose into one file for your learners.", [this] {
        new CourseDialog(this, m_tutor.library(), m_tutor.course(), [this](const QString& path) {
            m_savedCourse = QFileInfo(path).fileName();
            m_tutor.openCourse(path.toStdString());
        });
    });
    onClick(results, "Opens a folder of the files that your learners have saved.", [this] {
        askForFolder(this, "Open a folder of results", [this](const QString& folder) {
            m_class->open(m_tutor.course(), folder.toStdString());
            m_content->setCurrentWidget(m_class);
        });
    });
    onClick(blank, "The worksheet of these lessons, empty, for printing.", [this] {
        exportWorksheet("blank-worksheet.pdf", [this](const auto& take) {
            take(handoutHtml(m_tutor.course(), false, htmlOfMarkdown));
        });
    });
    onClick(answers, "The worksheet of these lessons, with the answers and the timings.", [this] {
        exportWorksheet("answers.pdf", [this](const auto& take) {
            take(handoutHtml(m_tutor.course(), true, htmlOfMarkdown));
        });
    });
    return makeRow(nullptr, 0, 4,
                   {makeLabel("Trainers:", "muted"), load, m_reload, m_forget, make, results, blank,
                    answers, Stretch{1}});
}

QWidget* LearnPage::buildList() {
    auto* scroll = new QScrollArea;
    makeScrollingColumn(scroll, {m_problems, {m_grid, 1}});
    scroll->setFocusPolicy(Qt::NoFocus);
    auto* list = named(new QWidget, "lessonList");
    makeColumn(list, 0, 10, {buildHead(), {scroll, 1}, buildTrainerRow()});
    return list;
}

QWidget* LearnPage::makeTile(std::size_t position) {
    const Lesson& lesson = m_tutor.course().lessons[position];
    const std::size_t done = m_tutor.stepsDone(lesson);
    const bool measuring = m_tutor.isBusy() && m_tutor.runner()->lessonId() == lesson.id;
    auto* tile = new CardButton(qs("lesson." + lesson.id), qs(lesson.title));
    tile->layout()->setContentsMargins(14, 10, 14, 10);
    QLabel* title =
        tile->add(makeHeading(qs(std::to_string(position + 1) + ". " + lesson.title), 1.15));
    title->setWordWrap(true);
    title->setMinimumWidth(40);
    QLabel* summary = makeParagraph(qs(lesson.summary));
    summary->setTextInteractionFlags(Qt::NoTextInteraction);
    auto* thumbnail = new Picture;
    thumbnail->showPicture(lesson.steps.front().picture);
    thumbnail->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    thumbnail->setFixedSize(fontMetrics().height() * 7, fontMetrics().height() * 9 / 2);
    makeRow(tile->add(new QWidget, 1), 0, 10, {{summary, 1}, thumbnail});
    const std::string state = measuring                     ? "Measuring…"
                              : done == lesson.steps.size() ? "✓ Done"
                              : done > 0                    ? std::to_string(done) + " of " +
                                               std::to_string(lesson.steps.size()) + " steps done"
                                         : std::to_string(lesson.minutes) + " min";
    tile->add(makeLabel(qs(state + (lesson.hasExercise() ? " · exercise" : "") +
                           (position < m_tutor.course().builtIn || !m_tutor.course().title.empty()
                                ? ""
                                : " · from your folder")),
                        done == lesson.steps.size() ? "good" : "muted"));
    QProgressBar* bar = tile->add(makeProgressBar(static_cast<int>(lesson.steps.size())));
    bar->setValue(static_cast<int>(done));
    connect(tile, &QPushButton::clicked, this, [this, position] {
        m_lesson->open(position);
        m_content->setCurrentWidget(m_lesson);
        m_lesson->setFocus();
    });
    return tile;
}

void LearnPage::fillList() {
    constexpr int columns = 3;
    const Course& course = m_tutor.course();
    emptyLayout(m_problems);
    for (const Failure& problem : course.problems) {
        auto* banner = new Banner("lessonProblem");
        m_problems->addWidget(banner);
        banner->showFailure(problem);
    }
    emptyLayout(m_grid);
    for (int i = 0;
         i < std::max(m_grid->rowCount(), static_cast<int>(course.lessons.size()) / columns + 2);
         ++i) {
        m_grid->setRowStretch(i, i == (std::ssize(course.lessons) + columns - 1) / columns
                                     ? 1
                                     : 0); // the spare height
        m_grid->setColumnStretch(i % columns, 1);
    }
    m_grid->setColumnStretch(columns - 1, 1);
    int finished = 0;
    for (int i = 0; i < std::ssize(course.lessons); ++i) {
        m_grid->addWidget(makeTile(i), i / columns, i % columns);
        finished += m_tutor.stepsDone(course.lessons[i]) == course.lessons[i].steps.size() ? 1 : 0;
    }
    const bool begun = !m_tutor.progress().empty();
    const QString progress =
        begun ? QString("%1 of %2 lessons done.").arg(finished).arg(course.lessons.size())
              : "Real-time Linux, measured on the target that is chosen on the left.";
    if (std::exchange(m_progressText, progress) != progress) { // or it would replace "Saved"
        m_summary->setText(progress);
    }
    if (!m_savedCourse.isEmpty()) {
        saySaved(std::exchange(m_savedCourse, {}));
    }
    m_worksheet->setEnabled(begun);
    m_reset->setEnabled(begun && !m_tutor.isBusy());
    m_results->setEnabled(begun);
    m_heading->setText(course.title.empty() ? "Learn" : qs(course.title));
    m_close->setVisible(!course.title.empty());
    for (QPushButton* button : {m_reload, m_forget}) {
        button->setVisible(!m_tutor.folder().empty());
    }
}

void LearnPage::showList() {
    fillList();
    m_content->setCurrentIndex(0);
}

void LearnPage::saySaved(const QString& name) {
    m_summary->setText("Saved " + name + '.');
}

void LearnPage::saveResults() {
    askForName(
        this, "Save my results",
        "Your name, as your trainer should see it:", qs(m_tutor.learnerName()),
        [this](const std::string& name) {
            if (trimmed(name).empty()) {
                return m_failure->showFailure(
                    usageFailure("no-name", "Your results need a name.",
                                 "Press Save my results again, and type one."));
            }
            const QString proposal = qs(name).trimmed().replace(
                QRegularExpression(R"([^\w-]+)", QRegularExpression::UseUnicodePropertiesOption),
                "-");
            askWhereToSave(this, "Save my results", proposal + ".latresults",
                           "Results (*.latresults)", [this, name](const QString& path) {
                               m_tutor.saveResults(name, path.toStdString(), [this, path] {
                                   saySaved(QFileInfo(path).fileName());
                               });
                           });
        });
}

void LearnPage::exportWorksheet(const QString& name,
                                const std::function<void(std::function<void(std::string)>)>& html) {
    askWhereToSave(this, "Export the worksheet", name, "PDF (*.pdf);;HTML (*.html)",
                   [this, html](const QString& path) {
                       html([this, path](const std::string& text) {
                           const auto save = [path, bytes = QFileInfo(path).suffix().startsWith(
                                                                "htm", Qt::CaseInsensitive)
                                                                ? text
                                                                : pdfOfWorksheet(text)] {
                               saveFile(path.toStdString(), bytes);
                               return QFileInfo(path).fileName();
                           };
                           inBackground(
                               this, save, [this](const QString& saved) { saySaved(saved); },
                               m_failure->onFailure());
                       });
                   });
}

} // namespace latlab::app
