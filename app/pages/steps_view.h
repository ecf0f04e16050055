// The steps of connecting, each ticked off as it passes.
#pragma once

#include "core/lab/connection.h"

#include <QLabel>
#include <QProgressBar>

namespace latlab::app {

class StepsView : public QWidget {
public:
    StepsView();
    void showConnection(const Connection& connection);

private:
    QLabel* m_prelude;
    QProgressBar* m_bar;
    std::array<QLabel*, stepNames.size()> m_labels{};
};

} // namespace latlab::app
