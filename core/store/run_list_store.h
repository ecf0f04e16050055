// Lists and manages runs: labels, deleting, and undoing a deletion.
#pragma once

#include "core/model/run_list.h"
#include "core/store/database.h"

namespace latlab {

class RunListStore : public Store {
public:
    using Store::Store;

    /// Newest first.
    std::vector<RunSummary> listRuns();
    std::optional<std::int64_t> lastRunOn(const std::string& target);
    void relabel(std::int64_t id, const RunLabels& labels);

    /// Hides the runs until they are restored or purged. Refuses all if one is still running.
    void deleteRuns(const std::vector<std::int64_t>& ids);
    void restoreRuns(const std::vector<std::int64_t>& ids);
    /// Erases those of these runs that are deleted, and any that were deleted over a day ago.
    /// The file shrinks by what they took.
    void purgeRuns(const std::vector<std::int64_t>& ids);
};

} // namespace latlab
