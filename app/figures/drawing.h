// Anything that can be painted, as a PNG, SVG or PDF file.
#pragma once

#include "core/export/export_format.h"

#include <qcustomplot.h>

namespace latlab::app {

struct Drawing {
    QSize size; ///< In the drawing's own units, not in pixels.
    std::function<void(QCPPainter&, const QRect&)> paint;
};

struct PictureSize {
    QSize pixels{1920, 1080};
    /// Together with `pixels`, this gives the size on paper. The layout scales with the picture.
    int dpi = 144;

    /// Reads "1600x900" and a number; either may be empty. More DPI alone gives more pixels.
    static PictureSize parse(const std::string& size, const std::string& dpi);
};

QImage imageOf(const Drawing& drawing, const PictureSize& size);
/// Returns an <svg> element for each drawing, for use in HTML.
std::vector<std::string> inlineSvgs(const std::vector<Drawing>& drawings);

/// Paints now. The returned function produces the file's bytes, and may run on any thread.
std::function<std::string()> preparePicture(const Drawing& drawing, ExportFormat format,
                                            const PictureSize& size, const std::string& title);

} // namespace latlab::app
