#include "app/pages/learn/learn_page.h"

#include "app/pages/learn/card_button.h"
#include "app/pages/learn/lesson_view.h"
#include "app/pages/learn/picture.h"
#include "app/pages/learn/worksheet_file.h"
#include "app/widgets/parts.h"
#include "app/widgets/questions.h"
#include "core/export/export_format.h"
#include "core/util/background.h"
#include "core/util/save_file.h"

#include <QFileDialog>
#include <QStackedWidget>

namespace latlab::app {

LearnPage::LearnPage(TargetList& targets, DatabaseThread& database)
    : m_tutor(targets.access(), database), m_content(new QStackedWidget),
      m_lesson(new LessonView(m_tutor, targets, [this] { showList(); })) {
    setObjectName("page");
    m_content->addWidget(buildList());
    m_content->addWidget(m_lesson);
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

QLayout* LearnPage::buildHead() {
    QPushButton* load = makeButton("Load lessons…", "loadLessons");
    load->setToolTip(tip("Adds a trainer's folder of lessons, and remembers it."));
    m_worksheet->setToolTip(
        tip("Your predictions, results, plots and explanations, as PDF or HTML."));
    m_reload->setToolTip(tip("Reads the folder again, after a lesson was edited."));
    auto* row = makeRow(nullptr, 0, 6, {makeHeading("Learn", 1.7), Gap{8}, {m_summary, 1}});
    for (QPushButton* button : {m_reload, m_forget, load, m_worksheet, m_reset}) {
        row->addWidget(button);
        connect(button, &QPushButton::clicked, m_failure, &QWidget::hide);
    }
    connect(load, &QPushButton::clicked, this, &LearnPage::chooseFolder);
    connect(m_reload, &QPushButton::clicked, &m_tutor, &Tutor::load);
    connect(m_forget, &QPushButton::clicked, this, [this] { m_tutor.useFolder({}); });
    connect(m_worksheet, &QPushButton::clicked, this, &LearnPage::chooseWorksheet);
    connect(m_reset, &QPushButton::clicked, this, [this] {
        confirmDeletion(this,
                        "This deletes your progress, answers and predictions in all lessons. The "
                        "runs are kept.",
                        [this] { m_tutor.reset(); });
    });
    return row;
}

QWidget* LearnPage::buildList() {
    auto* scroll = new QScrollArea;
    makeScrollingColumn(scroll, {m_problems, {m_grid, 1}});
    scroll->setFocusPolicy(Qt::NoFocus);
    auto* list = named(new QWidget, "lessonList");
    makeColumn(list, 0, 10, {buildHead(), {scroll, 1}});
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
    tile->add(
        makeLabel(qs(state + (position < m_tutor.course().builtIn ? "" : " · from your folder")),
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
    int finished = 0;
    for (int i = 0; i < std::ssize(course.lessons); ++i) {
        m_grid->addWidget(makeTile(i), i / columns, i % columns);
        m_grid->setColumnStretch(i % columns, 1);
        finished += m_tutor.stepsDone(course.lessons[i]) == course.lessons[i].steps.size() ? 1 : 0;
    }
    const bool begun = !m_tutor.progress().empty();
    m_summary->setText(
        begun ? QString("%1 of %2 lessons done.").arg(finished).arg(course.lessons.size())
              : "Real-time Linux, measured on the target that is chosen on the left.");
    m_worksheet->setEnabled(begun);
    m_reset->setEnabled(begun && !m_tutor.isBusy());
    m_forget->setToolTip(
        tip("Forgets " + m_tutor.folder() + ". Your progress in its lessons is kept."));
    for (QPushButton* button : {m_reload, m_forget}) {
        button->setVisible(!m_tutor.folder().empty());
    }
}

void LearnPage::showList() {
    fillList();
    m_content->setCurrentIndex(0);
}

QFileDialog* LearnPage::openDialog(const QString& title, const QString& filter) {
    auto* dialog = new QFileDialog(this, title, {}, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QMetaObject::invokeMethod(
        dialog, [dialog] { dialog->open(); }, Qt::QueuedConnection); // once it is set up
    return dialog;
}

void LearnPage::chooseFolder() {
    QFileDialog* dialog = openDialog("Load a folder of lessons", {});
    dialog->setFileMode(QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& folder) { m_tutor.useFolder(folder.toStdString()); });
}

void LearnPage::chooseWorksheet() {
    QFileDialog* dialog = openDialog("Export the worksheet", "PDF (*.pdf);;HTML (*.html)");
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("pdf");
    dialog->selectFile("worksheet.pdf");
    connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.startsWith("PDF") ? "pdf" : "html");
    });
    connect(dialog, &QFileDialog::fileSelected, this, &LearnPage::saveWorksheet);
}

void LearnPage::saveWorksheet(const QString& path) {
    m_tutor.fetchRuns({}, this, [this, path](const LessonRuns& runs) {
        const auto save = [path, bytes = worksheetFile(m_tutor, runs,
                                                       !QFileInfo(path).suffix().startsWith(
                                                           "htm", Qt::CaseInsensitive))] {
            saveFile(path.toStdString(), bytes);
            return QFileInfo(path).fileName();
        };
        inBackground(
            this, save, [this](const QString& name) { m_summary->setText("Saved " + name + '.'); },
            m_failure->onFailure());
    });
}

} // namespace latlab::app
