#include "app/pages/checklist/overview.h"

#include "core/model/check_texts.h"

namespace latlab::app {
namespace {

QLayout* makeCardHead(const QString& title, BoxItems buttons) {
    auto* head = makeRow(nullptr, 0, 6, {{makeHeading(title, 1.1), 1}});
    addItems(head, buttons);
    return head;
}

} // namespace

Overview::Overview(const ChecklistActions& actions)
    : m_actions(actions), m_map(new CpuMap(actions)) {
    QFrame* mapCard = makeCard(
        14, 8,
        {makeCardHead("Which CPUs are for real-time work?", {measure}), m_map, m_suggestion});
    QLayout* stepsHead = makeCardHead("What to do next", {guide, m_review});
    QFrame* stepsCard = named(makeCard(14, 8, {stepsHead, m_steps}), "nextSteps");
    makeColumn(m_bootCard, 14, 8,
               {makeCardHead("The kernel's command line", {}), m_bootText, m_bootLine});
    makeScrollingColumn(this,
                        {{repeat, 0, Qt::AlignLeft}, mapCard, stepsCard, m_bootCard, Stretch{}});
    m_review->setToolTip(tip("Lists the changes that the lab can make now, before making any. A "
                             "fix that has a risk is not among them: tick it in its step."));
    measure->setToolTip(tip("Puts these CPUs and this priority into the Measure page."));
    connect(m_review, &QPushButton::clicked, this, [this] { m_actions.review(m_changes); });
}

void Overview::showNextSteps(const Report& report) {
    if (m_stepRows != nullptr) {
        m_stepRows->hide();
        m_stepRows->deleteLater();
    }
    m_stepRows = new QWidget;
    auto* grid = makeLayout<QGridLayout>(m_stepRows, 0, 5);
    grid->setHorizontalSpacing(10);
    grid->setColumnStretch(2, 1);
    const bool isMistuned = !report.tunedForOtherCpus().empty();
    int row = 0;
    for (const Finding* finding : report.nextSteps()) {
        QLabel* chip = makeChip();
        showStatus(chip, finding->status);
        QPushButton* link =
            makeButton(qs(textOfCheck(finding->id).title), ("next." + finding->id).c_str(), "link");
        connect(link, &QPushButton::clicked, this,
                [this, id = finding->id] { m_actions.goTo(id); });
        const CheckText texts = textOfCheck(finding->id);
        const char* how = !finding->changes.empty()
                              ? (texts.risk.empty() ? "one click" : "has a risk")
                          : isMistuned && texts.forCpus      ? "undo first"
                          : !finding->bootParameters.empty() ? "at boot"
                                                             : "by hand";
        grid->addWidget(chip, row, 0);
        grid->addWidget(link, row, 1);
        grid->addWidget(makeParagraph(qs(printable(finding->found, 200))), row, 2);
        grid->addWidget(makeLabel(how, "muted"), row++, 3);
    }
    if (row == 0) {
        grid->addWidget(makeParagraph(qs(report.summary())), 0, 0, 1, 4);
    }
    m_steps->addWidget(m_stepRows);
    m_stepRows->show();
}

void Overview::showState(const ChecklistState& state, const CpuRoles& roles) {
    const Report& report = *state.report;
    m_map->showState(state, roles);
    m_suggestion->setText(qs(report.suggestionText()));
    showNextSteps(report);
    m_changes = report.changesFor({});
    m_review->setText("Review " + qs(counted(m_changes.size(), "change")) + "…");
    m_review->setVisible(!m_changes.empty());
    measure->setText("Measure " + qs(cpusText(report.intent.cpus)) + " →");
    for (QPushButton* button : {m_review, measure, repeat}) {
        button->setEnabled(!state.locked);
    }
    const auto parameters = report.bootParameters();
    m_bootCard->setVisible(!parameters.empty());
    m_bootText->setText("The lab never edits how a board boots. Add the parameters that you want "
                        "in its boot loader, reboot, and check again: the lab then verifies them.");
    m_bootLine->showLines({join(parameters, " ")});
}

} // namespace latlab::app
