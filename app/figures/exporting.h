// Runs as files, for the window and the command line alike.
#pragma once

#include "app/figures/report_pages.h"
#include "app/figures/sheet.h"
#include "core/store/database.h"
#include "core/util/save_file.h"

namespace latlab::app {

ReportPages reportPages(std::span<const Run> runs, const Figure& figure);

/// Draws the parts that need widgets now. The returned function produces the file's bytes on any
/// thread. It is not for the formats that writeStored writes.
std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           const ExportFormatInfo& info, const TypedFigure& typed,
                                           const FigureView& view = {});

/// A .latlab file and the raw samples need more than a loaded run holds.
inline bool needsDatabase(ExportFormat format) {
    return format == ExportFormat::Archive || format == ExportFormat::Samples;
}
void writeStored(Database& database, std::span<const Run> runs, ExportFormat format,
                 const ByteSink& sink);

} // namespace latlab::app
