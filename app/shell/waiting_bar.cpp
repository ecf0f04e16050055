#include "app/shell/waiting_bar.h"

#include "core/checks/evidence.h"
#include "core/text/run_text.h"

namespace latlab::app {
namespace {

std::vector<std::string> waitingTargets(const Fleet& fleet) {
    std::vector<std::string> targets;
    for (const Run& run : fleet.waiting()) {
        if (std::ranges::count(targets, run.target) == 0) {
            targets.push_back(run.target);
        }
    }
    return targets;
}

} // namespace

WaitingBar::WaitingBar(Fleet& fleet, std::function<void(const std::vector<std::string>&)> picked)
    : m_fleet(fleet) {
    setObjectName("waitingRuns");
    setProperty("role", "notice");
    QPushButton* later = makeButton("Later", "pickUpLater", "link");
    later->setToolTip(tip("You can attach to these runs on the Dashboard page at any time."));
    makeRow(this, {14, 6, 14, 6}, 8, {{m_text, 1}, m_pickUp, later});
    hide();
    connect(&fleet, &Fleet::changed, this, &WaitingBar::refresh);
    connect(later, &QPushButton::clicked, this, &WaitingBar::dismiss);
    connect(m_pickUp, &QPushButton::clicked, this, [this, picked = std::move(picked)] {
        const std::vector<std::string> targets = waitingTargets(m_fleet);
        dismiss();
        for (const std::string& target : targets) {
            m_fleet.pickUp(target);
        }
        picked(targets);
    });
}

void WaitingBar::dismiss() {
    m_dismissedUpTo = m_fleet.waiting().empty() ? m_dismissedUpTo : m_fleet.waiting().back().id;
    hide();
}

void WaitingBar::refresh() {
    const std::vector<Run>& runs = m_fleet.waiting();
    setVisible(!runs.empty() && runs.back().id > m_dismissedUpTo);
    if (runs.empty()) {
        return;
    }
    std::vector<std::string> names = waitingTargets(m_fleet);
    std::ranges::transform(names, names.begin(), displayName);
    const Run& first = runs.front();
    m_text->setText(qs(runs.size() == 1
                           ? "Run " + std::to_string(first.id) + ", " + first.name +
                                 ", was left running on " + names.front() + " (started " +
                                 localTime(first.startedAt) + ")."
                           : std::to_string(runs.size()) + " runs were left running on " +
                                 listText(names, 4) + "."));
    m_pickUp->setText(runs.size() == 1 ? "Attach" : "Attach to all");
}

} // namespace latlab::app
