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
    QSizeF inches;
    int dpi = 144;

    [[nodiscard]] QSize pixels() const { return (inches * dpi).toSize(); }
    /// "89 × 64 mm".
    [[nodiscard]] std::string text() const;
};

QFont sheetFont(int pixels, bool bold = false);
/// Sets the painter up for vectors, and clears the area.
void beginSheet(QCPPainter& painter, const QRect& area, const QColor& ground);

QImage imageOf(const Drawing& drawing, const QSize& pixels);
/// Returns an <svg> element for each drawing, for use in HTML.
std::vector<std::string> inlineSvgs(const std::vector<Drawing>& drawings);

/// Paints now. The returned function produces the file's bytes, and may run on any thread.
std::function<std::string()> preparePicture(const Drawing& drawing, ExportFormat format,
                                            const PictureSize& size, const std::string& title);

} // namespace latlab::app
