// A page that runs tests. A target takes one run at a time, so the window lets one page measure the
// chosen one.
#pragma once

#include <QFrame>

namespace latlab::app {

class MeasuringPage : public QFrame {
    Q_OBJECT

public:
    [[nodiscard]] virtual bool isMeasuring() const = 0;
    /// Those that it is measuring on beside the chosen one.
    [[nodiscard]] virtual std::vector<std::string> otherTargets() const { return {}; }
    virtual void stop() = 0;
    /// While another page measures, this one leaves the target alone.
    virtual void setLocked(bool locked) = 0;

signals:
    void measuringChanged(bool measuring);
};

} // namespace latlab::app
