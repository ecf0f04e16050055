// A tuning as files that make it permanent: a script or a tuned profile, and what goes with them.
#pragma once

#include "core/checks/report.h"

namespace latlab {

enum class TuningFormat { Script, Tuned };

struct ExportedFile {
    std::string name;
    std::string text;
    bool executable = false;
};

/// One change for each setting, in the order to make them in.
std::vector<Change> lastOfEach(const std::vector<Change>& changes);
/// The changes in effect for these checks, or for all checks.
std::vector<Change> appliedChanges(const Report& report, const std::vector<std::string>& checks);
/// The same, and also the changes that are offered but not applied yet.
std::vector<Change> chosenTuning(const Report& report, const std::vector<std::string>& checks);

/// The first file is the script or the profile.
std::vector<ExportedFile> exportTuning(const Report& report, const std::vector<Change>& changes,
                                       const std::vector<std::string>& checks, TuningFormat format);

/// The first file, with the others after it as comments.
std::string asOneFile(const std::vector<ExportedFile>& files);

/// Makes the folder if need be. A different file of the same name is renamed, never overwritten.
/// Returns a sentence that says so, or empty text.
std::string writeExport(const std::vector<ExportedFile>& files, const std::string& folder);

/// Does both, and says what was written.
std::string saveTuning(const Report& report, const std::vector<Change>& changes,
                       const std::vector<std::string>& checks, TuningFormat format,
                       const std::string& folder);

} // namespace latlab
