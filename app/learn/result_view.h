// The right half of a lesson: the picture, and then the step's runs together.
#pragma once

#include "app/window/banner.h"
#include "core/learn/tutor.h"

class QStackedWidget;

namespace latlab::app {

class HistogramPlot;
class Picture;
class SpikeView;
class TextTableView;
class Theatre;

/// One curve for each run, as shares of its samples.
void plotTogether(HistogramPlot& plot, std::span<const Run> views);

class ResultView : public QFrame {
public:
    ResultView();

    void showPicture(const std::string& bytes);
    /// A pendulum run is played on a stage for as long as it lasts.
    void follow(RunController& controller, const StepTrial& trial);
    void showProgress(const StepTrial& trial);
    /// The views may be missing, if the runs were deleted.
    void showRecord(const LessonStep& step, const StepRecord& record, std::span<const Run> views);

private:
    void showTable(const TextTable& table);

    QStackedWidget* m_top;
    Picture* m_picture;
    HistogramPlot* m_histogram;
    Theatre* m_theatre;
    SpikeView* m_spikes;
    TextTableView* m_table;
    QLabel* m_where = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("lessonWarnings");
};

} // namespace latlab::app
