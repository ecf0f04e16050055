// The tools' own formats: clean, as people save them, and cut short.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "core/import/fields.h"
#include "core/model/run_request.h"
#include "core/util/lines.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"

#include <QStringEncoder>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

struct KnownFile {
    const char* name;
    const char* test;
    std::size_t series;
    std::uint64_t samples;
    std::optional<std::uint64_t> overflows;
    std::optional<std::int64_t> minNs;
    std::int64_t maxNs;
    ImportOptions options{};
};

/// Read from each file's own footer.
const std::vector<KnownFile> knownFiles{
    {"cyclictest-histogram.txt", "timer", 2, 574, 159, 74'000, 5'289'000},
    {"cyclictest.json", "timer", 2, 574, 159, 74'000, 5'289'000},
    {"cyclictest-ns.json", "timer", 2, 344, {}, 49'150, 3'002'150},
    {"cyclictest-ns-summary.txt", "timer", 2, 344, {}, 49'150, 3'002'150, {.unitNs = 1}},
    {"cyclictest-screen.txt", "timer", 2, 101, {}, 84'000, 3'376'000},
    {"cyclictest-verbose.txt", "timer", 2, 60, 0, 79'000, 292'000},
    {"jitterdebugger.txt", "timer", 2, 80, {}, 74'000, 298'000},
    {"jitterdebugger.json", "timer", 2, 80, 1, 67000, 1052000},
    {"oslat.txt", "noise", 1, 10'542'224, 1276, 1000, 2'514'000},
    {"oslat.json", "noise", 1, 10'542'224, 1276, 1000, 2'514'000},
    {"rtla-osnoise.txt", "noise", 2, 8412, 82, 0, 8'820'000},
    {"rtla-timerlat.txt", "irq", 4, 3956, 49, 52'000, 5'106'000},
    {"rtla-timerlat-ns.txt", "irq", 2, 999, 0, 71'740, 490'070},
    {"tools/cyclictest-1.5-summary.txt", "timer", 2, 179, {}, 46'000, 10'131'000},
    {"tools/cyclictest-2.10-histogram.txt", "timer", 2, 200, 32, 40'000, 5'608'000},
    {"tools/cyclictest-2.10-verbose.txt", "timer", 2, 17, 0, 131'000, 4'833'000},
    {"tools/hdr-2.1.11.csv", "unknown", 1, 30, 0, 94'015, 11'255'807, {.unitNs = 1000}},
    {"tools/hdr-2.1.11.hgrm", "unknown", 1, 30, 0, 94'015, 11'255'807, {.unitNs = 1000}},
    {"tools/hdr-2.1.11.hlog", "unknown", 1, 30, 0, 93'952, 11'255'807, {.unitNs = 1}},
    {"tools/jittersamples.csv", "timer", 2, 30, 0, 94'000, 11'248'000},
    {"tools/oslat-2.10-2us.txt", "noise", 1, 6'705'332, 774, 0, 12'275'000},
    {"tools/oslat-2.10-500ns.json", "noise", 1, 10'002'506, 1161, 49, 8'144'321},
    {"tools/oslat-2.10-500ns.txt", "noise", 1, 10'002'506, 1161, 49, 8'144'321},
    {"tools/pmqtest-2.10.json", "thread-switch", 2, 69, {}, 29'000, 18'705'000},
    {"tools/pmqtest-2.10.txt", "thread-switch", 2, 69, {}, 29'000, 18'705'000},
    {"tools/ptsematest-1.5.txt", "thread-switch", 2, 229, {}, 6000, 11'904'000},
    {"tools/ptsematest-2.10.json", "thread-switch", 2, 59, {}, 52'000, 7'501'000},
    {"tools/rt-app-1.0.log", "timer", 1, 18, 0, 207'000, 3'847'000},
    {"tools/rtla-6.1-osnoise-top.txt", "noise", 1, 10, {}, {}, 12'407'000},
    {"tools/rtla-6.1-timerlat-top.txt", "irq", 4, 3362, {}, 45'000, 12'035'000},
    {"tools/rtla-6.12-timerlat-top-live.txt", "irq", 6, 5022, {}, 58'507, 9'901'608},
    {"tools/rtla-7.2-hwnoise.txt", "noise", 1, 10, {}, {}, 9'460'000},
    {"tools/rtla-7.2-osnoise-hist.txt", "noise", 1, 45'029, 37, 0, 7'000'000},
    {"tools/rtla-7.2-timerlat-hist.txt", "irq", 3, 1788, 91, 79'000, 10'047'000},
    {"tools/rtla-7.2-timerlat-top.txt", "irq", 6, 3468, {}, 59'000, 18'788'000},
    {"tools/signaltest-1.5.txt", "unknown", 1, 40, {}, 185'000, 14'721'000},
    {"tools/signaltest-2.10.json", "unknown", 2, 80, {}, 107'000, 13'871'000},
    {"tools/signaltest-2.10.txt", "unknown", 2, 80, {}, 107'000, 13'871'000},
    {"tools/sigwaittest-2.10.json", "thread-switch", 2, 53, {}, 71'000, 9'403'000},
    {"tools/sigwaittest-2.10.txt", "thread-switch", 2, 53, {}, 71'000, 9'403'000},
    {"tools/stress-ng-0.12.txt", "timer", 1, 743, {}, 62'121, 7'572'341},
    {"tools/stress-ng-0.15.txt", "timer", 1, 702, 0, 71'369, 6'689'315},
    {"tools/svsematest-2.10.json", "thread-switch", 2, 80, {}, 47'000, 11'783'000},
    {"tools/svsematest-2.4.txt", "thread-switch", 1, 100, {}, 15'000, 8'090'000},
    {"written/hwlatdetect-delta.txt", "hardware", 1, 2, 0, 13'000, 47'000},
    {"written/latmus-plot.txt", "timer", 1, 5000, 10, 1125, 64'500},
    {"written/latmus-screen.txt", "timer", 1, 4000, {}, 1250, 17'125},
    {"written/rtai.txt", "timer", 1, 30'000, {}, -410, 131'250},
    {"written/rteval.txt", "timer", 2, 2000, {}, 2000, 41'000},
    {"written/rteval.xml", "timer", 2, 2000, 0, 2000, 41'000},
    {"written/cyclictest-sparse.txt", "timer", 2, 2000, 2, 3000, 731'000},
    {"written/cyclictest-break.txt", "timer", 2, 13'500, {}, 7000, 163'000},
    {"written/latency-hist.txt", "recorded", 1, 1000, 1, -1000, 12'000'000},
    {"written/hwlatdetect.txt", "hardware", 2, 3, 0, 12'000, 240'000},
    {"written/xenomai-screen.txt", "timer", 1, 2000, 1, 1250, 412'125},
    {"written/xenomai-gnuplot.txt", "timer", 1, 1000, 0, -400, 3750},
    {"written/osadl.json", "timer", 2, 1998, {}, 1000, 57'000}};

std::string withLineEnds(const std::string& text, const std::string& end) {
    return join(split(text, '\n'), end);
}

std::string encoded(const std::string& text, QStringConverter::Encoding encoding) {
    return QByteArray(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(
                          QString::fromStdString(text)))
        .toStdString();
}

/// As a slow pipe gives it.
ImportSource inDrips(const std::string& bytes, Random& random) {
    return {"pipe", [source = textSource("pipe", bytes), &random](std::span<char> buffer) {
                return source.read(buffer.first(1 + random() % 7));
            }};
}

} // namespace

TEST_CASE("each tool's file gives the figures that the tool itself printed") {
    for (const KnownFile& file : knownFiles) {
        INFO(file.name);
        const Run run = imported(dataFile(file.name), file.options);
        const Statistics statistics = statisticsOf(run.total());
        CHECK(run.origin == Origin::Imported);
        CHECK(run.plan.test == file.test);
        CHECK(run.series.size() == file.series);
        CHECK(statistics.samples == file.samples);
        CHECK(statistics.overflows == file.overflows);
        CHECK(statistics.minNs == file.minNs);
        CHECK(statistics.maxNs == file.maxNs);
        CHECK_FALSE(run.maxIsLowerBound());
    }
}

TEST_CASE("other people's files give their published answers") {
    const std::string folder = corpusFolder();
    SKIP_UNLESS(std::filesystem::exists(folder + "/expected.tsv"), "there is no corpus");
    const auto rows = split(trimmed(readFile(folder + "/expected.tsv")), '\n');
    REQUIRE(rows.size() > 1);
    for (const std::string& row : std::span(rows).subspan(1)) {
        const auto cells = split(row, '\t');
        INFO(row);
        const Run run = importRuns(fileSource(folder + '/' + cells.at(0))).at(0).run;
        const Statistics statistics = statisticsOf(run.total());
        const auto time = [&](std::size_t column) {
            return cells.at(column).empty()
                       ? std::nullopt
                       : std::optional<std::int64_t>(std::llround(std::stod(cells[column]) * 1000));
        };
        CHECK(std::to_string(run.series.size()) == cells.at(1));
        CHECK(std::to_string(statistics.samples) == cells.at(2));
        CHECK(std::to_string(statistics.overflows.value_or(0)) ==
              (cells.at(3).empty() ? "0" : cells[3]));
        CHECK(statistics.minNs == time(4));
        CHECK(statistics.maxNs == time(5));
        CHECK(run.maxIsLowerBound() == row.starts_with("osadl-columns"));
    }
    CHECK(importRuns(fileSource(folder + "/cyclictest-summary/ten-runs-numbered.txt")).size() ==
          10);
}

TEST_CASE("the small files that were once read wrongly give their answers") {
    const std::string folder = corpusFolder() + "/../cases/import/";
    SKIP_UNLESS(std::filesystem::exists(folder + "expected.tsv"), "there are no cases");
    const auto rows = split(readFile(folder + "expected.tsv"), '\n');
    for (const std::string& row : std::span(rows).subspan(1, rows.size() - 2)) {
        INFO(row);
        const auto cells = split(row, '\t');
        const auto option = [&](const char* pattern) {
            return captures(cells.at(1), pattern).value(1).toStdString();
        };
        const std::string column = option(R"(--column (\S+))");
        const ImportOptions options{.unitNs = unitNamed(option(R"(--unit (\S+))")),
                                    .deadline = parseDeadline(option(R"(--deadline (\S+))")),
                                    .columns = std::vector(column.empty() ? 0 : 1, column)};
        if (cells.at(2) == "refused") {
            CHECK_THAT(failureOf([&] { imported(readFile(folder + cells[0]), options); }).message,
                       has(", line "));
            continue;
        }
        const Run run = imported(readFile(folder + cells[0]), options);
        const Moments total = run.totalMoments();
        const std::map<std::string, Verdict> verdicts{{"met", Verdict::Met},
                                                      {"missed", Verdict::Missed},
                                                      {"none", Verdict::None},
                                                      {"", Verdict::None}};
        CHECK((cells[2].empty() || std::to_string(total.samples) == cells[2]));
        CHECK((cells.at(3).empty() || total.maxNs == std::llround(std::stod(cells[3]) * 1000)));
        CHECK(verdictOf(run) == verdicts.at(cells.at(4)));
    }
}

TEST_CASE("a file as people save it gives the same run as the clean one") {
    Random random(1);
    for (const KnownFile& file : knownFiles) {
        const std::string clean = dataFile(file.name);
        const std::vector<Series> expected = imported(clean, file.options).series;
        const std::string above =
            "\x1b]0;root@board\a\x1b[01;32mroot@board\x1b[0m:~# ./go\n[1] 2663\n4711\n"
            "WARN: stat /dev/cpu_dma failed: No such file\n\n";
        for (const std::string& saved :
             {withLineEnds(clean, "\r\n"), withLineEnds(clean, "\r"),
              withLineEnds(clean, "\x1b[0m\r\r\n"), withLineEnds(clean, "\n\n"),
              matches(file.name, "json$|xml$") ? clean : join(split(clean, ' '), "\u00a0"),
              "\xef\xbb\xbf" + clean, std::string(clean, 0, clean.find_last_not_of('\n') + 1),
              above + clean + "root@board:~# ", encoded(clean, QStringConverter::Utf16BE),
              gzipped(encoded(withLineEnds(clean, "\r\n"), QStringConverter::Utf16LE)),
              gzipped(clean.substr(0, 50)) + gzipped(clean.substr(50))}) {
            INFO(file.name << ": " << printable(saved, 80));
            CHECK(importRuns(inDrips(saved, random), file.options).at(0).run.series == expected);
        }
    }
}

TEST_CASE("a histogram that is cut at any byte is refused, whole, or marked as doubtful") {
    for (const KnownFile& file : knownFiles) {
        const std::string whole = dataFile(file.name);
        if (file.overflows == std::nullopt || matches(file.name, "verbose|log$|samples")) {
            continue; // a log that is cut between lines is a shorter log
        }
        for (std::size_t size = whole.size(); size-- > 0;
             size -= std::min<std::size_t>(size, (whole.size() - size) / 200)) {
            INFO(file.name << " cut to " << size);
            try {
                const Run run = imported(whole.substr(0, size), file.options);
                const Moments total = run.total().moments;
                CHECK(((total.samples == file.samples && total.maxNs == file.maxNs) ||
                       run.maxIsLowerBound() || warns(run, "no-histogram") ||
                       warns(run, "layout-assumed") || warns(run, "counts-differ")));
            } catch (const Failure& failure) {
                CHECK_THAT(failure.message, has(", line ") || has("is empty"));
            }
        }
    }
}

TEST_CASE("a torn last line is named, and never read as a smaller number") {
    for (const char* name :
         {"cyclictest-verbose.txt", "cyclictest-ns-summary.txt", "written/cyclictest-break.txt",
          "tools/rt-app-1.0.log", "tools/rtla-6.1-timerlat-top.txt"}) {
        CAPTURE(name);
        const std::string whole = dataFile(name);
        const std::string torn = whole.substr(0, whole.find_last_not_of('\n'));
        const Failure failure = failureOf([&] { imported(torn); });
        CHECK(failure.id == "truncated-file");
        CHECK_THAT(failure.message, has("line " + std::to_string(split(torn, '\n').size())));
    }
    const std::string packed = gzipped(dataFile("cyclictest-verbose.txt"));
    CHECK_THAT(failureOf([&] { imported(packed.substr(0, packed.size() - 3)); }).message,
               has("cut short"));
}

TEST_CASE("rows that are missing from a histogram are noticed") {
    auto lines = split(dataFile("cyclictest-histogram.txt"), '\n');
    lines.erase(lines.begin() + 150, lines.begin() + 160);
    CHECK_THAT(failureOf([&] { imported(join(lines, "\n")); }).message,
               has("should have 300 samples"));
    for (const int row : {2, 5}) { // the minimum's and a maximum's
        lines = split(dataFile("written/cyclictest-sparse.txt"), '\n');
        lines.erase(lines.begin() + row);
        CHECK_THAT(failureOf([&] { imported(join(lines, "\n")); }).message,
                   has("rows are missing"));
    }
}

TEST_CASE("cyclictest's unit is taken from the file where it shows, and else asked for") {
    const std::string inNs = dataFile("cyclictest-ns-histogram.txt");
    CHECK(failureOf([&] { imported(inNs); }).id == "unit-unknown");
    CHECK(imported(inNs, {.unitNs = 1}).total().moments.maxNs == 258'880);
    CHECK(imported("$ sudo cyclictest -mqN -h50\n" + inNs).total().moments.maxNs == 258'880);
    CHECK(failureOf([&] { imported("$ cyclictest -m $OPTIONS\n" + inNs); }).id == "unit-unknown");
    CHECK(imported("$ cyclictest -m $OPTIONS\n" + inNs, {.unitNs = 1}).total().moments.maxNs ==
          258'880);
    const Run verbose = imported(dataFile("cyclictest-ns-verbose.txt"), {.unitNs = 1});
    CHECK(statisticsOf(verbose.total()).samples == 20); // not added to its histogram
    CHECK(statisticsOf(verbose.total()).p50Ns == Approx(121'470).epsilon(0.01));
    CHECK(imported(dataFile("cyclictest-verbose.txt")).warnings.empty());
    CHECK(warns(imported("       0:       0:     300\n"), "unit-assumed"));
    // Early releases pad microseconds as later ones pad nanoseconds.
    CHECK(imported("T: 0 (  7) P:80 I:   10000 C:     500 Min:      21 Act:      30 Avg:      33 "
                   "Max:      77\n")
              .total()
              .moments.maxNs == 77'000);
    CHECK(failureOf([] { imported(dataFile("cyclictest-ns-summary.txt")); }).id == "unit-unknown");
    const Run overruled = imported(dataFile("cyclictest.json"), {.unitNs = 1});
    CHECK((overruled.total().moments.maxNs == 5'289'000 && warns(overruled, "unit-ignored")));
}

TEST_CASE("cyclictest's JSON gives the interval and the priority of its command line") {
    const Run run = imported(dataFile("cyclictest.json"));
    CHECK(run.plan.settings.nsOf(key::interval) == 1'000'000);
    CHECK(run.series.at(1).info.effective.valueOr(key::priority, 0) == 90);
}

TEST_CASE("what a file does not tell stays unknown") {
    const Statistics summary = statisticsOf(imported(dataFile("cyclictest-screen.txt")).total());
    CHECK_FALSE((summary.p50Ns || summary.stddevNs || summary.missedPeriods || summary.overflows));
    const Statistics overflowed =
        statisticsOf(imported(dataFile("cyclictest-histogram.txt")).total());
    CHECK(overflowed.p50Ns == 156'000);
    CHECK_FALSE((overflowed.p99Ns || overflowed.stddevNs)); // the rank is among the overflows

    auto lines = split(dataFile("cyclictest-verbose.txt"), '\n');
    lines.erase(lines.begin() + 20);
    const Run gappy = imported(join(lines, "\n"), {.deadline = 1s});
    CHECK((warns(gappy, "samples-lost") && verdictOf(gappy) == Verdict::None));

    const std::string screen = dataFile("written/xenomai-screen.txt");
    const Run counted = imported(screen.substr(0, screen.find("---|--param")));
    CHECK((counted.total().moments.samples == 2000 && warns(counted, "count-derived")));
    CHECK(statisticsOf(counted.total()).missedPeriods == 2U);
}

TEST_CASE("the worst sample survives what logs and terminals do to its line") {
    const std::string worst =
        "T: 0 (  7) P:90 I:1000 C:    100 Min:      3 Act:    4 Avg:    6 Max:     900";
    const std::string calm =
        "T: 1 (  8) P:90 I:1000 C:    100 Min:      3 Act:    4 Avg:    6 Max:      10\n";
    const std::string stream = "       0:       0:       5\n";
    std::string stamped;
    for (const std::string& line :
         split("# Histogram\n000005 000001\n# Min Latencies: 00005\n# Avg Latencies: 00452\n"
               "# Max Latencies: 00900\n# Histogram Overflows: 00001",
               '\n')) {
        stamped += "2026-01-02T03:04:05.1Z " + line + '\n';
    }
    for (const std::string& text :
         {"STDOUT: " + worst + '\n' + calm, worst + "\x1b[4;1H" + calm,
          stream + "^C       0:       1:     900\n", stream + "# Break value: 900\n", stamped,
          std::string("Index IRQ-000 Thr-000\n1 10 10\nover: 1 0\ncount: 11 10\nmin: 1 1\navg: 83 "
                      "1\nmax: 900 1\n"),
          std::string("Index Thr-000 Usr-000\n1 10 9\nover: 0 1\ncount: 10 10\nmin: 1 1\navg: 1 "
                      "91\nmax: 1 900\n")}) {
        INFO(text);
        CHECK(imported(text).total().moments.maxNs == 900'000);
    }
    CHECK(imported(stream + "[ 7.1] usb 1-1:       0:       1:     900\n").maxIsLowerBound());
    for (const std::string& text :
         {worst + "\nT: 1 (  8) P:90\n",
          std::string("== Sampling period: 100 us\nRTD|  1.000|  2.000|900.000| 0| 0|  1.000\n")}) {
        CHECK_THAT(failureOf([&] { imported(text); }).message, has("line 2"));
    }
    const std::string quiet =
        "hwlatdetect:  test duration 60 seconds\nLatency threshold: 10us\nSamples recorded: 0\n";
    CHECK(verdictOf(imported(quiet, {.deadline = 20us})) == Verdict::Met);
    CHECK_THAT(verdictSentence(imported(quiet, {.deadline = 5us})), has("threshold is above"));
}

TEST_CASE("a uname line above the results names their kernel") {
    for (const std::string version : {"#1 SMP PREEMPT_RT Debian 6.1.5-1 (2026-12-16)",
                                      "#3 SMP PREEMPT Mon Nov 14 15:24:35 UTC 2016"}) {
        Facts facts = imported("Linux pi 6.1.0-rt " + version + " aarch64 GNU/Linux\n" +
                               dataFile("cyclictest-screen.txt"))
                          .facts;
        CHECK(std::tie(facts["hostname"], facts["kernel_version"], facts["machine"]) ==
              std::tuple("pi", version, "aarch64"));
    }
}

TEST_CASE("runs in a row stay apart, and a run's screen is not added to its histogram") {
    for (const KnownFile& file : knownFiles) {
        INFO(file.name);
        const auto runs = importRuns(
            textSource("two", dataFile(file.name) + '\n' + dataFile(file.name)), file.options);
        // The CPUs or the rows of one run, or the same screen again.
        if (matches(
                file.name,
                R"(latency-hist|log$|samples|top.txt|hwnoise|(jitterdebugger|(signal|sigwait|pmq)test-2.10).txt)")) {
            CHECK(runs.size() == 1);
            continue;
        }
        REQUIRE(runs.size() == 2);
        CHECK(runs[1].run.name == "two (2 of 2)");
        CHECK(runs[1].run.total().moments.samples == file.samples);
    }
    const std::string screen =
        "T: 0 (  9) P:90 I:1000 C:    990 Min:      3 Act:    4 Avg:    6 Max:     731\n";
    const std::string histogram = dataFile("written/cyclictest-sparse.txt");
    CHECK(imported(screen + histogram.substr(histogram.find('\n'))).total().moments.samples ==
          2000);
}

TEST_CASE("what is no result, or is beyond a limit, is refused with its cause") {
    const auto idOf = [](const std::string& bytes) {
        return failureOf([&] { imported(bytes); }).id;
    };
    CHECK(idOf(" \n") == "empty-file");
    CHECK(idOf(readFile("/proc/self/exe").substr(0, 9000)) == "unknown-format");
    CHECK(idOf("Dear all,\nthe board took 12 of 14 runs.\n") == "unknown-format");
    CHECK(idOf(R"({"some": "thing"})") == "unknown-format");
    CHECK(idOf("T: 5000 (1) P:1 I:1 C: 1 Min: 1 Act: 1 Avg: 1 Max: 1\n") == "file-too-large");
    CHECK_THAT(failureOf([] { imported("{\n\"thread\": {\n,}}"); }).message, has("line 3"));
    std::size_t given = 0;
    const ImportSource endless{"endless", [&](std::span<char> buffer) {
                                   std::ranges::fill(buffer, '7');
                                   given += buffer.size();
                                   return buffer.size();
                               }};
    CHECK(failureOf([&] { importRuns(endless); }).id == "file-too-large");
    CHECK(given < maxLineBytes + 500'000);
    const Scratch scratch;
    std::filesystem::resize_file(scratch.write("huge", ""), maxImportBytes + 1);
    CHECK(failureOf([&] { fileSource(scratch.path("huge")); }).id == "file-too-large");
    CHECK(failureOf([&] { fileSource(scratch.path("")); }).id == "unreadable-file");
}
