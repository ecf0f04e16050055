#include "app/pages/pendulum/presentation.h"

#include <QShortcut>

namespace latlab::app {

/// Clickers send the page keys or the arrows.
Presentation::Presentation(QWidget& page, const Actions& actions) : m_page(page) {
    const auto next = [advance = actions.advance] { advance(1); };
    const auto previous = [advance = actions.advance] { advance(-1); };
    new QShortcut(Qt::Key_PageDown, &page, next);
    new QShortcut(Qt::Key_PageUp, &page, previous);
    new QShortcut(Qt::Key_Escape, &page, actions.escape);
    m_keys = {new QShortcut(Qt::Key_Right, &page, next),
              new QShortcut(Qt::Key_Down, &page, next),
              new QShortcut(Qt::Key_Left, &page, previous),
              new QShortcut(Qt::Key_Up, &page, previous),
              new QShortcut(Qt::Key_Space, &page, actions.startOrStop),
              new QShortcut(Qt::Key_B, &page, actions.replay), // a clicker's third button
              new QShortcut(Qt::Key_Period, &page, actions.replay)};
    setOn(false);
}

void Presentation::setOn(bool isOn) {
    m_isOn = isOn;
    for (QShortcut* key : m_keys) {
        key->setEnabled(isOn);
    }
    fitType();
}

void Presentation::fitType() {
    const int usual = QFontInfo(m_page.window()->font()).pixelSize();
    const int pixels = std::max(std::min(m_page.height() / 42, m_page.width() / 60), usual + 1);
    const QString sheet =
        m_isOn
            ? QString(
                  "* { font-size: %1px; } #pendulumCaption { font-size: %2px; font-weight: bold; } "
                  "#pendulumHint, QCheckBox { font-size: %3px; } QCheckBox::indicator { width: "
                  "%3px; height: %3px; }")
                  .arg(pixels)
                  .arg(pixels * 3 / 2)
                  .arg(pixels * 6 / 5)
            : QString();
    if (sheet != m_page.styleSheet()) {
        m_page.setStyleSheet(sheet);
    }
}

} // namespace latlab::app
