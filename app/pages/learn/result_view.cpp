#include "app/pages/learn/result_view.h"

#include "app/pages/learn/picture.h"
#include "app/plots/histogram_plot.h"
#include "app/views/pendulum_player.h"
#include "app/views/spike_view.h"
#include "app/widgets/parts.h"
#include "core/analysis/comparison.h"

namespace latlab::app {

void plotTogether(HistogramPlot& plot, std::span<const Run> views) {
    const auto overlay = std::make_shared<Run>(overlayOf(views));
    plot.setPlotStyle({.compared = true, .normalised = true});
    plot.setLogarithmic(overlay->series.front().info.quantity != "period_error");
    plot.showRun(overlay, {views.size()});
}

ResultView::ResultView()
    : m_top(new QStackedWidget), m_picture(new Picture), m_histogram(new HistogramPlot),
      m_player(new PendulumPlayer), m_spikes(new SpikeView),
      m_table(new TextTableView("lessonFigures", 0)) {
    setProperty("role", "card");
    for (QWidget* view :
         std::initializer_list<QWidget*>{m_picture, m_histogram, m_player, m_spikes}) {
        m_top->addWidget(view);
    }
    m_top->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_table->setFocusPolicy(Qt::NoFocus);
    makeColumn(this, 14, 6, {{m_top, 1}, m_table, m_warnings, m_where});
}

void ResultView::showPicture(const std::string& bytes) {
    m_picture->showPicture(bytes);
}

void ResultView::follow(RunController& controller, const StepRunner& runner) {
    const std::size_t position = runner.views().size();
    m_player->follow(controller,
                     qs(letterOf(position) + " · " + runner.step().runs.at(position).name),
                     position);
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
    const bool isExperiment = step.kind == LessonStep::Kind::Experiment;
    const bool running = record.at.empty();
    if (views.empty()) {
        m_top->setCurrentWidget(m_picture);
    } else if (!running && !views.back().spikes.empty()) {
        m_spikes->setConcealed(!step.suspects.empty() && record.wasRight != true);
        m_spikes->showRun(std::make_shared<Run>(views.back()));
        m_top->setCurrentWidget(m_spikes);
    } else if (!running || !views.back().plan.traits().sendsFrames) {
        m_top->setCurrentWidget(m_histogram);
        plotTogether(*m_histogram, views);
    }
    showTable(record.table);
    m_where->setText(
        record.where.empty()
            ? ""
            : qs((isExperiment ? "Measured on " : "Checked on ") + record.where + '.' +
                 (isExperiment && views.empty() ? " Its runs are no longer stored." : "")));
    m_where->setVisible(!record.where.empty());
    m_warnings->showWarnings(record.warnings);
}

} // namespace latlab::app
