// Shows one spike of a run: its summary, its trace, its parts and its stack.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/run.h"
#include "core/spikes/explanation.h"

namespace latlab::app {

class LaneDiagram;
class TextTableView;

class SpikeView : public QWidget {
    Q_OBJECT

public:
    SpikeView();

    /// Shows the worst spike, or the chosen spike for as long as the run keeps it.
    void showRun(std::shared_ptr<const Run> run);
    /// `position` is an index into the run's spikes.
    void choose(std::size_t position);
    [[nodiscard]] std::size_t position() const { return m_position; }

    /// A table that ranks the causes. This view updates it; the caller adds it to a layout.
    [[nodiscard]] TextTableView* makeCausesTable();
    /// `canOpen` says whether a target's checklist can be opened. Without it, no link is shown.
    void linkToChecklists(std::function<bool(const std::string& target)> canOpen) {
        m_canOpen = std::move(canOpen);
    }
    /// For a learner: shows only the trace and the stack, without the explanation.
    void setConcealed(bool concealed);
    /// Where room is short, the remark and the parts are folded away behind a button.
    void setCramped(bool cramped);
    [[nodiscard]] bool showsParts() const { return m_unfold->isHidden() || m_unfold->isChecked(); }

signals:
    /// Another spike is shown, or the parts were folded or unfolded.
    void changed();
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

    QLabel* m_sentence = named(makeHeading({}, 1.2), "spikeSentence");
    QLabel* m_remark = named(makeParagraph({}, "muted"), "spikeRemark");
    QLabel* m_count = named(makeLabel({}, "muted"), "spikeCount");
    QPushButton* m_worse = makeButton("‹", "worseSpike");
    QPushButton* m_milder = makeButton("›", "milderSpike");
    QPushButton* m_check = makeButton({}, "spikeCheck", "action");
    QPushButton* m_unfold = makeButton("Parts", "unfoldParts");
    QLabel* m_partsTitle = makeLabel("Its parts", "section");
    QLabel* m_stackTitle = makeParagraph({}, "section");
    QLabel* m_stack = named(makeParagraph({}, "muted"), "spikeStack");
    QGridLayout* m_parts = nullptr;
    QWidget* m_body = new QWidget;
    QWidget* m_side = nullptr;
    LaneDiagram* m_lanes;
    TextTableView* m_causes = nullptr;
};

} // namespace latlab::app
