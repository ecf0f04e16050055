// Figures, their tables and captions, comparisons of series, and a report's pages.
#include "agent/common/util/text.h"
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/paper_runs.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"
#include <QRegularExpression>
#include <QXmlStreamReader>
#include <set>

using namespace latlab;
using namespace latlab::test;

namespace {

const Words allSix{"1", "2", "3", "4", "5", "6"};

std::string exported(const Words& arguments, const char* format) {
    const Outcome outcome = latlabSays(Words{"export", "-o", "-", "--format", format} + arguments);
    CAPTURE(arguments, outcome.errors);
    REQUIRE(outcome.status == 0);
    return outcome.output;
}

/// The text of an SVG file, which must be well formed and hold no script.
std::string svgText(const Words& arguments) {
    QXmlStreamReader xml(QByteArray::fromStdString(exported(arguments, "svg")));
    QString text;
    while (!xml.atEnd()) {
        xml.readNext();
        REQUIRE(xml.name() != u"script");
        text += xml.text().toString() + ' ';
    }
    REQUIRE_FALSE(xml.hasError());
    return text.simplified().toStdString();
}

} // namespace

TEST_CASE("a figure for a paper has its width, embedded fonts and no word under 7 pt") {
    const Scratch scratch;
    storePaperRuns();
    const std::string path = scratch.path("f.pdf");
    const Words what =
        GENERATE(Words{"4"}, Words{"2", "4", "--plot", "tail"}, Words{"2", "4", "--plot", "cdf"},
                 Words{"4", "--plot", "timeline"}, allSix + Words{"--plot", "box"},
                 allSix + Words{"--plot", "violin"},
                 Words{"1", "2", "3", "4", "--rows", "loads", "--columns", "kernel"});
    CAPTURE(what);
    REQUIRE(latlabSays(Words{"export", "-o", path, "--style", "paper", "--width", "89mm",
                             "--x-label", "My own label"} +
                       what)
                .status == 0);
    CHECK_THAT(execute({"pdfinfo", path}).output, has(" 252 x "));
    CHECK_THAT(execute({"pdffonts", path}).output,
               has("Identity-H       yes") && !has("Identity-H       no"));
    const std::vector<PdfWord> words = wordsInPdf(path);
    REQUIRE(words.size() > 8);
    for (const PdfWord& word : words) {
        CAPTURE(word.text);
        CHECK(std::max(word.bottom - word.top, word.right - word.left) >= 7);
        CHECK((word.left >= 0 && word.right <= 252.5 && word.top >= 0));
    }
    CHECK_THAT(textOfPdf(path), has("My own label") && has("200 µs") && !has("Missed"));
}

TEST_CASE("no range, style or legend hides the maximum") {
    const Scratch scratch;
    storePaperRuns();
    const std::string plot =
        GENERATE("histogram", "cdf", "tail", "box", "violin", "osadl", "timeline");
    const Words range =
        plot == "timeline" ? Words{"--y-range", "1us..20us"} : Words{"--x-range", "6us..20us"};
    for (const Words& runs : {Words{"6"}, allSix}) {
        for (const char* style : {"slide", "paper"}) {
            CAPTURE(plot, runs, style);
            CHECK_THAT(
                svgText(runs + range + Words{"--plot", plot, "--style", style, "--legend", "none"}),
                has("300 µs"));
        }
    }
}

TEST_CASE("sizes are read as people type them") {
    const Scratch scratch;
    storePaperRuns();
    for (const char* width : {"101.6mm", "10,16 cm", "4in", "4\"", "288 PT", "1200px", "1200"}) {
        CHECK_THAT(
            exported({"1", "--style", "paper", "--width", width, "--height", "2.5in"}, "svg"),
            has(R"(width="101.6mm" height="63.5mm")"));
    }
}

