// Runs as files, for the window and the command line alike.
#pragma once

#include "app/figures/report_pages.h"
#include "app/figures/sheet.h"

namespace latlab::app {

QImage sheetImage(std::span<const Run> runs, const SheetOptions& options, const PictureSize& size);

/// The runs must outlive the result.
ReportPages reportPages(std::span<const Run> runs, const SheetOptions& options);

/// Draws the parts that need widgets now. The returned function produces the file's bytes on any
/// thread. A .latlab file needs more data than these runs hold; use archiveOf for it.
std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           const ExportFormatInfo& info,
                                           const SheetOptions& options, const PictureSize& size);

} // namespace latlab::app
