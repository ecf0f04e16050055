// Stores runs, as they are measured or from files.
#pragma once

#include "core/model/whole_run.h"
#include "core/store/database.h"

#include <span>

namespace latlab {

class RunWriter : public Store {
public:
    using Store::Store;

    /// Returns the id. The run reads as running until closeRun or, unless it is detached, until
    /// this store is gone.
    std::int64_t createRun(const Run& run);
    /// Commits the updates and the cursor together, and returns the cursor. Updates that are
    /// already stored are skipped, unless they are to replace them all from the start.
    std::int64_t append(std::int64_t id, std::span<const Update> updates, bool replace = false);
    void closeRun(std::int64_t id, RunState state, const std::optional<Failure>& failure);

    struct Added {
        std::int64_t id = 0;
        bool wasHere = false; ///< A run with its UUID was already stored, and is left as it is.
    };
    /// Stores runs from files, all or none.
    std::vector<Added> addRuns(std::span<const WholeRun> runs);

    /// Stores the verdict of each run that has ended and has none stored. Inside a transaction.
    void judgeEndedRuns();
    [[nodiscard]] bool hasUnjudgedRuns();

private:
    std::int64_t insertRun(const Run& run);
    std::int64_t insertWhole(const WholeRun& whole);
    void writeProgress(const Run& run);
};

} // namespace latlab
