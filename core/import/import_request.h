// Several files, or pasted text, imported as one step: all of them or none.
#pragma once

#include "core/import/import.h"

namespace latlab {

struct ImportRequest {
    std::vector<std::string> paths{}; ///< If there are none, the text is read.
    std::string pasted{};
    ImportOptions options{};

    [[nodiscard]] std::size_t size() const { return std::max<std::size_t>(paths.size(), 1); }
    [[nodiscard]] ImportSource source(std::size_t index, ImportWatch watch) const;
    /// The watch is also told which path is being read.
    [[nodiscard]] std::vector<WholeRun>
    read(const std::function<void(std::size_t path, std::uint64_t done, std::uint64_t size)>& watch)
        const;
};

} // namespace latlab
