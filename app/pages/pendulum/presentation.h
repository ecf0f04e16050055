// What a page needs in a talk: the keys of a clicker, and type that grows with the screen.
#pragma once

#include <QWidget>
#include <functional>

class QShortcut;

namespace latlab::app {

class Presentation {
public:
    struct Actions {
        std::function<void(int direction)> advance;
        std::function<void()> startOrStop;
        std::function<void()> replay;
        std::function<void()> escape;
    };

    Presentation(QWidget& page, const Actions& actions);

    [[nodiscard]] bool isOn() const { return m_isOn; }
    void setOn(bool isOn);
    /// Call it when the page's size has changed.
    void fitType();

private:
    QWidget& m_page;
    bool m_isOn = false;
    std::vector<QShortcut*> m_keys; ///< Those that the focused widget gets outside a talk.
};

} // namespace latlab::app
