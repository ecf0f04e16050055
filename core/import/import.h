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
    std::vector<std::string> columns{}; ///< A table's, by their titles or their numbers from 1.
    std::optional<bool> decimalComma{}; ///< For a table whose numbers do not tell.
    bool overrulesTitles = false;       ///< The unit counts even if a table's title names another.
};

/// What has been made of a table, as far as the import got.
struct TableOutline {
    std::vector<std::string> titles;            ///< For each column; may be empty.
    std::vector<std::vector<std::string>> rows; ///< The first few.
    std::vector<std::size_t> columns{};         ///< Those with the latencies.
    ImportOptions::Layout layout = ImportOptions::Layout::Automatic;
    std::optional<std::int64_t> unitNs{}; ///< If its title tells.
    std::optional<bool> decimalComma{};   ///< If its numbers tell.
    bool isKnownFormat = false;           ///< Nothing about it was guessed.
};

/// What a file leaves open, for a front end that can ask.
struct ImportQuestions {
    std::optional<TableOutline> table{};
    bool needsUnit = false; ///< It tells none, and none was given.
};

/// At least one run, or a failure that names the line and the cause. The questions are set in
/// either case.
std::vector<WholeRun> importRuns(ImportSource source, const ImportOptions& options = {},
                                 ImportQuestions* questions = nullptr);

/// The names of the formats that the lab tells by their content.
std::vector<std::string> importFormatNames();

} // namespace latlab
