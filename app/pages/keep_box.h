// "Keep running if I disconnect". It ticks itself for a long run, until the user has chosen.
#pragma once

#include "core/lab/run_request.h"

#include <QCheckBox>

namespace latlab::app {

class KeepBox : public QCheckBox {
public:
    explicit KeepBox(const char* name);

    /// For what would be started, on a target such as this.
    void follow(const RunRequest& request, const Target& target);

private:
    std::optional<bool> m_chosen;
};

} // namespace latlab::app
