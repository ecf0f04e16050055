// "Keep running if I disconnect". It is ticked for a long run, unless the user has set it.
#pragma once

#include "core/model/run_request.h"

#include <QCheckBox>

namespace latlab::app {

class KeepBox : public QCheckBox {
public:
    explicit KeepBox(const char* name);

    /// Updates the box for the run that would be started on this target.
    void follow(const RunRequest& request, const Target& target);

private:
    std::optional<bool> m_chosen;
};

} // namespace latlab::app