TEST_CASE("a figure's settings make it again, apply to other runs, and yield to options") {
    const Scratch scratch;
    storePaperRuns();
    const Words settings{"--style",     "paper",      "--plot", "tail",     "--label",
                         "Before",      "--label",    "After",  "--colour", "#123456",
                         "--order",     "2,1",        "--unit", "ms",       "--note",
                         "60us=an SMI", "--deadline", "80us",   "--series", "cpu1"};
    const std::string file =
        scratch.write("f.latfig", "\xef\xbb\xbf" + exported(Words{"2", "4"} + settings, "figure"));
    const std::string svg = exported({"--figure", file}, "svg");
    CHECK(svg == exported(Words{"2", "4"} + settings, "svg"));
    CHECK_THAT(svg,
               has("#123456") && has("an SMI") && has("deadline 80 µs") && has("Latency (ms)"));
    CHECK_THAT(svgText({"5", "6", "--figure", file}), has("After: max 300 µs Before: max 250 µs"));
    CHECK_THAT(svgText({"--figure", file, "--deadline", "none"}), !has("deadline"));
    CHECK_THAT(exported({"--figure", file}, "caption"),
               has("\"After\" missed") && has("100 µs deadline") && has("under the memory load"));
    CHECK(latlabSays({"export", "--figure", file, "-o", file, "--format", "svg"}).status == 2);
}

