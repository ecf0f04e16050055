// The right half of a lesson: the picture, and then the step's runs together.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/tutor.h"

class QStackedWidget;

namespace latlab::app {

class HistogramPlot;
class Picture;
class SpikeView;
class TextTableView;
class PendulumPlayer;

/// Plots one curve for each run, as fractions of its samples.
void plotTogether(HistogramPlot& plot, std::span<const Run> views);

class ResultView : public QFrame {
public:
    ResultView();

    void showPicture(const std::string& bytes);
    /// Shows a pendulum run in the pendulum player while the run lasts.
    void follow(RunController& controller, const StepRunner& runner);
    void showProgress(const StepRunner& runner);
    /// The views may be missing, if the runs were deleted.
    void showRecord(const LessonStep& step, const StepRecord& record, std::span<const Run> views);

private:
    void showTable(const TextTable& table);

    QStackedWidget* m_top;
    Picture* m_picture;
    HistogramPlot* m_histogram;
    PendulumPlayer* m_player;
    SpikeView* m_spikes;
    TextTableView* m_table;
    QLabel* m_where = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("lessonWarnings");
};

} // namespace latlab::app
