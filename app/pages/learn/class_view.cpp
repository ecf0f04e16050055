#include "app/pages/learn/class_view.h"

#include "app/pages/learn/card_button.h"
#include "app/plots/histogram_plot.h"
#include "app/widgets/parts.h"
#include "app/widgets/questions.h"
#include "core/analysis/comparison.h"
#include "core/util/background.h"
#include "core/util/save_file.h"
#include <QHeaderView>
#include <QStackedWidget>
#include <QTabBar>
#include <numeric>

namespace latlab::app {
namespace {

QWidget* makeShare(const std::string& text, int count, int all) {
    auto* row = new QWidget;
    QProgressBar* bar = makeProgressBar(std::max(all, 1));
    bar->setValue(count);
    makeColumn(row, {0, 4, 0, 4}, 3,
               {makeRow(nullptr, 0, 8,
                        {{makeParagraph(qs(text)), 1},
                         makeHeading(QString("%1 of %2").arg(count).arg(all), 1.1)}),
                bar});
    return row;
}

} // namespace

ClassView::ClassView(const std::function<void()>& leave)
    : m_progress(new TextTableView("classProgress", 1)), m_histogram(new HistogramPlot),
      m_legend(new TextTableView("classLegend", 0)) {
    QPushButton* back = makeButton("← Lessons", "leaveClass", "link");
    QPushButton* reload = makeButton("Reload", "reloadClass");
    reload->setToolTip(
        tip("Reads the folder again, after more learners have saved their results."));
    auto* tabs = named(new QTabBar, "classTabs");
    auto* pages = new QStackedWidget;
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    tabs->addTab("Who is where");
    tabs->addTab("Predictions and histograms");
    m_progress->setStyleSheet("QTableView::item { padding-right: 16px; }");
    pages->addWidget(m_progress);
    pages->addWidget(buildSteps());
    pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    makeColumn(this, 0, 6,
               {makeRow(nullptr, 0, 10,
                        {back, makeHeading("Class", 1.35), {m_summary, 1}, reload, m_export}),
                m_failure,
                m_problems,
                {makeCard({12, 4, 12, 10}, 6, {tabs, {pages, 1}}), 1}});
    connect(tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(back, &QPushButton::clicked, this, leave);
    connect(reload, &QPushButton::clicked, this, &ClassView::load);
    connect(m_export, &QPushButton::clicked, this, [this] {
        askWhereToSave(this, "Export the class's results", "class.csv", "CSV (*.csv)",
                       [this](const QString& path) { exportCsv(path); });
    });
}

QWidget* ClassView::buildSteps() {
    auto* choices = named(new QWidget, "classChoices");
    m_choices = makeLayout<QVBoxLayout>(choices, 0, 4);
    m_question->setFont(boldFont(scaledFont(font(), 1.15)));
    auto* body = named(new QWidget, "settingsBody");
    makeColumn(body, {0, 0, 6, 0}, 10, {m_question, choices, Stretch{1}});
    auto* scroll = named(new QScrollArea, "classPredictions", "Predictions");
    scrollVertically(scroll, body);
    makeColumn(m_plotted, 0, 4, {m_curves, {m_histogram, 1}, m_legend});
    m_plotted->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    scroll->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* page = new QWidget;
    makeRow(page, 0, 12, {{makeColumn(nullptr, 0, 8, {m_steps, {scroll, 1}}), 2}, {m_plotted, 3}});
    m_steps->setToolTip(tip("The step whose predictions and histograms are shown."));
    m_curves->setToolTip(tip("Which of the step's runs are shown."));
    connect(m_steps, &QComboBox::activated, this, &ClassView::showStep);
    connect(m_curves, &QComboBox::activated, this, &ClassView::showHistograms);
    return page;
}

void ClassView::open(const Course& course, const std::string& folder) {
    m_course = course;
    m_folder = folder;
    m_room = {};
    showClass();
    load();
}

void ClassView::load() {
    m_failure->hide();
    const auto take = [this, folder = m_folder](const ClassResults& room) {
        if (folder == m_folder) {
            m_room = room;
            showClass();
        }
    };
    inBackground(
        this, [folder = m_folder] { return loadClass(folder); }, take, m_failure->onFailure());
}

void ClassView::showClass() {
    m_summary->setText(qs(counted(m_room.learners.size(), "learner") + " in " + m_folder));
    m_export->setEnabled(!m_room.learners.empty());
    std::vector<Warning> problems;
    problems.reserve(m_room.problems.size() + 1);
    for (const Failure& problem : m_room.problems) {
        problems.push_back({problem.id, problem.message + ' ' + problem.fix});
    }
    if (const auto notice = otherCourseNotice(m_course, m_room.learners)) {
        problems.push_back({notice->id, notice->message + ' ' + notice->fix});
    }
    m_problems->showWarnings(problems);
    m_progress->showTable(progressTable(m_course, m_room.learners));
    m_progress->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    const QVariant chosen = m_steps->currentData();
    m_steps->clear();
    for (int i = 0; i < std::ssize(m_course.lessons); ++i) {
        const Lesson& lesson = m_course.lessons[i];
        for (int k = 0; k < std::ssize(lesson.steps); ++k) {
            const LessonStep& step = lesson.steps[k];
            if ((!step.runs.empty() || !step.choices.empty()) &&
                std::ranges::any_of(m_room.learners, [&](const LearnerResults& one) {
                    return one.find(lesson, step) != nullptr;
                })) {
                m_steps->addItem(QString("Lesson %1: ").arg(i + 1) + qs(step.title), QPoint(i, k));
            }
        }
    }
    m_steps->setCurrentIndex(std::max(m_steps->findData(chosen), 0));
    showStep();
}

std::pair<const Lesson&, const LessonStep&> ClassView::chosenStep() const {
    const QPoint place = m_steps->currentData().toPoint();
    const Lesson& lesson = m_course.lessons.at(place.x());
    return {lesson, lesson.steps.at(place.y())};
}

void ClassView::showStep() {
    emptyLayout(m_choices);
    m_curves->clear();
    if (m_steps->count() == 0) {
        m_question->setText("Nobody has taken an experiment or a question yet.");
        return m_plotted->hide();
    }
    const auto [lesson, step] = chosenStep();
    m_question->setText(qs(step.question.empty() ? step.title : step.question));
    const std::vector<int> counts = firstChoiceCounts(lesson, step, m_room.learners);
    const int all = std::accumulate(counts.begin(), counts.end(), 0);
    for (std::size_t i = 0; i < counts.size(); ++i) {
        m_choices->addWidget(makeShare(
            step.choices[i] + (step.expects(step.choices[i]) ? "  ✓" : ""), counts[i], all));
    }
    if (counts.empty()) {
        int done = 0;
        int rightAtOnce = 0;
        for (const LearnerResults& learner : m_room.learners) {
            const LearnerStep* result = learner.find(lesson, step);
            done += result != nullptr && result->done ? 1 : 0;
            rightAtOnce += result != nullptr && result->firstWasRight == true ? 1 : 0;
        }
        const auto learners = static_cast<int>(m_room.learners.size());
        m_choices->addWidget(makeShare("Done", done, learners));
        if (!step.suspects.empty()) {
            m_choices->addWidget(
                makeShare("Named the cause at the first try", rightAtOnce, learners));
        }
    } else {
        m_choices->addWidget(
            makeParagraph(QString("Each learner's first choice counts.") +
                              (step.expectedChoices().empty() ? "" : " ✓ marks what is expected."),
                          "muted"));
    }
    m_curves->addItem("All learners together, a curve for each run");
    for (std::size_t i = 0; i < step.runs.size(); ++i) {
        m_curves->addItem(
            qs("A curve for each learner: " + letterOf(i) + "  " + step.runs[i].name));
    }
    showHistograms();
}

void ClassView::showHistograms() {
    const auto [lesson, step] = chosenStep();
    const int chosen = m_curves->currentIndex();
    const auto run = std::make_shared<Run>(
        histogramsOfClass(lesson, step, m_room.learners,
                          chosen > 0 ? std::optional<std::size_t>(chosen - 1) : std::nullopt));
    m_plotted->setVisible(!step.runs.empty());
    m_histogram->setVisible(!run->series.empty());
    TextTable table{{chosen > 0 ? "Learner" : "Run", "Samples", "Median", "Maximum"}};
    std::vector<TextTableView::RowLook> looks;
    for (const Series& series : run->series) {
        const Statistics statistics = statisticsOf(series.tally);
        looks.push_back({Theme::current().seriesPen(looks.size()).color()});
        table.push_back({series.info.name, grouped(statistics.samples),
                         maximumText(statistics.p50Ns, false),
                         maximumText(statistics.maxNs, statistics.maxIsLowerBound)});
    }
    m_legend->showTable(std::move(table), std::move(looks));
    m_legend->setFixedHeight(
        m_legend->heightForRows(std::min(static_cast<int>(run->series.size()), 4)));
    if (!run->series.empty()) {
        m_histogram->setPlotStyle({.compared = run->series.size() <= 4, .normalised = true});
        m_histogram->setLogarithmic(run->series.front().info.quantity != "period_error");
        m_histogram->showRun(run, {run->series.size()});
    }
}

void ClassView::exportCsv(const QString& path) {
    const auto save = [path, course = m_course, learners = m_room.learners] {
        saveFile(path.toStdString(), classCsv(course, learners));
        return QFileInfo(path).fileName();
    };
    inBackground(
        this, save, [this](const QString& name) { m_summary->setText("Saved " + name + '.'); },
        m_failure->onFailure());
}

} // namespace latlab::app
