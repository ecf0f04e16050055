// Offers the detached runs that nobody is following, above whichever page is shown.
#pragma once

#include "app/widgets/widgets.h"
#include "core/session/fleet.h"

namespace latlab::app {

class WaitingBar : public QFrame {
public:
    /// `picked` is called with the targets whose runs have been attached again.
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
