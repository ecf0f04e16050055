// Offers the detached runs that nobody is following, above whichever page is shown.
#pragma once

#include "app/window/widgets.h"
#include "core/lab/fleet.h"

namespace latlab::app {

class WaitingBar : public QFrame {
public:
    /// `picked` hears of the targets whose runs have been picked up.
    WaitingBar(Fleet& fleet, std::function<void(const std::vector<std::string>&)> picked);

private:
    void refresh();
    void dismiss();

    Fleet& m_fleet;
    std::int64_t m_dismissedUpTo = 0; ///< A run's id.
    QLabel* m_text = makeParagraph({});
    QPushButton* m_pickUp = makeButton({}, "pickUp", "action");
};

} // namespace latlab::app
