#include "app/figures/figure_settings.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/figures/figure.h"
#include "app/widgets/widgets.h"
#include "core/import/json_format.h"
#include "core/util/lines.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

constexpr int figureFileVersion = 1;

std::string valueFrom(const Json& json) {
    return json.is_number() ? dumped(json) : json.get<std::string>();
}

FigureFile figureFileFrom(const Json& json) {
    if (!json.is_object() || json.value("format", "") != "latlab-figure") {
        throw usageFailure("bad-figure", "It lacks \"format\": \"latlab-figure\".",
                           "Give a file that \"Save settings\" or --format figure wrote.");
    }
    if (integerFrom(json.at("version"), 1) > figureFileVersion) {
        throw usageFailure("bad-figure", "It is from a newer Latency Lab.", "Update Latency Lab.");
    }
    FigureFile file{{}, listFrom(json.value("runs", Json::array()), textFrom, maxPlotted)};
    for (const auto& item : json.items()) {
        const std::string& key = item.key();
        const auto setting = std::ranges::find_if(
            figureSettings(), [&](const FigureSetting& one) { return key == one.name; });
        if (setting == figureSettings().end()) {
            if (key != "format" && key != "version" && key != "runs") {
                throw usageFailure("bad-figure", "There is no setting " + inQuotes(key) + '.',
                                   "\"latlab export --help\" lists them.");
            }
        } else if (setting->kind == FigureSetting::Kind::Flag) {
            file.typed[key].assign(item.value().get<bool>() ? 1 : 0, "on");
        } else if (setting->kind == FigureSetting::Kind::List && item.value().is_array()) {
            file.typed[key] = listFrom(item.value(), valueFrom, maxSeries);
        } else {
            file.typed[key] = {valueFrom(item.value())};
        }
    }
    return file;
}

std::vector<FigureSetting> settingsOfFrame() {
    using enum FigureSetting::Kind;
    return {
        {"style",
         "Figure",
         "Style",
         Choice,
         "",
         "A paper has no title, and text of 8 pt at any size",
         {"slide", "paper", "report"}},
        {"plot",
         "Figure",
         "Plot",
         Choice,
         "",
         "What to draw",
         {"histogram", "cdf", "tail", "timeline", "box", "violin", "osadl", "spike"}},
        {"width", "Figure", "Width", Text, "SIZE", "Such as 89mm, 3.5in or 1600px"},
        {"height", "Figure", "Height", Text, "SIZE", "The same; by default it follows the width"},
        {"dpi", "Figure", "DPI", Text, "N",
         "Pixels per inch (default: 144 for a slide, or else 300)"},
        {"title", "Figure", "Title", Text, "TEXT", "The title (default: the run's name)"},
        {"legend",
         "Figure",
         "Legend",
         Choice,
         "",
         "Its place; a corner is inside the plot",
         {"auto", "top", "bottom", "right", "top-left", "top-right", "bottom-left", "bottom-right",
          "none"}},
        {"dark", "Figure", "Dark", Flag, "", "For a dark slide"},
        {"x-label", "Axes", "X label", Text, "TEXT", "The title of the horizontal axis"},
        {"y-label", "Axes", "Y label", Text, "TEXT", "The title of the vertical axis"},
        {"x-range", "Axes", "X range", Text, "FROM..TO", "Such as 5us..2ms"},
        {"y-range", "Axes", "Y range", Text, "FROM..TO",
         "Such as 1e-6..1; on a timeline, 5us..2ms"},
        {"unit",
         "Axes",
         "Unit",
         Choice,
         "",
         "One unit for all ticks and tables",
         {"auto", "ns", "us", "ms", "s"}},
        {"linear", "Axes", "Linear latency axis", Flag, "", "A linear latency axis"},
        {"normalised", "Axes", "Fractions, not counts", Flag, "", "Fractions instead of counts"}};
}

