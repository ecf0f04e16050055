// Detached runs, which pass from one writer to the next and may have none.
#pragma once

#include "core/model/run.h"
#include "core/store/database.h"

namespace latlab {

class DetachedRunStore : public Store {
public:
    using Store::Store;

    /// Makes this store the writer of a detached run, until closeRun or releaseRun. Throws
    /// "followed-elsewhere" if the run already has a writer.
    Run takeUpRun(std::int64_t id);
    void releaseRun(std::int64_t id);
    /// Closes a detached run without hearing from its target.
    void giveUpRun(std::int64_t id);
    /// The detached runs that have not been seen to end and have no writer, oldest first.
    std::vector<Run> waitingRuns();
};

} // namespace latlab
