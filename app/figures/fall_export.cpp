#include "app/figures/fall_export.h"

#include "agent/common/util/text.h"
#include "app/figures/drawing.h"
#include "app/plots/pendulum_stage.h"
#include "app/widgets/widgets.h"
#include "core/analysis/statistics.h"
#include <gif_lib.h>

namespace latlab::app {
namespace {

struct FallSheet {
    Fall fall;
    std::int64_t limitNs;
    QString title;
    Theme theme;

    [[nodiscard]] std::size_t pendulums() const { return fall.labels.size(); }
    [[nodiscard]] StagePicture pictureAt(std::size_t series, std::int64_t atNs) const {
        return replayPicture(fall, limitNs, series, series, atNs);
    }
    void paintHead(QCPPainter& painter, const QRect& area, const QString& remark) const {
        beginSheet(painter, area, theme.card);
        const QRect line(10, 4, area.width() - 20, 40);
        painter.setFont(sheetFont(20, true));
        painter.setPen(theme.text);
        painter.drawText(line, Qt::AlignVCenter, title);
        painter.setFont(sheetFont(17));
        painter.setPen(theme.muted);
        painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, remark);
    }
};

/// A row for each pendulum, and a column for each of five moments.
Drawing frameStripOf(const FallSheet& sheet) {
    constexpr QSize cell(320, 270);
    constexpr int rowHeight = cell.height() + 40;
    const Fall& fall = sheet.fall;
    const std::int64_t beganNs =
        std::clamp(fall.stallEndNs - fall.stallNs, std::min(fall.fromNs, fall.atNs), fall.atNs);
    const auto paint = [=](QCPPainter& painter, const QRect& area) {
        sheet.paintHead(painter, area, "Times count from the start of the stall");
        for (std::size_t series = 0; series < sheet.pendulums(); ++series) {
            const int top = 50 + static_cast<int>(series) * rowHeight;
            painter.fillRect(QRect(10, top, area.width() - 20, 1), sheet.theme.line);
            painter.setFont(sheetFont(22, true));
            painter.setPen(sheet.theme.seriesPen(series).color());
            painter.drawText(QRect(6, top + 2, area.width(), 34), Qt::AlignVCenter,
                             sheet.pictureAt(series, beganNs).title);
            for (int column = 0; column < 5; ++column) {
                const std::int64_t atNs = beganNs + (fall.toNs - beganNs) * column / 4;
                StagePicture picture = sheet.pictureAt(series, atNs);
                picture.title = QString("%1 ms").arg((atNs - beganNs) / 1'000'000);
                picture.detail.clear();
                paintStage(painter, QRect({column * (cell.width() + 24), top + 34}, cell), picture,
                           sheet.theme);
            }
        }
    };
    return {{5 * cell.width() + 4 * 24, 50 + static_cast<int>(sheet.pendulums()) * rowHeight},
            paint};
}

/// All that is drawn is one of a few colours, blended with the background.
QList<QRgb> paletteOf(const Theme& theme) {
    QList<QRgb> palette;
    for (const QColor& ink :
         {theme.text, theme.muted, theme.bad, theme.good, theme.seriesPen(0).color(),
          theme.seriesPen(1).color(), QColor(0x39424e), QColor(0xaab3c0)}) {
        for (int step = 0; step < 32; ++step) {
            const auto blend = [&](int from, int to) { return from + (to - from) * step / 31; };
            palette << qRgb(blend(theme.card.red(), ink.red()),
                            blend(theme.card.green(), ink.green()),
                            blend(theme.card.blue(), ink.blue()));
        }
    }
    return palette;
}

class GifWriter {
public:
    GifWriter(const QSize& size, QList<QRgb> palette) : m_palette(std::move(palette)) {
        std::vector<GifColorType> colours;
        std::ranges::transform(m_palette, std::back_inserter(colours), [](QRgb rgb) {
            return GifColorType{GifByteType(qRed(rgb)), GifByteType(qGreen(rgb)),
                                GifByteType(qBlue(rgb))};
        });
        const ColorMapObject map{256, 8, false, colours.data()};
        check(m_file != nullptr);
        EGifSetGifVersion(m_file.get(), true);
        check(EGifPutScreenDesc(m_file.get(), size.width(), size.height(), 8, 0, &map) == GIF_OK);
        EGifPutExtensionLeader(m_file.get(), APPLICATION_EXT_FUNC_CODE); // this one makes it loop
        EGifPutExtensionBlock(m_file.get(), 11, "NETSCAPE2.0");
        EGifPutExtensionBlock(m_file.get(), 3, "\1\0");
        EGifPutExtensionTrailer(m_file.get());
    }

