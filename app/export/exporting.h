// Runs as files, for the window and the command line alike.
#pragma once

#include "app/export/sheet.h"
#include "core/export/export_format.h"

namespace latlab::app {

struct PictureSize {
    QSize pixels{1920, 1080};
    int dpi =
        144; ///< With the pixels, it gives the size on paper. The layout scales with the picture.

    /// Reads "1600x900" and a number; either may be empty. More DPI alone gives more pixels.
    static PictureSize parse(const std::string& size, const std::string& dpi);
};

QImage sheetImage(std::span<const Run> runs, const SheetOptions& options, const PictureSize& size);

/// Draws what needs widgets now. What it returns gives the file, on any thread. A .latlab file
/// needs more than these runs hold, and comes from archiveOf.
std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           ExportFormat format, const SheetOptions& options,
                                           const PictureSize& size);

} // namespace latlab::app
