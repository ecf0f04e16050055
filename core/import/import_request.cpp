#include "core/import/import_request.h"

namespace latlab {

ImportSource ImportRequest::source(std::size_t index, ImportWatch watch) const {
    return paths.empty() ? textSource("Pasted text", pasted)
                         : fileSource(paths.at(index), std::move(watch));
}

std::vector<WholeRun> ImportRequest::read(
    const std::function<void(std::size_t path, std::uint64_t done, std::uint64_t size)>& watch)
    const {
    std::vector<WholeRun> runs;
    for (std::size_t i = 0; i < size(); ++i) {
        try {
            std::ranges::move(importRuns(source(i, std::bind_front(watch, i)), options),
                              std::back_inserter(runs));
        } catch (Failure& failure) {
            failure.fix += paths.size() > 1 ? " None of the files was imported." : "";
            throw;
        }
    }
    return runs;
}

} // namespace latlab