    void add(const QImage& image, int hundredths) {
        QImage indexed = image.convertToFormat(QImage::Format_Indexed8, m_palette);
        const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> extension{};
        EGifGCBToExtension(&control, extension.data());
        EGifPutExtension(m_file.get(), GRAPHICS_EXT_FUNC_CODE, 4, extension.data());
        check(EGifPutImageDesc(m_file.get(), 0, 0, image.width(), image.height(), false, nullptr) ==
              GIF_OK);
        for (int y = 0; y < indexed.height(); ++y) {
            check(EGifPutLine(m_file.get(), indexed.scanLine(y), indexed.width()) == GIF_OK);
        }
    }

    std::string finish() {
        m_file.reset();
        return m_bytes;
    }

private:
    static void check(bool succeeded) {
        if (!succeeded) {
            throw brokenFailure("cannot-export", "There is too little memory for the animation.",
                                "");
        }
    }
    static int append(GifFileType* file, const GifByteType* bytes, int count) {
        static_cast<std::string*>(file->UserData)->append(bytes, bytes + count);
        return count;
    }

    QList<QRgb> m_palette;
    std::string m_bytes;
    std::unique_ptr<GifFileType, void (*)(GifFileType*)> m_file{
        EGifOpen(&m_bytes, append, nullptr),
        [](GifFileType* file) { EGifCloseFile(file, nullptr); }};
};

std::string animationOf(const FallSheet& sheet) {
    constexpr int steps = 80;
    constexpr int stepHundredths = 5;
    constexpr QSize size(1024, 450);
    const std::int64_t lengthNs = std::max<std::int64_t>(sheet.fall.toNs - sheet.fall.fromNs, 1);
    const double slowness = steps * stepHundredths * 1e7 / static_cast<double>(lengthNs);
    GifWriter gif(size, paletteOf(sheet.theme));
    for (int step = 0; step <= steps; ++step) {
        const auto paint = [&](QCPPainter& painter, const QRect& area) {
            sheet.paintHead(painter, area,
                            qs(fixedText(slowness, slowness < 3 ? 1 : 0) + "× slower"));
            for (std::size_t series = 0; series < sheet.pendulums(); ++series) {
                const int left = sheet.pendulums() == 1 ? 262 : 4 + static_cast<int>(series) * 516;
                paintStage(painter, QRect(left, 50, 500, 394),
                           sheet.pictureAt(series, sheet.fall.fromNs + lengthNs * step / steps),
                           sheet.theme);
            }
        };
        gif.add(imageOf({size, paint}, size), step == steps ? 200 : stepHundredths);
    }
    return gif.finish();
}

} // namespace

std::function<std::string()> prepareFallExport(const PendulumPlayback& playback, const Fall& fall,
                                               const QString& format, bool dark) {
    const Run& run = playback.run();
    const FallSheet sheet{fall, playback.limitNs(),
                          qs(run.series.at(fall.series).info.name + ' ' +
                             fall.cause(playback.limitNs()) +
                             (run.wasEmulated() ? ", on an emulated board" : "")),
                          Theme::forExport(dark)};
    if (format == "gif") {
        return [sheet] { return animationOf(sheet); };
    }
    if (format != "png" && format != "svg" && format != "pdf") {
        throw usageFailure("usage",
                           "A fall cannot be written as " + inQuotes(format.toStdString()) + '.',
                           "End the name with .gif for an animation, or with .png, .svg or .pdf "
                           "for a strip of frames.");
    }
    const Drawing strip = frameStripOf(sheet);
    return preparePicture(strip, exportFormatFor(format.toStdString(), "").format,
                          {QSizeF(strip.size) / 120, 160}, sheet.title.toStdString());
}

} // namespace latlab::app
