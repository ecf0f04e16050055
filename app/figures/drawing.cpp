#include "app/figures/drawing.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "app/widgets/widgets.h"

#include <QSvgGenerator>

namespace latlab::app {
namespace {

void paintScaled(QPaintDevice& device, QSizeF size, const Drawing& drawing) {
    QCPPainter painter(&device);
    painter.scale(size.width() / drawing.size.width(), size.height() / drawing.size.height());
    drawing.paint(painter, {{}, drawing.size});
}

std::string svgOf(const Drawing& drawing, const PictureSize& size) {
    QBuffer buffer;
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setTitle("Latency Lab"); // Qt does not escape the title or description
    svg.setDescription("A latency plot");
    svg.setResolution(72); // at 72 DPI, one point is one pixel
    svg.setSize(size.pixels * 72 / size.dpi);
    svg.setViewBox(QRect({}, drawing.size));
    {
        QCPPainter painter(&svg);
        drawing.paint(painter, {{}, drawing.size});
    }
    return QByteArray(buffer.data())
        .replace("font-family=\"DejaVu Sans\"", "font-family=\"DejaVu Sans, Verdana, sans-serif\"")
        .toStdString();
}

std::string pdfOf(const Drawing& drawing, const PictureSize& size, const std::string& title) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter pdf(&buffer);
        pdf.setCreator("Latency Lab");
        pdf.setTitle(qs(title));
        pdf.setPageLayout(
            {QPageSize(QSizeF(size.pixels) / size.dpi, QPageSize::Inch, {}, QPageSize::ExactMatch),
             QPageLayout::Portrait,
             {}});
        paintScaled(pdf, QSizeF(pdf.width(), pdf.height()), drawing);
    }
    return buffer.data().toStdString();
}

} // namespace

PictureSize PictureSize::parse(const std::string& size, const std::string& dpi) {
    PictureSize result;
    const std::int64_t dots =
        trimmed(dpi).empty() ? result.dpi : parseInteger(trimmed(dpi)).value_or(0);
    if (dots < 30 || dots > 1200) {
        throw usageFailure("bad-size", inQuotes(dpi) + " is not a DPI from 30 to 1,200.",
                           "Try 300 for print.");
    }
    result.pixels = result.pixels * std::min(static_cast<double>(dots) / result.dpi, 5.0);
    result.dpi = static_cast<int>(dots);
    if (!trimmed(size).empty()) {
        const auto parts =
            QRegularExpression(R"(^\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*$)").match(qs(size));
        result.pixels = {parts.captured(1).toInt(), parts.captured(2).toInt()};
    }
    const auto [shorter, longer] = std::minmax({result.pixels.width(), result.pixels.height()});
    if (shorter < 200 || longer > 10'000 || longer > 4 * shorter) {
        throw usageFailure("bad-size", inQuotes(size) + " is not a size that the lab can draw.",
                           "Give it as 1600x900: each side from 200 to 10,000 pixels, and at most "
                           "four times the other.");
    }
    return result;
}

QImage imageOf(const Drawing& drawing, const PictureSize& size) {
    QImage image(size.pixels, QImage::Format_RGB32);
    paintScaled(image, size.pixels, drawing);
    image.setDotsPerMeterX(qRound(size.dpi / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

std::vector<std::string> inlineSvgs(const std::vector<Drawing>& drawings) {
    std::vector<std::string> elements;
    for (const Drawing& drawing : drawings) {
        const std::string svg = svgOf(drawing, {drawing.size, 96});
        elements.push_back(svg.substr(svg.find("<svg")));
    }
    return elements;
}

std::function<std::string()> preparePicture(const Drawing& drawing, ExportFormat format,
                                            const PictureSize& size, const std::string& title) {
    if (format != ExportFormat::Png) {
        return
            [bytes = format == ExportFormat::Svg ? svgOf(drawing, size)
                                                 : pdfOf(drawing, size, title)] { return bytes; };
    }
    return [image = imageOf(drawing, size)] {
        QBuffer buffer;
        if (!image.save(&buffer, "PNG")) {
            throw brokenFailure("cannot-export", "There is too little memory for the picture.",
                                "Choose a smaller size.");
        }
        return buffer.data().toStdString();
    };
}

} // namespace latlab::app
