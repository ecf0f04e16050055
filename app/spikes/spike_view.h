// One of a run's spikes at a time: its sentence, its lanes, its parts and its stack.
#pragma once

#include "app/window/widgets.h"
#include "core/lab/run.h"
#include "core/spikes/explanation.h"

namespace latlab::app {

class LaneDiagram;
class TextTableView;

class SpikeView : public QWidget {
    Q_OBJECT

public:
    SpikeView();

    /// It shows the worst spike until another is chosen, and that one for as long as it is kept.
    void showRun(std::shared_ptr<const Run> run);
    /// By its position among the run's spikes.
    void choose(std::size_t position);
    [[nodiscard]] std::size_t position() const { return m_position; }

    /// The ranking of the causes, which it keeps up to date. The caller gives it a place.
    [[nodiscard]] TextTableView* makeCausesTable();
    /// Says whether a target's checklist can be opened. Without this, there is no link to it.
    void linkToChecklists(std::function<bool(const std::string& target)> canOpen) {
        m_canOpen = std::move(canOpen);
    }
    /// For a learner: only the lanes and the stack, without what the lab makes of them.
    void setConcealed(bool concealed);

signals:
    void chosen();
    void checkRequested(const std::string& target, const std::string& id);

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    using SpikeKey = std::pair<std::size_t, std::int64_t>;

    QLayout* buildHead();
    QWidget* buildSide();
    void showSpike();
    void showParts(const Explanation& explanation);
    void showCauses();

    std::shared_ptr<const Run> m_run;
    std::vector<SpikeKey> m_keys; ///< Of the spikes that the explanations belong to.
    std::vector<Explanation> m_explanations;
    std::vector<RankedCause> m_ranking;
    std::optional<SpikeKey> m_chosen;
    std::size_t m_position = 0;
    std::function<bool(const std::string&)> m_canOpen;
    bool m_concealed = false;

    QLabel* m_sentence = makeHeading({}, 1.2);
    QLabel* m_remark = makeParagraph({}, "muted");
    QLabel* m_count = makeLabel({}, "muted");
    QPushButton* m_worse = makeButton("‹", "worseSpike");
    QPushButton* m_milder = makeButton("›", "milderSpike");
    QPushButton* m_check = makeButton({}, "spikeCheck", "link");
    QLabel* m_partsTitle = makeLabel("Its parts", "section");
    QLabel* m_stackTitle = makeParagraph({}, "section");
    QLabel* m_stack = makeParagraph({}, "muted");
    QGridLayout* m_parts = nullptr;
    QWidget* m_body = new QWidget;
    LaneDiagram* m_lanes;
    TextTableView* m_causes = nullptr;
};

} // namespace latlab::app
