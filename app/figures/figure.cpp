#include "app/figures/figure.h"

#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "app/widgets/widgets.h"
#include "core/util/lists.h"
#include "core/util/wording.h"
#include <QImageReader>

namespace latlab::app {
namespace {

class FigureReader {
public:
    explicit FigureReader(const TypedFigure& typed) : m_typed(typed) {}

    /// "auto" becomes empty.
    [[nodiscard]] std::vector<std::string> list(const char* name,
                                                std::size_t maxBytes = 200) const {
        const auto found = m_typed.find(name);
        return found == m_typed.end()
                   ? std::vector<std::string>()
                   : transformed(found->second, [&](const std::string& value) {
                         return value == "auto" ? "" : printable(trimmed(value), maxBytes);
                     });
    }

    [[nodiscard]] std::string text(const char* name, std::size_t maxBytes = 200) const {
        const auto values = list(name, maxBytes);
        return values.empty() ? "" : values.back();
    }

    template <typename Choice> [[nodiscard]] Choice choice(const char* name) const {
        const auto& choices =
            std::ranges::find(figureSettings(), std::string_view(name), &FigureSetting::name)
                ->choices;
        const std::string value =
            qs(text(name)).replace("µ", "u").replace("μ", "u").toLower().toStdString();
        const auto found = value.empty() ? choices.begin() : std::ranges::find(choices, value);
        if (found == choices.end()) {
            throw usageFailure("usage",
                               std::string("The figure's ") + name + " cannot be " +
                                   inQuotes(text(name)) + '.',
                               "Choose from: " + join(choices, ", ") + '.');
        }
        return static_cast<Choice>(found - choices.begin());
    }

private:
    const TypedFigure& m_typed;
};

int dpiFrom(const std::string& text, int usual) {
    const std::int64_t dots = text.empty() ? usual : parseInteger(text).value_or(0);
    if (dots < 30 || dots > 1200) {
        throw usageFailure("bad-size", inQuotes(text) + " is not a DPI from 30 to 1,200.",
                           "Try 300 for print.");
    }
    return static_cast<int>(dots);
}

std::optional<double> inchesFrom(const std::string& name, const std::string& text, int dpi) {
    if (text.empty()) {
        return std::nullopt;
    }
    const auto parts =
        QRegularExpression(
            R"(^(\d{1,6}(?:\.\d+|,\d\d?)?|\.\d+) ?(mm|cm|in|inch|inches|"|pt|px|pixels|)$)")
            .match(qs(text).simplified().toLower());
    const double number = parts.captured(1).replace(',', '.').toDouble();
    const QString unit = parts.captured(2);
    if (number <= 0 || (unit.isEmpty() && number < 200)) {
        throw usageFailure("bad-size",
                           "The " + name + ' ' + inQuotes(text) + " is not a length with a unit.",
                           "Give it as 89mm, 8.9cm, 3.5in, 252pt or 1600px.");
    }
    return number / (unit == "mm"                             ? 25.4
                     : unit == "cm"                           ? 2.54
                     : unit == "pt"                           ? 72
                     : unit.isEmpty() || unit.startsWith('p') ? dpi
                                                              : 1);
}

double signedNs(const QString& text) {
    const auto ns = static_cast<double>(
        parseTime(text.mid(text.startsWith('-') ? 1 : 0).toStdString()).count());
    return text.startsWith('-') ? -ns : ns;
}

std::optional<QCPRange> rangeFrom(const std::string& name, const std::string& text, bool ofTimes) {
    if (text.empty()) {
        return std::nullopt;
    }
    const auto refusal = [&](const std::string& cause) {
        return usageFailure("bad-range", "The " + name + ' ' + inQuotes(text) + ' ' + cause,
                            ofTimes ? "Give two times with their units, such as 5us..2ms."
                                    : "Give two numbers, such as 1..1e6 or 1e-6..1.");
    };
    const QStringList ends =
        qs(text).split(QRegularExpression(R"(\s*(?:\.\.+|:|–|\bto\b|(?<=[s\d])\s*-(?=\s*\d))\s*)"));
    if (ends.size() != 2) {
        throw refusal("does not have two ends.");
    }
    const auto number = [&](const QString& end) {
        try {
            bool isNumber = ofTimes;
            if (const double value = ofTimes ? signedNs(end) : end.toDouble(&isNumber);
                isNumber && std::abs(value) < 1e19) {
                return value;
            }
        } catch (const Failure& failure) {
            throw refusal("is wrong. " + failure.message);
        }
        throw refusal("has an end that is not a number.");
    };
    if (number(ends[0]) >= number(ends[1])) {
        throw refusal("does not end above its start.");
    }
    return QCPRange(number(ends[0]), number(ends[1]));
}

QColor colourFrom(const std::string& text) {
    const QColor colour(qs(text));
    if (!text.empty() && (!colour.isValid() || colour.alpha() < 255)) {
        throw usageFailure("usage", inQuotes(text) + " is not a colour.",
                           "Give it as #0072b2, or by a name such as black.");
    }
    return colour;
}

std::pair<std::string, std::int64_t> noteFrom(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || trimmed(text.substr(equals + 1)).empty()) {
        throw usageFailure("usage", "The note " + inQuotes(text) + " is not of the form TIME=TEXT.",
                           "Give it as \"120us=an SMI\".");
    }
    return {std::string(trimmed(text.substr(equals + 1))),
            std::llround(signedNs(qs(text.substr(0, equals)).trimmed()))};
}

} // namespace

std::string unitName(Nanoseconds unit) {
    return exactTime(unit).substr(2);
}

