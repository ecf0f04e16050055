#include "app/figures/drawing.h"

#include "agent/common/util/failure.h"
#include "app/widgets/widgets.h"
#include "core/util/wording.h"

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
    svg.setSize((size.inches * 72).toSize());
    svg.setViewBox(QRect({}, drawing.size));
    {
        QCPPainter painter(&svg);
        drawing.paint(painter, {{}, drawing.size});
    }
    // Qt has rounded the size to whole points.
    const QString exact = QString(R"(<svg width="%1mm" height="%2mm")")
                              .arg(size.inches.width() * 25.4)
                              .arg(size.inches.height() * 25.4);
    return QString::fromUtf8(buffer.data())
        .replace(QRegularExpression(R"re(<svg width="[^"]*" height="[^"]*")re"), exact)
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
        pdf.setPageLayout({QPageSize(size.inches, QPageSize::Inch, {}, QPageSize::ExactMatch),
                           QPageLayout::Portrait,
                           {}});
        paintScaled(pdf, QSizeF(pdf.width(), pdf.height()), drawing);
    }
    return buffer.data().toStdString();
}

} // namespace

std::string PictureSize::text() const {
    return fixedText(inches.width() * 25.4, 0) + " × " + fixedText(inches.height() * 25.4, 0) +
           " mm";
}

QFont sheetFont(int pixels, bool bold) {
    QFont font("DejaVu Sans");
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting); // so that it scales
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

void beginSheet(QCPPainter& painter, const QRect& area, const QColor& ground) {
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching |
                     QCPPainter::pmNonCosmetic);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    painter.fillRect(area, ground);
}

QImage imageOf(const Drawing& drawing, const QSize& pixels) {
    QImage image(pixels, QImage::Format_RGB32);
    paintScaled(image, pixels, drawing);
    return image;
}

std::vector<std::string> inlineSvgs(const std::vector<Drawing>& drawings) {
    std::vector<std::string> elements;
    for (const Drawing& drawing : drawings) {
        const std::string svg = svgOf(drawing, {QSizeF(drawing.size) / 96, 96});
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
    QImage image = imageOf(drawing, size.pixels());
    image.setDotsPerMeterX(qRound(size.dpi / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return [image] {
        QBuffer buffer;
        if (!image.save(&buffer, "PNG")) {
            throw brokenFailure("cannot-export", "There is too little memory for the picture.",
                                "Choose a smaller size.");
        }
        return buffer.data().toStdString();
    };
}

} // namespace latlab::app