std::vector<FigureSetting> settingsOfContent() {
    using enum FigureSetting::Kind;
    const std::vector<std::string> facets{"none", "kernel", "loads", "target",
                                          "test", "tags",   "curve"};
    return {{"series", "Curves", "Series", List, "NAME",
             "A series to show, such as \"CPU 3\"; of several runs, one for all or one for each"},
            {"label", "Curves", "Name", List, "TEXT", "The name of the next curve, or auto"},
            {"colour", "Curves", "Colour", List, "COLOUR",
             "The colour of the next curve: #0072b2, black or auto"},
            {"order", "Curves", "Order", Text, "N,N...", "The order of the curves, such as 2,1,3"},
            {"deadline", "Marks", "Deadline line", Text, "TIME",
             "Where to draw it, or none (default: the run's deadline). The verdict stays"},
            {"threshold", "Marks", "Threshold", Text, "TIME",
             "Marks this latency, and counts the samples above it in tables"},
            {"note", "Marks", "Notes", List, "TIME=TEXT",
             "A note that points at a value, such as \"120us=an SMI\""},
            {"reference", "Marks", "Published results", Text, "ID",
             "Marks maxima that others have published, with credit"},
            {"rows", "Panels", "Rows", Choice, "", "A row of panels for each of these", facets},
            {"columns", "Panels", "Columns", Choice, "", "A column of panels for each of these",
             facets},
            {"row-title", "Panels", "Row titles", List, "TEXT",
             "The title of the next row, auto, or \"OLD => NEW\""},
            {"column-title", "Panels", "Column titles", List, "TEXT", "The same for a column"},
            {"stacked", "Panels", "Stacked", Flag, "", "Each run's histogram above the next"},
            {"author", "Report", "Author", Text, "TEXT", "Who made the report"},
            {"serial", "Report", "Serial number", Text, "TEXT", "The board's serial number"},
            {"logo", "Report", "Logo", Text, "FILE", "A picture for the first page"}};
}

} // namespace

const std::vector<FigureSetting>& figureSettings() {
    static const std::vector<FigureSetting> all = [] {
        std::vector<FigureSetting> settings = settingsOfFrame();
        std::ranges::copy(settingsOfContent(), std::back_inserter(settings));
        return settings;
    }();
    return all;
}

std::string figureFileOf(const TypedFigure& typed, std::span<const Run> runs) {
    Json json{{"format", "latlab-figure"},
              {"version", figureFileVersion},
              {"runs", transformed(runs, &Run::uuid)}};
    for (const FigureSetting& setting : figureSettings()) {
        if (const auto found = typed.find(setting.name);
            found != typed.end() && !found->second.empty()) {
            json[setting.name] = setting.kind == FigureSetting::Kind::Flag ? Json(true)
                                 : setting.kind == FigureSetting::Kind::List
                                     ? Json(found->second)
                                     : Json(found->second.front());
        }
    }
    return dumped(json, 2) + '\n';
}

FigureFile readFigureFile(const std::string& path) {
    const auto refusal = [&](const std::string& cause, const std::string& fix) {
        return usageFailure("bad-figure",
                            "The figure file " +
                                inQuotes(QFileInfo(qs(path)).fileName().toStdString()) +
                                " cannot be used. " + cause,
                            fix);
    };
    Lines lines(fileSource(path));
    if (!lines.isText()) {
        throw refusal("It is not text.", "Give a .latfig file.");
    }
    std::string text;
    while (text.size() < 1U << 20U && lines.next()) {
        text.append(lines.text()) += '\n';
    }
    try {
        FigureFile file = figureFileFrom(parseBounded(text));
        parseFigure(file.typed);
        return file;
    } catch (const Failure& failure) {
        throw refusal(failure.message, failure.fix);
    } catch (const std::exception& error) {
        throw refusal("It is not the JSON of a figure: " + jsonProblem(error) + '.',
                      "Correct it, or save the settings again.");
    }
}

} // namespace latlab::app
