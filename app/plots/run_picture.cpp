#include "app/plots/run_picture.h"

#include "agent/protocol/text.h"
#include "app/window/widgets.h"
#include "core/analysis/test_figures.h"
#include "core/analysis/verdict.h"
#include "core/checks/target_facts.h"
#include "core/formats/run_text.h"

namespace latlab::app {

QImage runPicture(const Run& run, RunPlot& histogram, RunPlot& timeline) {
    constexpr int width = 1100;
    constexpr int headerHeight = 116;
    constexpr int histogramHeight = 480;
    const int timelineHeight = 46 + timeline.minimumHeight();
    const Theme theme = Theme::current();
    QImage image(QSize(width, headerHeight + histogramHeight + timelineHeight + 10) * 2,
                 QImage::Format_RGB32);
    image.fill(theme.card);
    QPainter painter(&image);
    painter.drawImage(0, headerHeight * 2, histogram.picture({width, histogramHeight}, true));
    painter.drawImage(0, (headerHeight + histogramHeight) * 2,
                      timeline.picture({width, timelineHeight}, false));

    std::vector<std::string> context{
        displayName(run.target), fact(run.facts, "kernel_release") + ' ' + kernelType(run.facts),
        localTime(run.startedAt), run.origin};
    for (const Warning& warning : run.warnings) { // they must travel with the figures
        context.push_back("warning: " + warning.id);
    }
    painter.scale(2, 2);
    const auto write = [&](const std::string& text, int baseline, int pixels,
                           const QColor& colour) {
        QFont font = histogram.font();
        font.setPixelSize(pixels);
        font.setBold(pixels > 16);
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(20, baseline,
                         QFontMetrics(font).elidedText(qs(text), Qt::ElideRight, width - 40));
    };
    write(run.name, 34, 20, theme.text);
    write(verdictSentence(run), 58, 14, theme.text);
    write(testSentence(run), 78, 13, theme.text);
    write(join(context, " · "), testSentence(run).empty() ? 79 : 99, 11, theme.muted);
    return image;
}

std::optional<Failure> savePng(const QImage& image, const QString& path) {
    QSaveFile file(path);
    if (file.open(QIODevice::WriteOnly) && image.save(&file, "PNG") && file.commit()) {
        return std::nullopt;
    }
    return usageFailure("cannot-save",
                        "Cannot save " + inQuotes(path.toStdString()) + ": " +
                            file.errorString().toStdString() + ".",
                        "Choose a folder that you can write to.");
}

} // namespace latlab::app
