// Reads runs from other tools' files and from the lab's own, detecting the format by the content.
#pragma once

#include "core/model/whole_run.h"
#include "core/util/source.h"

namespace latlab {

struct ImportOptions {
    enum class Layout { Automatic, Samples, Bins, LatencyBox };

    std::optional<std::int64_t> unitNs{}; ///< For a file that states no unit.
    Layout layout = Layout::Automatic;    ///< For a table of bare numbers.
    std::string name{};                   ///< In place of the file's.
    std::vector<std::string> tags{};
    std::optional<Nanoseconds> deadline{};
    std::vector<std::string> columns{}; ///< A table's, by their titles or their numbers from 1.
    std::optional<bool> decimalComma{}; ///< For a table whose numbers are ambiguous.
    bool overrulesTitles = false;       ///< The unit counts even if a table's title names another.
};

/// How a table was interpreted, as far as the import got.
struct TableOutline {
    std::vector<std::string> titles;            ///< For each column; may be empty.
    std::vector<std::vector<std::string>> rows; ///< The first few.
    std::vector<std::size_t> columns{};         ///< Those with the latencies.
    ImportOptions::Layout layout = ImportOptions::Layout::Automatic;
    std::optional<std::int64_t> unitNs{}; ///< If a title states it.
    std::optional<bool> decimalComma{};   ///< If the numbers show it.
    bool isKnownFormat = false;           ///< Nothing about it was guessed.
};

/// What is ambiguous in a file, for a front end that can ask the user.
struct ImportQuestions {
    std::optional<TableOutline> table{};
    bool needsUnit = false; ///< The file states no unit, and none was given.
};

/// At least one run, or a failure that names the line and the cause. The questions are set in
/// either case.
std::vector<WholeRun> importRuns(ImportSource source, const ImportOptions& options = {},
                                 ImportQuestions* questions = nullptr);

/// The names of the formats that the lab detects by their content.
std::vector<std::string> importFormatNames();

} // namespace latlab
