#include "app/pages/connection/connection_page.h"

#include "app/pages/connection/practice_form.h"
#include "app/pages/connection/target_form.h"
#include "app/widgets/fact_list.h"
#include "app/widgets/questions.h"
#include "app/widgets/steps_view.h"
#include "core/model/target_facts.h"

#include <QScrollArea>

namespace latlab::app {

ConnectionPage::ConnectionPage(TargetList& targets)
    : m_targets(targets), m_form(new TargetForm), m_practiceForm(new PracticeForm),
      m_boardFile(new BoardFileCard), m_steps(new StepsView), m_facts(new FactList) {
    m_stateCard = buildStateCard();
    m_heading->setMinimumWidth(40);
    auto* column = new QWidget;
    column->setMaximumWidth(fontMetrics().averageCharWidth() * 110);
    makeColumn(column, 14, 10,
               {makeRow(nullptr, 0, 8, {{m_heading, 1}, m_measure, m_guide}), m_hint,
                buildFormCard(), m_stateCard, m_boardFile, Stretch{}});
    auto* body = named(new QFrame, "page");
    makeRow(body, 0, 0, {{column, 100}, Stretch{1}});
    auto* scroll = new QScrollArea;
    scroll->setWidget(body);
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    makeLayout<QVBoxLayout>(this, 0, 0)->addWidget(scroll);

    connect(&targets, &TargetList::changed, this, &ConnectionPage::refresh);
    connect(&targets, &TargetList::busyChanged, this, &ConnectionPage::refresh);
    connect(m_form, &TargetForm::submitted, this, &ConnectionPage::submit);
    connect(m_connect, &QPushButton::clicked, this, &ConnectionPage::submit);
    connect(m_remove, &QPushButton::clicked, this, &ConnectionPage::remove);
    connect(m_guide, &QPushButton::clicked, this, &ConnectionPage::guideRequested);
    connect(m_measure, &QPushButton::clicked, this, &ConnectionPage::measureRequested);
    connect(m_disconnect, &QPushButton::clicked, this,
            [this] { m_adding ? stopAdding() : m_targets.current()->close(); });
    refresh();
}

QWidget* ConnectionPage::buildFormCard() {
    auto* buttons = makeRow(nullptr, 0, 8, {m_connect, m_disconnect, Stretch{}, m_remove});
    return makeCard(16, 10, {m_form, m_practiceForm, m_formFailure, buttons});
}

QWidget* ConnectionPage::buildStateCard() {
    auto* top = makeRow(nullptr, 0, 8, {m_steps, Stretch{}});
    return makeCard(16, 12, {top, m_linkFailure, m_facts});
}

void ConnectionPage::startAdding(bool practice) {
    m_adding = true;
    m_practice = practice;
    m_practiceForm->fill({});
    m_form->fill({.name = {}});
    m_formFailure->hide();
    refresh();
    practice ? m_practiceForm->setFocus() : m_form->setFocus();
}

void ConnectionPage::stopAdding() {
    if (m_adding) {
        m_shown = nullptr;
        refresh();
    }
}

void ConnectionPage::setTemporaryChanges(int temporaryChanges) {
    m_temporaryChanges = temporaryChanges;
    refresh();
}

void ConnectionPage::submit() {
    m_formFailure->hide();
    try {
        const Target target = m_practice ? m_practiceForm->target() : m_form->target();
        const auto& all = m_targets.all();
        const auto same = std::ranges::find(all, target, &Connection::target);
        // A practice board cannot be named, so a second one would look the same. Reuse the first.
        if (m_practice && same != all.end()) {
            m_shown = nullptr;
            m_targets.choose(static_cast<std::size_t>(same - all.begin()));
            return m_targets.current()->open();
        }
        m_targets.saveAndConnect(target, m_adding, m_formFailure->onFailure());
    } catch (const Failure& failure) {
        m_formFailure->showFailure(failure);
    }
}

void ConnectionPage::remove() {
    const std::string name = m_targets.current()->target().name;
    confirmDeletion(this, qs("This deletes the settings of \"" + name + "\". Its runs are kept."),
                    [this] { m_targets.removeCurrent(m_formFailure->onFailure()); });
}

void ConnectionPage::refreshTexts() {
    const Connection& connection = *m_targets.current();
    const Target& target = connection.target();
    m_heading->setText(!m_adding    ? qs(displayName(target.name))
                       : m_practice ? "Add a practice board"
                                    : "Add a board");
    m_hint->setText(m_targets.isCurrentBusy()
                        ? "A run is in progress. Stop it to change the connection."
                    : m_practice ? "A real Debian kernel under QEMU, which only this computer can "
                                   "reach. Tune it and break it freely: "
                                   "each start is a fresh boot. Its runs are marked as emulated."
                    : m_adding || !target.isLocal() ? "A board needs only a shell: over SSH, on a "
                                                      "serial console or behind a command. The lab "
                                                      "uploads its own agent."
                                                    : "The agent runs here as a child process.");
    m_connect->setText(m_practice ? "Switch on" : "Save and connect");
    m_disconnect->setText(connection.state() != Connection::State::Ready || m_adding ? "Cancel"
                          : m_practice                                               ? "Switch off"
                          : m_temporaryChanges > 0
                              ? QString("Disconnect and undo changes (%1)").arg(m_temporaryChanges)
                              : "Disconnect");
}

void ConnectionPage::refresh() {
    Connection& connection = *m_targets.current();
    const Target& target = connection.target();
    if (m_shown != &connection) {
        m_shown = &connection;
        m_adding = false;
        m_form->fill(target);
        const auto spec = knownPracticeAt(target.address);
        m_practice = spec.has_value();
        m_practiceForm->fill(spec.value_or(PracticeSpec()));
        m_formFailure->hide();
    }
    const bool ready = connection.state() == Connection::State::Ready;
    const bool open = ready || connection.state() == Connection::State::Connecting;
    const bool board = m_adding || !target.isLocal();
    refreshTexts();
    m_form->setVisible(!m_practice);
    m_practiceForm->setVisible(m_practice);
    m_boardFile->setVisible(m_practice);
    if (m_practice) {
        m_boardFile->refresh();
    }
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_form, m_connect, m_disconnect, m_remove}) {
        part->setEnabled(!m_targets.isCurrentBusy());
    }
    const bool switchedOn = m_practice && open && !m_adding; // its kernel can no longer change
    m_practiceForm->setEnabled(!m_targets.isCurrentBusy() && !switchedOn);
    m_connect->setVisible(!switchedOn);
    m_disconnect->setVisible(open || m_adding);
    m_remove->setVisible(board && !m_adding);
    m_stateCard->setVisible(!m_adding);
    m_steps->showConnection(connection);
    m_linkFailure->showFailure(connection.failure());
    m_measure->setVisible(ready && !m_adding);
    m_guide->setVisible(ready && !m_adding);
    setRole(m_connect, ready && !m_adding ? "" : "primary");
    m_facts->setVisible(ready);
    m_facts->showLines(describeTarget(connection.facts()));
}

} // namespace latlab::app
