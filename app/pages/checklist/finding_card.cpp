#include "app/pages/checklist/finding_card.h"

#include "core/model/change_text.h"
#include "core/model/check_texts.h"

namespace latlab::app {

FindingCard::FindingCard(const std::string& id, const ChecklistActions& actions) : m_id(id) {
    const CheckText texts = textOfCheck(id);
    setObjectName(qs("card." + id));
    setProperty("role", "card");
    QLabel* title = makeHeading(qs(texts.title), 1.1);
    title->setWordWrap(true);
    title->setToolTip(tip("On the command line, this check is called " + id + "."));
    auto* head = makeRow(nullptr, 0, 10, {{m_chip, 0, Qt::AlignTop}, {title, 1}});
    auto* left =
        makeColumn(nullptr, 0, 6, {head, makeParagraph(qs(texts.why), "muted"), Stretch{}});

    m_risk->setText(texts.risk.empty() ? "" : "Risk: " + qs(texts.risk));
    m_acceptRisk->setObjectName(qs("acceptRisk." + id));
    m_acceptRisk->setToolTip(tip("The lab makes this change only when you tick it here."));
    for (QPushButton* button : {m_apply, m_confirm, m_keep, m_undo}) {
        button->setObjectName(button->objectName() + '.' + qs(id));
    }
    makeRow(m_buttons, 0, 6,
            {m_acceptRisk, m_apply, m_confirm, m_keep, m_undo, Gap{6}, {m_tuning, 1}});
    m_apply->setToolTip(tip("Applies these changes temporarily, until you disconnect."));
    m_confirm->setToolTip(tip("Starts a run of one minute with your requirement, to see whether "
                              "the deadline is met now."));
    m_keep->setToolTip(tip("Keeps the changes applied after you disconnect, until a reboot."));
    m_undo->setToolTip(tip("Restores the previous values."));
    auto* right =
        makeColumn(nullptr, 0, 6,
                   {m_found, m_sources, m_fix, m_commands, m_boot, m_risk, m_buttons, Stretch{}});
    m_sources->setFont(scaledFont(font(), 0.9));

    makeRow(this, 14, 24, {{left, 3}, {right, 5}});
    connect(m_apply, &QPushButton::clicked, this,
            [this, &actions] { (m_needsReview ? actions.review : actions.apply)(m_changes); });
    connect(m_confirm, &QPushButton::clicked, this, [&actions] { actions.confirm(); });
    connect(m_acceptRisk, &QCheckBox::toggled, this, &FindingCard::followAcceptance);
    connect(m_keep, &QPushButton::clicked, this, [this, &actions] { actions.keep(m_id); });
    connect(m_undo, &QPushButton::clicked, this, [this, &actions] { actions.undo(m_id); });
}

void FindingCard::showState(const ChecklistState& state) {
    const auto& findings = state.report->findings;
    const auto finding = std::ranges::find(findings, m_id, &Finding::id);
    setVisible(finding != findings.end());
    if (finding == findings.end()) {
        return;
    }
    showStatus(m_chip, finding->status);
    m_found->setText(qs(finding->found));
    // Lets a long path wrap at its slashes.
    m_sources->setText("From " + qs(join(finding->sources, ", ")).replace('/', "/\u200b"));
    m_fix->setText("Fix: " + qs(finding->fix));
    m_fix->setVisible(!finding->fix.empty());
    m_commands->showLines(finding->commands);
    m_boot->setText("At boot: " + qs(join(finding->bootParameters, " ")));
    m_boot->setVisible(!finding->bootParameters.empty());
    showButtons(state, *finding);
}

void FindingCard::showButtons(const ChecklistState& state, const Finding& finding) {
    const auto tuning = state.report->tuningFor({m_id});
    const bool isTemporary = std::ranges::any_of(tuning, &ChangeRecord::isTemporary);
    m_changes = state.report->changesFor({m_id});
    m_needsReview = finding.commands.size() > CodeBlock::maxShown;
    m_apply->setText(m_needsReview ? "Review " + qs(counted(m_changes.size(), "change")) + "…"
                                   : "Apply");
    m_apply->setVisible(!m_changes.empty());
    m_confirm->setVisible(!tuning.empty());
    m_keep->setVisible(isTemporary);
    m_undo->setVisible(!tuning.empty());
    m_tuning->setText(
        tuning.empty() ? "" : (isTemporary ? "Temporary: " : "Kept: ") + qs(outcomeCounts(tuning)));
    m_buttons->setVisible(!m_changes.empty() || !tuning.empty());
    m_buttons->setEnabled(!state.locked);
    const bool hasRisk = !m_risk->text().isEmpty();
    m_risk->setVisible(hasRisk && (!m_changes.empty() || !tuning.empty()));
    m_acceptRisk->setVisible(hasRisk && !m_changes.empty());
    if (std::exchange(m_report, state.report) != state.report) { // it may be for another target
        m_acceptRisk->setChecked(false);
    }
    followAcceptance();
}

void FindingCard::followAcceptance() {
    m_apply->setEnabled(m_acceptRisk->isHidden() || m_acceptRisk->isChecked());
}

} // namespace latlab::app
