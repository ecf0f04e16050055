// Runs as files, for the window and the command line alike.
#pragma once

#include "app/export/report_pages.h"
#include "app/export/sheet.h"

namespace latlab::app {

QImage sheetImage(std::span<const Run> runs, const SheetOptions& options, const PictureSize& size);

/// The runs must outlive it.
ReportPages reportPages(std::span<const Run> runs, const SheetOptions& options);

/// Draws what needs widgets now. What it returns gives the file, on any thread. A .latlab file
/// needs more than these runs hold, and comes from archiveOf.
std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           ExportFormat format, const SheetOptions& options,
                                           const PictureSize& size);

} // namespace latlab::app
