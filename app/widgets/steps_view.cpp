#include "app/widgets/steps_view.h"

namespace latlab::app {

StepsView::StepsView() {
    constexpr std::array<const char*, stepNames.size()> help{
        "Finds the board and its SSH server, through jump hosts if there are any, or runs its "
        "command.",
        "Checks the board's host key against the known ones.",
        "Tries keys, ssh-agent and a password.",
        "Picks the agent for the board's processor, and uploads it if it differs.",
        "Starts the agent and reads the kernel's facts."};
    setObjectName("steps");
    auto* layout = makeLayout<QHBoxLayout>(this, 0, 16);
    for (std::size_t i = 0; i < m_labels.size(); ++i) {
        m_labels.at(i) = makeLabel({});
        m_labels.at(i)->setToolTip(tip(help.at(i)));
        layout->addWidget(m_labels.at(i));
    }
    m_bar->setFixedWidth(200);
    addItems(layout, {m_bar, m_preparation});
}

void StepsView::showConnection(const Connection& connection) {
    using State = Connection::State;
    using Look = std::pair<const char*, const char*>; // a sign and a role
    const State state = connection.state();
    const Preparation& preparation = connection.preparation();
    const bool early = !preparation.text.empty();
    m_preparation->setText(qs(preparation.text) + "…");
    m_preparation->setVisible(early);
    m_bar->setValue(static_cast<int>(preparation.fraction * 1000));
    m_bar->setVisible(early);
    for (std::size_t i = 0; i < m_labels.size(); ++i) {
        const auto step = static_cast<Step>(i);
        Look look("○ ", "muted");
        if (state == State::Ready || (state != State::Closed && step < connection.step())) {
            look = {"✓ ", "good"};
        } else if (state != State::Closed && step == connection.step()) {
            look = state == State::Failed ? Look("✕ ", "bad") : Look("● ", "");
        }
        m_labels.at(i)->setText(QString(look.first) + stepNames.at(i));
        const bool isOfSsh = step == Step::Identify || step == Step::LogIn;
        m_labels.at(i)->setVisible(
            !early && (isOfSsh ? connection.target().usesSsh() ||
                                     (step == Step::LogIn && connection.target().isConsole())
                               : step == Step::Handshake || !connection.target().isLocal()));
        setRole(m_labels.at(i), look.second);
    }
}

} // namespace latlab::app
