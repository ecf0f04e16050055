// Shows one stage of the guide: its baseline, a step or its result.
#pragma once

#include "app/widgets/banner.h"
#include "app/widgets/parts.h"
#include "core/experiment/guide.h"

namespace latlab::app {

class GridContent;
class HistogramGrid;

class StageView : public QWidget {
public:
    StageView();

    /// The stage is Baseline, a step's or Confirm. `live` is the unfinished trial, or null.
    void showStage(const Experiment& guide, Trial::Stage stage, const Trial* live);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showStep(const Experiment& guide, GuideStep step, const Trial* live);
    void showRuns(const Experiment& guide, Trial::Stage stage, const Trial* live);
    void showPlots(const GridContent& content, bool hasSamples);

    QLabel* m_sentence = named(makeParagraph({}), "guideConclusion");
    Banner* m_warnings = new Banner("guideWarnings");
    HistogramGrid* m_grid;
    QFrame* m_plots;
    QScrollArea* m_details = named(new QScrollArea, "guideDetails");
    QPushButton* m_fold = makeFold("Details", "showGuideDetails", m_details);
    QFrame* m_stepCard = makeCard();
    QLabel* m_what = makeParagraph({});
    QLabel* m_found = makeParagraph({});
    QLabel* m_change = makeParagraph({});
    CodeBlock* m_code = new CodeBlock;
    QFrame* m_summaryCard = makeCard();
    TextTableView* m_table = new TextTableView("guideSteps", 2);
    QLabel* m_remarks = makeParagraph({}, "muted");
    std::optional<bool> m_wantsDetails; ///< Until the user chooses, they show where there is room.
};

} // namespace latlab::app
