// The steps of connecting, each ticked off as it passes.
#pragma once

#include "app/widgets/widgets.h"
#include "core/session/connection.h"

namespace latlab::app {

class StepsView : public QWidget {
public:
    StepsView();
    void showConnection(const Connection& connection);

private:
    QLabel* m_preparation = makeLabel({});
    QProgressBar* m_bar = makeProgressBar(1000);
    std::array<QLabel*, stepNames.size()> m_labels{};
};

} // namespace latlab::app
