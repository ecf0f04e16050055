// What the checklist's views can ask of their page.
#pragma once

#include "core/checks/report.h"

#include <functional>

namespace latlab::app {

/// An empty id stands for all checks.
struct ChecklistActions {
    std::function<void(const std::vector<Change>&)> apply;
    /// Lists changes that are too many for a card, with a button that applies them.
    std::function<void(const std::vector<Change>&)> review;
    std::function<void(const std::string& id)> undo;
    std::function<void(const std::string& id)> keep;
    /// Starts a run with the requirement.
    std::function<void()> confirm;
    std::function<void(const std::string& id)> goTo;
    std::function<void(const CpuList&)> chooseCpus;
    std::function<void(const std::vector<std::string>&)> nameDevices;
};

/// Every view draws itself from this.
struct ChecklistState {
    std::shared_ptr<const Report> report;
    bool locked = false; ///< A run is going on, so nothing may change.
};

} // namespace latlab::app
