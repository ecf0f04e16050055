#include "app/checklist/finding_card.h"

#include "core/checks/check_texts.h"
#include "core/experiment/switches.h"
#include "core/formats/change_text.h"

namespace latlab::app {

FindingCard::FindingCard(const std::string& id, const ChecklistActions& actions) : m_id(id) {
    const CheckText texts = textOfCheck(id);
    setObjectName(qs("card." + id));
    setProperty("role", "card");
    QLabel* title = makeHeading(qs(texts.title), 1.1);
    title->setWordWrap(true);
    title->setToolTip(tip("On the command line, this check is called " + id + "."));
    auto* head = makeLayout<QHBoxLayout>(nullptr, 0, 10);
    head->addWidget(m_chip, 0, Qt::AlignTop);
    head->addWidget(title, 1);
    auto* left = makeLayout<QVBoxLayout>(nullptr, 0, 6);
    left->addLayout(head);
    left->addWidget(makeParagraph(qs(texts.why), "muted"));
    left->addStretch();

    auto* buttons = makeLayout<QHBoxLayout>(m_buttons, 0, 6);
    m_risk->setText(texts.risk.empty() ? "" : "Risk: " + qs(texts.risk));
    m_acceptRisk->setObjectName(qs("acceptRisk." + id));
    m_acceptRisk->setToolTip(tip("The lab makes this change only when you tick it here."));
    buttons->addWidget(m_acceptRisk);
    for (QPushButton* button : {m_apply, m_effect, m_keep, m_undo}) {
        button->setObjectName(button->objectName() + '.' + qs(id));
        buttons->addWidget(button);
    }
    buttons->addSpacing(6);
    buttons->addWidget(m_tuning, 1);
    m_apply->setToolTip(tip("Makes these changes as a trial, which ends when you disconnect."));
    m_effect->setToolTip(tip("Runs short tests under load, in turn without and with the fix."));
    m_keep->setToolTip(tip("Leaves the changes in force after you disconnect, until a reboot."));
    m_undo->setToolTip(tip("Puts back what was there before."));
    auto* right = makeLayout<QVBoxLayout>(nullptr, 0, 6);
    for (QWidget* part : std::initializer_list<QWidget*>{m_found, m_sources, m_fix, m_commands,
                                                         m_boot, m_risk, m_buttons}) {
        right->addWidget(part);
    }
    right->addStretch();
    QFont small = font();
    small.setPointSizeF(QFontInfo(small).pointSizeF() * 0.9);
    m_sources->setFont(small);

    auto* layout = makeLayout<QHBoxLayout>(this, 14, 24);
    layout->addLayout(left, 3);
    layout->addLayout(right, 5);
    connect(m_apply, &QPushButton::clicked, this,
            [this, &actions] { (m_needsReview ? actions.review : actions.apply)(m_changes); });
    connect(m_effect, &QPushButton::clicked, this,
            [this, &actions] { actions.measureEffect(m_id); });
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
    const bool trial = std::ranges::any_of(tuning, [](const ChangeRecord& record) {
        return record.owner != ChangeRecord::Owner::Kept;
    });
    const bool measurable = planEffect(*state.report, m_id).has_value();
    m_changes = state.report->changesFor({m_id});
    m_needsReview = finding.commands.size() > CodeBlock::maxShown;
    m_apply->setText(m_needsReview ? "Review " + qs(counted(m_changes.size(), "change")) + "…"
                                   : "Apply");
    m_apply->setVisible(!m_changes.empty());
    m_effect->setVisible(measurable);
    m_keep->setVisible(trial);
    m_undo->setVisible(!tuning.empty());
    m_tuning->setText(tuning.empty() ? ""
                                     : (trial ? "Trial: " : "Kept: ") + qs(outcomeCounts(tuning)));
    m_buttons->setVisible(!m_changes.empty() || measurable || !tuning.empty());
    m_buttons->setEnabled(!state.locked);
    const bool hasRisk = !m_risk->text().isEmpty();
    m_risk->setVisible(hasRisk && (!m_changes.empty() || !tuning.empty()));
    m_acceptRisk->setVisible(hasRisk && !m_changes.empty());
    if (std::exchange(m_report, state.report) != state.report) { // it may be another target's
        m_acceptRisk->setChecked(false);
    }
    followAcceptance();
}

void FindingCard::followAcceptance() {
    for (QPushButton* button : {m_apply, m_effect}) {
        button->setEnabled(m_acceptRisk->isHidden() || m_acceptRisk->isChecked());
    }
}

} // namespace latlab::app