Figure parseFigure(const TypedFigure& typed) {
    const FigureReader read(typed);
    Figure figure{.style = read.choice<Figure::Style>("style"),
                  .plot = read.choice<Figure::Plot>("plot"),
                  .legend = read.choice<Figure::Legend>("legend"),
                  .rows = read.choice<Figure::Facet>("rows"),
                  .columns = read.choice<Figure::Facet>("columns")};
    figure.dpi = dpiFrom(read.text("dpi"), figure.style == Figure::Style::Slide ? 144 : 300);
    figure.widthInches = inchesFrom("width", read.text("width"), figure.dpi);
    figure.heightInches = inchesFrom("height", read.text("height"), figure.dpi);
    figure.title = read.text("title");
    figure.xLabel = read.text("x-label");
    figure.yLabel = read.text("y-label");
    figure.xRange = rangeFrom("x-range", read.text("x-range"), true);
    figure.yRange =
        rangeFrom("y-range", read.text("y-range"), figure.plot == Figure::Plot::Timeline);
    if (read.choice<int>("unit") > 0) {
        figure.unit = parseTime('1' + read.text("unit"));
    }
    figure.linear = !read.text("linear").empty();
    figure.normalised = !read.text("normalised").empty();
    figure.stacked = !read.text("stacked").empty();
    figure.dark = !read.text("dark").empty();
    figure.series = read.list("series");
    figure.labels = read.list("label");
    figure.colours = transformed(read.list("colour"), colourFrom);
    figure.rowTitles = read.list("row-title");
    figure.columnTitles = read.list("column-title");
    for (const std::string& number : itemsOf(read.text("order"))) {
        figure.order.push_back(static_cast<std::size_t>(parseInteger(number).value_or(0) - 1));
    }
    figure.deadline =
        read.text("deadline") == "none" ? Nanoseconds(0) : parseDeadline(read.text("deadline"));
    if (const std::string above = read.text("threshold"); !above.empty()) {
        figure.threshold = parseTime(above);
    }
    figure.notes = transformed(read.list("note"), noteFrom);
    figure.reference =
        read.text("reference").empty() ? nullptr : &findReference(read.text("reference"));
    figure.author = read.text("author");
    figure.serial = read.text("serial");
    figure.logo = read.text("logo", 4096);
    std::ignore = figure.size();
    return figure;
}

PictureSize Figure::size(int rowCount, int columnCount) const {
    const double usualWidth = style == Style::Slide ? 1920.0 / 144
                                                    : (style == Style::Report ? 170
                                                       : columnCount > 1      ? 183
                                                                              : 89) /
                                                          25.4;
    const double ratio = style == Style::Slide
                             ? 9.0 / 16
                             : std::clamp((style == Style::Paper ? 0.72 : 0.6) *
                                              std::pow(rowCount, 0.75) / std::pow(columnCount, 0.8),
                                          0.3, 1.3);
    const double width = widthInches.value_or(
        style == Style::Slide && heightInches ? *heightInches / ratio : usualWidth);
    const double leastHeight = style == Style::Slide || rowCount == 1
                                   ? 0
                                   : (18 + 26 * rowCount) / 25.4; // text does not shrink
    // Only a slide's default size is meant for a screen. It may have fewer pixels than the DPI
    // gives.
    const PictureSize size{
        {width, heightInches.value_or(std::max(width * ratio, leastHeight))},
        widthInches || heightInches ? dpi : std::min(dpi, static_cast<int>(9600 / width))};
    const QSizeF pixels = size.inches * size.dpi;
    const auto [shorter, longer] = std::minmax({pixels.width(), pixels.height()});
    if (shorter < 199.5 || longer > 10'000.5 || longer > 4.001 * shorter) {
        throw usageFailure("bad-size",
                           "The lab cannot draw a figure of " + size.text() + ", which is " +
                               fixedText(pixels.width(), 0) + 'x' + fixedText(pixels.height(), 0) +
                               " pixels.",
                           "Each side must have 200 to 10,000 pixels, which at this DPI is " +
                               fixedText(std::ceil(5080.0 / size.dpi), 0) + " to " +
                               fixedText(std::floor(254e3 / size.dpi), 0) +
                               " mm, and be at most four times the other.");
    }
    return size;
}

ReportCover Figure::cover() const {
    ReportCover cover{title, author, serial};
    if (logo.empty()) {
        return cover;
    }
    QImageReader reader(qs(logo));
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    const QImage image = QFileInfo(qs(logo)).isFile() ? reader.read() : QImage();
    if (image.isNull()) {
        throw usageFailure("bad-logo",
                           "The logo " + inQuotes(logo) + " is not a picture that can be read.",
                           "Give a PNG or a JPEG file.");
    }
    const QSize shown = image.size().scaled(200, 64, Qt::KeepAspectRatio).expandedTo({1, 1});
    QBuffer png;
    image.scaled(shown * 4, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).save(&png, "PNG");
    cover.logo = {base64Of(png.data().toStdString()), shown.width(), shown.height()};
    return cover;
}

TypedFigure figureOfView(bool linear, const std::optional<QCPRange>& zoom) {
    const auto end = [](double ns) {
        return (ns < 0 ? "-" : "") + exactTime(Nanoseconds(std::llround(std::abs(ns))));
    };
    TypedFigure typed;
    typed["linear"].assign(linear ? 1 : 0, "on");
    if (zoom) {
        typed["x-range"] = {end(zoom->lower) + ".." + end(zoom->upper)};
    }
    return typed;
}

} // namespace latlab::app
