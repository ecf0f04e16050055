// Reads runs from other tools' files and from the lab's own, telling the format by the content.
#pragma once

#include "core/import/source.h"
#include "core/lab/whole_run.h"

namespace latlab {

struct ImportOptions {
    enum class Layout { Automatic, Samples, Bins, LatencyBox };

    std::optional<std::int64_t> unitNs{}; ///< For a file that does not tell.
    Layout layout = Layout::Automatic;    ///< For a table of bare numbers.
    std::string name{};                   ///< In place of the file's.
    std::vector<std::string> tags{};
    std::optional<Nanoseconds> deadline{};
};

/// At least one run, or a failure that names the line and the cause.
std::vector<WholeRun> importRuns(ImportSource source, const ImportOptions& options = {});

/// Whether a unit or a layout would settle what a failure or a warning with this id complains of.
bool optionsCanSettle(const std::string& id);

} // namespace latlab