TEST_CASE("a caption names the runs that a warning is about, and leaves its advice out") {
    const Scratch scratch;
    Stores store(defaultDatabasePath());
    for (const bool isLate : {false, true}) {
        Run run = emptyRun(1);
        run.name = isLate ? "Late" : "Calm";
        run.warnings = {{"virtual-machine", "It is a virtual machine."}};
        run.warnings.resize(isLate ? 2 : 1,
                            {"memory-not-locked", "Memory was not locked. Add ada to a file."});
        Update update{.to = 1, .endNs = 1'000'000'000, .ending = Ending{}};
        update.slices.push_back(tallyOf({10'000, 3'000'000}));
        update.slices[0].moments.missedPeriods = isLate ? 3 : 0;
        store.append(store.createRun(run), {&update, 1});
    }
    const Words both{"1", "2", "--style", "paper"};
    CHECK_THAT(exported(both, "caption"),
               has(". It is a virtual machine. For \"Late\": Memory was not locked.") &&
                   !has(" ada ") && has("2 samples, 3 overruns") &&
                   has("periods of \"Late\" were overruns"));
    CHECK_THAT(exported(both, "latex"), has("& Overruns") && has("& -- & 3000.0 & 3 "));
    CHECK_THAT(latlabSays({"compare", "1", "2"}).output, has("Overruns"));
}

TEST_CASE("a panel's title goes with its kernel, and never with another or with no panel") {
    const Scratch scratch;
    storePaperRuns();
    const Words titles{"--column-title", "Oldest", "--column-title", "Newer", "--style", "paper"};
    const std::string file = scratch.write(
        "f.latfig", exported(Words{"1", "3", "--columns", "kernel"} + titles, "figure"));
    CHECK_THAT(svgText({"3", "5", "--figure", file}), has("Newer 6.3") && !has("Oldest"));
    CHECK_THAT(exported(Words{"1", "3"} + titles, "latex") + svgText(Words{"1", "3"} + titles),
               !has("Oldest"));
}

TEST_CASE("a wrong size, range or figure file is named, and no file is replaced") {
    const Scratch scratch;
    storePaperRuns();
    const auto figure = [&](const std::string& name, const std::string& keys) {
        return Words{"--figure", scratch.write(name, R"({"format": "latlab-figure", )" + keys)};
    };
    const std::string path = scratch.write("kept.pdf", "precious");
    for (const auto& [words, cause] : std::vector<std::pair<Words, const char*>>{
             {{"--width", "89"}, "with a unit"},
             {{"--width", "-5mm"}, "with a unit"},
             {{"--width", "9000mm"}, "10,000"},
             {{"--style", "paper", "--width", "20mm", "--height", "18mm"}, "too small"},
             {{"--x-range", "2ms..5us"}, "above its start"},
             {{"--x-range", "5..20"}, "unit"},
             {{"--y-range", "nan..1"}, "not a number"},
             {{"--x-range", "-5us..1ms"}, "logarithmic"},
             {{"--plot", "timeline", "--x-range", "1h..2h"}, "within the run"},
             {{"--colour", "mud"}, "not a colour"},
             {{"--style", "paper", "--legend", "right", "--label", "Raspberry Pi 4, PREEMPT_RT"},
              "no room for the names"},
             {{"--order", "1,1"}, "once"},
             {{"--series", "CPU 9"}, "CPU 0 and CPU 1"},
             {{"--note", "just text"}, "TIME=TEXT"},
             {{"--style", "poster"}, "slide, paper, report"},
             {{"--format", "report-pdf", "--logo", path + ".absent"}, "logo"},
             {figure("a", R"("version": 1, "wdth": "89mm"})"), "wdth"},
             {figure("b", R"("version": 2})"), "newer"},
             {figure("c", R"("version": 1, "width": "wide"})"), "wide"},
             {figure("d", R"("version": 1, )"), "JSON"},
             {{"--figure", defaultDatabasePath()}, "cannot be used"}}) {
        const Outcome outcome = latlabSays(Words{"export", "1", "2", "-o", path} + words);
        CAPTURE(words);
        CHECK(outcome.status == 2);
        CHECK_THAT(QString::fromStdString(outcome.errors).simplified().toStdString(), has(cause));
    }
    CHECK(readFile(path) == "precious");
}

TEST_CASE("tables and points have the figure's numbers, and a name stays text in each") {
    const Scratch scratch;
    storePaperRuns();
    const std::string name = R"(=a|b <script>_$ \input{x} 5%)";
    const Words figure{"2",     "6",         "--label", name,     "--series",
                       "CPU 1", "--x-label", name,      "--note", "9us=" + name};
    CHECK_THAT(svgText(figure), has(name));
    CHECK_THAT(exported(figure, "markdown"),
               has(R"(| =a\|b &lt;script&gt;\_\$ \\input{x} 5% | 1000 |)") && has("| 300.0 | 1 |"));
    CHECK_THAT(
        exported(figure, "latex"),
        has(R"(=a\textbar{}b \textless{}script\textgreater{}\_\$ \textbackslash{}input\{x\} 5\% & 1000 &)"));
    CHECK_THAT(exported(figure, "statistics"), has("\"'=a|b") && has(",300.0,1\n"));
    CHECK_THAT(exported(figure + Words{"--plot", "box"}, "points"),
               has("\"'=a|b") && has(",300000\n"));
    CHECK_THAT(exported(figure + Words{"--plot", "cdf"}, "points"), has(",300000,1\n"));
    double count = 0;
    for (const std::string& row : split(exported({"6", "--series", "all"}, "points"), '\n')) {
        count += row.starts_with('"') ? std::stod(split(row, ',').at(3)) : 0;
    }
    CHECK(count == 2000);
    const std::string summary = scratch.write(
        "summary.txt",
        "T: 0 ( 9) P:80 I:1000 C:   1000 Min:      2 Act:    3 Avg:    4 Max:      90\n");
    REQUIRE(latlabSays({"import", summary, "--unit", "us"}).status == 0);
    CHECK_THAT(latlabSays({"export", "6", "7", "--format", "points", "-o", "-"}).errors,
               has("has no histogram"));
    CHECK_THAT(exported({"6", "7", "--plot", "box"}, "points"), has(",2000,,,,,90000\n"));
}

TEST_CASE("a comparison takes series, names and a threshold, and keeps the whole runs' verdicts") {
    const Scratch scratch;
    storePaperRuns();
    const Words compare{"compare", "1",     "6",           "--label", "Before",
                        "--label", "After", "--threshold", "35us"};
    const Json whole = latlabSays(compare + Words{"--json"}).json()["compared"];
    CHECK(whole[1]["misses"] ==
          Json{{"count", 1}, {"fraction", 0.0005}, {"is_lower_bound", false}});
    CHECK(whole[1]["above_threshold"]["count"] == 2);
    const Json part = latlabSays(compare + Words{"--json", "--series", "0"}).json();
    CHECK(part["compared"][1]["max_ns"] == 40'000);
    CHECK(part["compared"][1]["misses"]["count"] == 0);
    CHECK(part["against_first"][0]["ratio"]["max_ns"] == 1);
    CHECK_THAT(part["summary"].get<std::string>(),
               has("\"After\" missed") &&
                   has("Other series reach 50.0 µs in \"Before\" and 300 µs in \"After\""));
    CHECK_THAT(exported({"1", "6", "--threshold", "35us"}, "html"),
               has("Above 35 µs") && has("threshold 35 µs") && has("2 (0.10%)"));
    CHECK_THAT(exported({"1", "6", "--threshold", "35us"}, "statistics"),
               has("Misses,Above 35 µs\n") && has(",1,2\n"));
    CHECK_THAT(latlabSays(compare).output, has("After − Before") && has("1 (0.050%)"));
}

TEST_CASE("a report's first page has the answer, however much there is to say") {
    const Scratch scratch;
    storePaperRuns();
    const std::string path = scratch.path("r.pdf");
    const std::string logo = scratch.path("logo.png");
    REQUIRE(latlabSays({"export", "1", "-o", logo}).status == 0);
    const bool isFull = GENERATE(false, true);
    const std::string more = isFull ? join(Words(35, " WIDE"), "") : "";
    REQUIRE(
        latlabSays(Words{"export", "-o", path, "--format", "report-pdf", "--title",
                         "Rev <b>C" + more, "--author", "Platform team" + more, "--serial",
                         "SN-42" + more, "--logo", logo, "--label", "Before", "--label", "After"} +
                   (isFull ? allSix : Words{"6", "4"}))
            .status == 0);
    const std::string first = textOfPdf(path, 1);
    for (const char* part : {"Rev <b>C", "Platform team", "SN-42", "at most 100 µs", "missed",
                             "Margin", "2,000 samples in 1.0 s", "Release (kernel): 6.",
                             "deadline 100 µs", "Still open", "The deadline is missed."}) {
        CHECK_THAT(first, has(part));
    }
    CHECK_THAT(textOfPdf(path, 2), has("The evidence"));
    CHECK_THAT(execute({"pdfimages", "-list", "-l", "1", path}).output, has(" image "));
}

TEST_CASE("a report's pages never cut a table's row") {
    const Scratch scratch;
    Random random(GENERATE(1, 2));
    Run run = emptyRun(90);
    for (std::size_t i = 0; i < run.series.size(); ++i) { // each becomes a row of several lines
        const std::string number = std::to_string(i);
        run.series[i].info.effective.values["text"] =
            "top" + number + join(Words(20 + random() % 60, " word"), "") + " end" + number;
    }
    Stores store(defaultDatabasePath());
    store.append(store.createRun(run), randomUpdates(random, 3, 90));
    REQUIRE(
        latlabSays({"export", "1", "-o", scratch.path("r.pdf"), "--format", "report-pdf"}).status ==
        0);
    std::map<std::string, std::vector<int>> pagesOfRow;
    for (const PdfWord& word : wordsInPdf(scratch.path("r.pdf"))) {
        if (const auto parts =
                QRegularExpression(R"(^(?:top|end)(\d+))").match(QString::fromStdString(word.text));
            parts.hasMatch()) {
            pagesOfRow[parts.captured(1).toStdString()].push_back(word.page);
            CHECK(word.bottom < 805); // the margin begins at 801 pt
        }
    }
    REQUIRE(pagesOfRow.size() == 90);
    std::set<int> pages;
    for (const auto& [row, own] : pagesOfRow) {
        CHECK(own == std::vector(2, own.front()));
        pages.insert(own.front());
    }
    CHECK(pages.size() > 3);
}
