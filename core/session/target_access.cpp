#include "core/session/target_access.h"

#include "agent/common/util/failure.h"
#include "core/model/target.h"

#include <QPointer>

namespace latlab {

TargetAccess::Claim TargetAccess::claim(std::vector<std::string> targets, Use use,
                                        std::function<void()> stop) {
    for (const std::string& target : targets) {
        if (isInUse(target)) {
            throw usageFailure("busy", displayName(target) + " is measuring already.",
                               "Stop that run first.");
        }
    }
    if (use == Use::Foreground && hasForegroundJob()) {
        throw usageFailure("busy", "Another run is in progress.", "Stop it first.");
    }
    const auto job = m_jobs.insert(m_jobs.end(), {std::move(targets), use, std::move(stop)});
    emit changed();
    return {&*job, [access = QPointer(this), job](void* /*job*/) {
                if (access) {
                    access->m_jobs.erase(job);
                    // Queued, since the claim's owner may be a listener that is being destroyed.
                    QMetaObject::invokeMethod(access, &TargetAccess::released,
                                              Qt::QueuedConnection);
                }
            }};
}

bool TargetAccess::isInUse(const std::string& target) const {
    return std::ranges::any_of(
        m_jobs, [&](const Job& job) { return std::ranges::count(job.targets, target) > 0; });
}

bool TargetAccess::hasForegroundJob() const {
    return std::ranges::count(m_jobs, Use::Foreground, &Job::use) > 0;
}

void TargetAccess::stopAll() {
    for (const Job& job : std::list(m_jobs)) { // stopping may end a claim at once
        job.stop();
    }
}

} // namespace latlab
