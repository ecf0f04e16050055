// The right half of a lesson: the picture, the code or the program, and the step's runs together.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/tutor.h"

class QScrollArea;
class QStackedWidget;
class QTabBar;

namespace latlab::app {

class HistogramPlot;
class Picture;
class SpikeView;
class TextTableView;
class PendulumPlayer;
class ProgramView;

/// Plots one curve for each run, as fractions of its samples.
void plotTogether(HistogramPlot& plot, std::span<const Run> views);

class ResultView : public QFrame {
public:
    enum class Tab { Picture, Program, Code, Result, Solution };

    explicit ResultView(DatabaseThread& database);

    /// It hides itself if the step has nothing to show.
    void showStep(const Lesson& lesson, std::size_t position, const Connection& target);
    void showTab(Tab tab);
    [[nodiscard]] ProgramView& program() const { return *m_program; }
    /// Shows a pendulum run in the pendulum player while the run lasts.
    void follow(RunController& controller, const StepRunner& runner);
    void showProgress(const StepRunner& runner);
    /// The views may be missing, if the runs were deleted.
    void showRecord(const LessonStep& step, const StepRecord& record, std::span<const Run> views);

private:
    void showTable(const TextTable& table);

    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    ProgramView* m_program;
    QScrollArea* m_code;
    QScrollArea* m_solution;
    QStackedWidget* m_top;
    Picture* m_picture;
    HistogramPlot* m_histogram;
    PendulumPlayer* m_player;
    SpikeView* m_spikes;
    TextTableView* m_table;
    QWidget* m_nothingYet = new QWidget;
    QLabel* m_where = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("lessonWarnings");
};

} // namespace latlab::app
