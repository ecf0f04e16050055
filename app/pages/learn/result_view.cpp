#include "app/pages/learn/result_view.h"

#include "app/pages/learn/markdown_view.h"
#include "app/pages/learn/picture.h"
#include "app/pages/learn/program_view.h"
#include "app/plots/histogram_plot.h"
#include "app/views/pendulum_player.h"
#include "app/views/spike_view.h"
#include "app/widgets/parts.h"
#include "core/analysis/comparison.h"
#include "core/learn/exercise_folder.h"
#include "core/model/target_facts.h"
#include "core/text/run_line.h"

#include <QHeaderView>
#include <QStackedWidget>
#include <QTabBar>

namespace latlab::app {
namespace {

/// The commands that make the step's runs, as far as the command line can.
std::string commandsOf(const LessonStep& step, const Connection& connection) {
    std::string lines;
    for (const LessonRun& run : step.runs) {
        const auto board =
            run.board ? run.board : step.boardInPlaceOf(connection.target(), connection.facts());
        CpuList cpus = board ? CpuList() : usableCpusOf(connection.facts());
        cpus = !cpus.empty() ? cpus : board && board->counted ? CpuList{0} : CpuList{0, 1};
        if (run.tune.empty() && step.suspects.empty() && (cpus.size() > 1 || !run.needsTwoCpus)) {
            const RunRequest request = run.request(cpus, {}, 1, "");
            lines += (lines.empty() ? "# " : "\n# ") + run.name + '\n' +
                     runLine(request, board ? board->target().address : connection.target().name);
        }
    }
    return lines.empty() ? ""
                         : "\n\nThese commands repeat the experiment:\n\n" + fenced(lines, "sh");
}

void showMarkdown(QScrollArea* area, const std::string& markdown) {
    auto* body = named(new QWidget, "settingsBody");
    makeColumn(body, {0, 4, 4, 0}, 0, {new MarkdownView(markdown), Stretch{1}});
    scrollVertically(area, body);
}

} // namespace

void plotTogether(HistogramPlot& plot, std::span<const Run> views) {
    const auto overlay = std::make_shared<Run>(overlayOf(views));
    plot.setPlotStyle({.compared = true, .normalised = true});
    plot.setLogarithmic(overlay->series.front().info.quantity != "period_error");
    plot.showRun(overlay, {views.size()});
}

ResultView::ResultView(DatabaseThread& database)
    : m_tabs(named(new QTabBar, "lessonTabs")), m_pages(new QStackedWidget),
      m_program(new ProgramView(database)), m_code(named(new QScrollArea, "lessonCode", "Code")),
      m_solution(named(new QScrollArea, "solution", "Solution")), m_top(new QStackedWidget),
      m_picture(new Picture), m_histogram(new HistogramPlot), m_player(new PendulumPlayer),
      m_spikes(new SpikeView), m_table(new TextTableView("lessonFigures", 0)) {
    setProperty("role", "card");
    for (QWidget* view :
         std::initializer_list<QWidget*>{m_nothingYet, m_histogram, m_player, m_spikes}) {
        m_top->addWidget(view);
    }
    m_top->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_table->setFocusPolicy(Qt::NoFocus);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->setStyleSheet("QTableView::item { padding-right: 8px; }");
    auto* result = new QWidget;
    makeColumn(result, 0, 6, {{m_top, 1}, m_table, m_warnings, m_where});
    for (const auto& [title, page] :
         std::initializer_list<std::pair<const char*, QWidget*>>{{"Picture", m_picture},
                                                                 {"Program", m_program},
                                                                 {"Code", m_code},
                                                                 {"Result", result},
                                                                 {"Solution", m_solution}}) {
        m_tabs->addTab(title);
        m_pages->addWidget(page);
    }
    showMarkdown(m_code, {});
    showMarkdown(m_solution, {});
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    makeColumn(this, {12, 4, 12, 10}, 6, {m_tabs, {m_pages, 1}});
    connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
}

void ResultView::showStep(const Lesson& lesson, std::size_t position, const Connection& target) {
    const LessonStep& step = lesson.steps.at(position);
    const bool isExercise = step.kind == LessonStep::Kind::Exercise;
    std::size_t pictured = position; // a step without a picture shows the previous picture
    while (pictured > 0 && lesson.steps[pictured].picture.empty()) {
        --pictured;
    }
    const std::string code = step.code + (isExercise ? "\n\n" + fenced(exerciseHeader(), "c")
                                                     : commandsOf(step, target));
    m_picture->showPicture(lesson.steps[pictured].picture);
    showMarkdown(m_code, code);
    showMarkdown(m_solution, fenced(step.exercise.solution, "c"));
    if (isExercise) {
        m_program->open(draftPath(lesson.id, step.id), step.exercise);
    }
    const std::array shown{!lesson.steps[pictured].picture.empty() && !isExercise, isExercise,
                           !code.empty(), !step.runs.empty(), false};
    for (int tab = 0; tab < m_tabs->count(); ++tab) {
        m_tabs->setTabVisible(tab, shown.at(static_cast<std::size_t>(tab)));
    }
    m_tabs->setTabText(static_cast<int>(Tab::Code), isExercise ? "lab.h" : "Code");
    m_tabs->setVisible(std::ranges::count(shown, true) > 1);
    setVisible(std::ranges::count(shown, true) > 0);
    showTab(isExercise ? Tab::Program
            : shown[0] ? Tab::Picture
            : shown[2] ? Tab::Code
                       : Tab::Result); // the code may give a prediction away
}

void ResultView::showTab(Tab tab) {
    m_tabs->setTabVisible(static_cast<int>(tab), true);
    m_tabs->setCurrentIndex(static_cast<int>(tab));
    m_pages->setCurrentIndex(static_cast<int>(tab));
    m_tabs->updateGeometry();
}

void ResultView::follow(RunController& controller, const StepRunner& runner) {
    const std::size_t position = runner.views().size();
    m_player->followAlone(controller, runner.step().runs.at(position).name, position);
}

void ResultView::showTable(const TextTable& table) {
    m_table->setVisible(table.size() > 1);
    if (table.size() > 1) {
        TextTable even = table;
        std::vector<TextTableView::RowLook> looks;
        for (std::size_t row = 1; row < even.size(); ++row) {
            even[row].resize(even.front().size());
            looks.push_back({Theme::current().seriesPen(row - 1).color()});
        }
        m_table->showTable(std::move(even), std::move(looks));
        m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
        m_table->setFixedHeight(m_table->heightForRows(static_cast<int>(table.size()) - 1));
    }
}

void ResultView::showProgress(const StepRunner& runner) {
    const std::vector<Run> views = runner.views();
    showRecord(runner.step(), {.table = experimentTable(runner.step(), views)}, views);
    if (!views.empty() && views.back().plan.traits().sendsFrames) {
        m_top->setCurrentWidget(m_player);
    }
}

void ResultView::showRecord(const LessonStep& step, const StepRecord& record,
                            std::span<const Run> views) {
    const bool isExperiment = !step.runs.empty();
    const bool running = record.at.empty();
    if (views.empty()) {
        m_top->setCurrentWidget(m_nothingYet);
    } else if (!running && step.kind == LessonStep::Kind::Experiment &&
               !views.back().spikes.empty()) {
        m_spikes->setConcealed(!step.suspects.empty() && record.wasRight != true);
        m_spikes->showRun(std::make_shared<Run>(views.back()));
        m_top->setCurrentWidget(m_spikes);
    } else if (!running || !views.back().plan.traits().sendsFrames) {
        m_top->setCurrentWidget(m_histogram);
        plotTogether(*m_histogram, views);
    }
    showTable(record.table.empty() && isExperiment ? experimentTable(step, {}) : record.table);
    m_where->setText(
        record.where.empty()
            ? ""
            : qs((isExperiment ? "Measured on " : "Checked on ") + record.where + '.' +
                 (isExperiment && views.empty() ? " Its runs are no longer stored." : "")));
    m_where->setVisible(!record.where.empty());
    m_warnings->showWarnings(record.warnings);
}

} // namespace latlab::app
