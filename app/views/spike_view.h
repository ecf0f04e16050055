// Shows one spike or job of a run: its summary, its schedule, its parts and its stack. For a
// program, it steps through the findings first, each with its worst job.
#pragma once

#include "app/widgets/widgets.h"
#include "core/analysis/program_findings.h"
#include "core/model/run.h"
#include "core/spikes/explanation.h"

namespace latlab::app {

class ScheduleView;
class TextTableView;

class SpikeView : public QWidget {
    Q_OBJECT

public:
    SpikeView();

    /// Shows the worst spike, or the chosen spike for as long as the run keeps it.
    void showRun(std::shared_ptr<const Run> run);
    /// `position` is an index into the run's spikes.
    void choose(std::size_t position);
    [[nodiscard]] std::size_t position() const {
        return m_entries.empty() ? 0 : m_entries[m_entry].spike;
    }
    [[nodiscard]] ScheduleView& schedule() const { return *m_schedule; }

    /// A table that ranks the causes or the findings. This view updates it; the caller adds it to a
    /// layout.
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
    struct Entry {
        std::size_t spike = 0;
        const ProgramFinding* finding = nullptr;
    };

    /// Stays the same while the run grows.
    [[nodiscard]] std::string keyOf(const Entry& entry) const;
    void chooseEntry(std::size_t entry);
    void showTexts(const Spike& spike, const Explanation& explanation);

    QLayout* buildHead();
    QWidget* buildSide();
    void showSpike();
    void showParts(const Explanation& explanation);
    void showCauses();

    std::shared_ptr<const Run> m_run;
    std::vector<SpikeKey> m_keys; ///< Of the spikes that the explanations belong to.
    std::vector<Explanation> m_explanations;
    std::vector<RankedCause> m_ranking;
    std::vector<ProgramFinding> m_findings;
    std::vector<Entry> m_entries;
    std::string m_chosen; ///< The key of the entry that the user chose.
    std::size_t m_entry = 0;
    std::function<bool(const std::string&)> m_canOpen;
    bool m_concealed = false;

    QLabel* m_sentence = named(makeHeading({}, 1.2), "spikeSentence");
    QLabel* m_remark = named(makeParagraph({}, "muted"), "spikeRemark");
    QLabel* m_fix = named(makeParagraph({}), "findingFix");
    QLabel* m_count = named(makeLabel({}, "muted"), "spikeCount");
    QPushButton* m_worse = makeButton("‹", "worseSpike");
    QPushButton* m_milder = makeButton("›", "milderSpike");
    QPushButton* m_check = makeButton({}, "spikeCheck", "action");
    QPushButton* m_unfold = makeButton("Parts", "unfoldParts");
    QLabel* m_partsTitle = makeLabel("Where the time went", "section");
    QLabel* m_stackTitle = makeParagraph({}, "section");
    QLabel* m_stack = named(makeParagraph({}, "muted"), "spikeStack");
    QGridLayout* m_parts = nullptr;
    QWidget* m_body = new QWidget;
    QWidget* m_side = nullptr;
    ScheduleView* m_schedule;
    TextTableView* m_causes = nullptr;
};

} // namespace latlab::app
