// Each run's findings, and the boot parameters that were suggested for a target.
#pragma once

#include "core/model/run.h"
#include "core/store/database.h"

namespace latlab {

class CheckStore : public Store {
public:
    using Store::Store;

    /// Replaces the run's findings, and adds the warnings.
    void saveChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot,
                    const std::vector<Warning>& warnings);
    RunChecks readChecks(std::int64_t id);
    Snapshot loadSnapshot(std::int64_t id);
    /// Call this inside a transaction.
    void writeChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot);

    std::optional<BootAdvice> bootAdvice(const std::string& target);
    void saveBootAdvice(const std::string& target, const BootAdvice& advice);
};

} // namespace latlab
