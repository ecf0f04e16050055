#include "core/import/import_request.h"

namespace latlab {

std::vector<WholeRun> ImportRequest::read(
    const std::function<void(std::size_t path, std::uint64_t done, std::uint64_t size)>& watch)
    const {
    if (paths.empty()) {
        return importRuns(textSource("Pasted text", pasted), options);
    }
    std::vector<WholeRun> runs;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        try {
            std::ranges::move(importRuns(fileSource(paths[i], std::bind_front(watch, i)), options),
                              std::back_inserter(runs));
        } catch (Failure& failure) {
            failure.fix += paths.size() > 1 ? " None of the files was imported." : "";
            throw;
        }
    }
    return runs;
}

} // namespace latlab
