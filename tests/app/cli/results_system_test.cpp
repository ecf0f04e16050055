// latlab import, export and compare.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/stores.h"

#include <QRegularExpression>
#include <QXmlStreamReader>
#include <QtEndian>
#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome inShell(const std::string& script) {
    return execute({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM", "sh",
                    "-c", "latlab() { " + shellWord(built("latlab")) + " \"$@\"; }; " + script});
}

/// The texts of an XML document. The test fails if it is not well formed, or has an element "b".
std::string textsIn(const std::string& document) {
    QXmlStreamReader xml(QByteArray::fromStdString(document));
    std::string texts;
    while (!xml.atEnd()) {
        xml.readNext();
        REQUIRE(xml.name().toString().toStdString() != "b");
        texts += xml.text().toString().toStdString();
    }
    REQUIRE(xml.errorString().toStdString().empty());
    return texts;
}

} // namespace

TEST_CASE("import takes files and standard input, and all of them or none") {
    const Scratch scratch;
    const Json runs = latlabSays({"import", dataPath("cyclictest.json"), dataPath("oslat.txt"),
                                  "--tag", "old", "--json"})
                          .json();
    REQUIRE(runs.size() == 2);
    CHECK(runs[0]["total"]["overflows"] == 159);
    CHECK(runs[0]["total"]["missed_periods"].is_null());
    CHECK(runs[0]["started_at"].get<std::string>().starts_with("2026-12-25T14:11"));
    CHECK(latlabSays({"show", "1", "--json"}).json() == runs[0]);
    const Outcome piped =
        inShell("gzip -c " + shellWord(dataPath("cyclictest-ns-histogram.txt")) +
                " | latlab import --unit ns --name Piped --deadline 200us --json");
    CHECK(std::tuple(piped.status, piped.json()[0]["total"]["max_ns"]) == std::tuple(1, 258'880));

    const Outcome refused = latlabSays(
        {"import", dataPath("oslat.txt"), scratch.write("bad.csv", "5.5\n6x\n7\n"), "--json"});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.json()["error"]["message"], has("\"bad.csv\", line 2"));
    CHECK(latlabSays({"runs", "--json"}).json().size() == 3);
    CHECK(latlabSays({"runs", "--tag", "old", "--test", "noise", "--json"}).json() ==
          Json::array({runs[1]}));
    CHECK(latlabSays({"runs", "--search", "PIPED timer", "--json"}).json().size() == 1);
    CHECK(latlabSays({"run", "--again", "1"}).status == 2);
}

TEST_CASE("a long log streams in constant memory, and Ctrl-C stores nothing") {
    const Scratch scratch;
    const std::string log =
        R"(awk 'BEGIN { for (i = 0; i < 4000000; i++) printf "%8d:%8d:%8d\n", 0, i, 5 + i % 90 }')";
    // The log is 108 MB, and the program may have 64 MB of data.
    const Outcome outcome = inShell(log + " | (ulimit -d 65536; latlab import --json)");
    CHECK(outcome.json().at(0)["total"]["samples"] == 4'000'000);

    Process waiting({built("latlab"), "import", "-"});
    REQUIRE(waitUntil(
        [&] { return std::filesystem::exists(scratch.path("data/latency-lab/runs.db-wal")); }));
    waiting.signal(SIGINT);
    CHECK(waiting.finish().status == 130);
    CHECK(latlabSays({"runs", "--json"}).json().size() == 1);
}

TEST_CASE("a report as PDF has every heading that its HTML has, wherever the pages break") {
    const Scratch scratch;
    // Some of these runs missed their deadline.
    REQUIRE(latlabSays({"import", LATLAB_SOURCE_DIR "/resources/samples.latlab"}).status == 1);
    for (const std::string runs : {"1", "1 2", "4 3", "2 3 1", "1 2 3 4"}) {
        const std::string path = scratch.path("report");
        const std::string command = "latlab export " + runs + " -o " + shellWord(path);
        REQUIRE(inShell(command + " --format html").status == 0);
        const auto html = QString::fromStdString(readFile(path));
        REQUIRE(inShell(command + " --format report-pdf").status == 0);
        const auto text = QString::fromStdString(execute({"pdftotext", path, "-"}).output)
                              .simplified()
                              .normalized(QString::NormalizationForm_KC); // "ff" is a ligature
        qsizetype position = 0;
        for (const auto& heading : QRegularExpression("<h[23][^>]*>([^<]*)").globalMatch(html)) {
            INFO(runs + ": " + heading.captured(1).toStdString());
            position = text.indexOf(heading.captured(1).normalized(QString::NormalizationForm_KC),
                                    position + 1);
            REQUIRE(position > 0);
        }
        CHECK(position > 0);
    }
}

TEST_CASE("every format is exported with no display, and a name stays text") {
    const Scratch scratch;
    const std::string name = "<b>x</b> =1+1 a\"b,c";
    REQUIRE(latlabSays({"run", "--loops", "200", "--deadline", "1h", "--name", name}).status == 0);
    REQUIRE(latlabSays({"import", dataPath("cyclictest-histogram.txt")}).status == 0);
    const auto exported = [&](const std::string& file, const std::string& words) {
        const Outcome outcome =
            inShell("latlab export -o " + shellWord(scratch.path(file)) + ' ' + words);
        REQUIRE(std::tie(outcome.status, outcome.errors) == std::tuple(0, ""));
        return readFile(scratch.path(file));
    };
    const std::string png = exported("a.png", "1 --size 800x450 --dpi 254");
    CHECK(std::pair(qFromBigEndian<int>(&png.at(16)), qFromBigEndian<int>(&png.at(20))) ==
          std::pair(800, 450));
    CHECK(qFromBigEndian<int>(&png.at(png.find("pHYs") + 4)) == 10'000);
    for (const std::string words : {"1", "1 --plot tail", "1 --plot timeline --dark",
                                    "1 --plot osadl", "1 2 --stacked --normalised"}) {
        const std::string svg = exported("a.svg", words);
        CHECK_THAT(textsIn(svg), has(name) && has("samples") && has("max ") && has("priority"));
        CHECK_THAT(svg, !has("<image"));
    }
    CHECK_THAT(textsIn(exported("a.svg", "2 --reference beaglebone-timer")),
               has("159 overflows") && has("Toyooka") && has("293 µs"));
    CHECK_THAT(exported("a.pdf", "1 2"), has("%PDF") && has("/Font") && !has("/Subtype /Image"));
    CHECK_THAT(exported("b.pdf", "1 --format report-pdf"), has("%PDF") && !has("/Subtype /Image"));
    const std::string html = exported("a.html", "1 2");
    CHECK_THAT(html, has("&lt;b&gt;x") && has("<svg") && has("latlab run --loops 200") &&
                         has("Clock source") && has("What differed"));
    CHECK_THAT(html, !has("<b>") && !has("src=") && !has("href=") && !has("<script"));
    CHECK_THAT(textsIn(exported("a.xml", "1")), has("Met the 1 h deadline"));
    CHECK(Json::parse(exported("a.json", "1")).at(0)["name"] == name);

    // The steps of OSADL's plotting script.
    exported("a.txt", "2");
    const std::string file = shellWord(scratch.path("a.txt"));
    CHECK(inShell("grep 'Max Latencies' " + file + " | tr ' ' '\\n' | sort -n | tail -1").output ==
          "05289\n");
    CHECK(inShell("grep -v -e '^#' -e '^$' " + file +
                  " | tr ' ' '\\t' | cut -f3 | awk '{s += $1} END {print s}'")
              .output == "177\n");
}

TEST_CASE("a failed export leaves the file that was there") {
    const Scratch scratch;
    REQUIRE(latlabSays({"import", dataPath("cyclictest-screen.txt")}).status == 0);
    std::filesystem::create_directory(scratch.path("out"));
    const std::string path = scratch.write("out/plot.png", "precious");
    for (const std::string words : {"7", "1 --format cyclictest", "1 --plot timeline",
                                    "1 --size 5x5", "1 --reference nobody"}) {
        CHECK(inShell("latlab export -o " + shellWord(path) + ' ' + words).status == 2);
    }
    const Outcome tooLarge =
        inShell("ulimit -f 80; latlab export 1 --size 6000x4000 -o " + shellWord(path));
    CHECK_THAT(tooLarge.errors, has("Cannot save") && has("too large"));
    CHECK(readFile(path) == "precious");
    CHECK(std::ranges::distance(std::filesystem::directory_iterator(scratch.path("out"))) == 1);
}

TEST_CASE("a colleague gets the same run, but the file cannot make them run its command") {
    const Scratch scratch;
    const std::string mark = scratch.path("mark");
    Json sent =
        latlabSays({"run", "--loops", "300", "--load", "command:run=touch " + mark, "--json"})
            .json();
    REQUIRE(std::filesystem::remove(mark));
    REQUIRE(latlabSays({"export", "1", "-o", scratch.path("a.latlab")}).status == 0);
    const Words theirs{"--db", scratch.path("theirs.db"), "--json"};
    CHECK(latlabSays(Words{"import", scratch.path("a.latlab")} + theirs).json() ==
          Json::array({sent}));
    CHECK(latlabSays(Words{"check", "--run", "1"} + theirs).json()["checks"] ==
          latlabSays({"check", "--run", "1", "--json"}).json()["checks"]);
    CHECK(latlabSays(Words{"run", "--again", "1", "--target", "local"} + theirs)
              .json()["error"]["id"] == "not-repeatable");
    CHECK_FALSE(std::filesystem::exists(mark));
    CHECK(latlabSays(Words{"import", scratch.path("a.latlab"), "--deadline", "1ns"} + theirs)
              .status == 1);
}

TEST_CASE("no run is lost when the program has looked at its own database as a file") {
    const Scratch scratch;
    const std::string path = scratch.path("runs.db");
    {
        Stores store(path);
        store.addRuns(importRuns(fileSource(dataPath("oslat.txt"))));
        for (const char* suffix : {"", "-shm", "-wal"}) { // as a file dialog does
            readFile(path + suffix);
        }
        REQUIRE(latlabSays({"runs", "--db", path}).status == 0);
        store.addRuns(importRuns(fileSource(dataPath("oslat.txt"))));
        REQUIRE(latlabSays({"import", dataPath("oslat.txt"), "--db", path}).status == 0);
    }
    CHECK_FALSE(std::filesystem::exists(path + "-wal"));
    CHECK(Stores(path).listRuns().size() == 3);
}

TEST_CASE("compare prints the differences of two real runs") {
    const Scratch scratch;
    const Json first = latlabSays({"run", "--loops", "100", "--json"}).json();
    const Json second = latlabSays({"run", "--loops", "100", "--interval", "700us", "--load",
                                    "cpu:percent=10", "--json"})
                            .json();
    const Json comparison = latlabSays({"compare", "1", "2", "--json"}).json();
    CHECK(comparison["runs"] == Json::array({first, second}));
    CHECK(comparison["against_first"][0]["difference"]["max_ns"] ==
          second["total"]["max_ns"].get<double>() - first["total"]["max_ns"].get<double>());
    CHECK(std::ranges::count(comparison["differences"], Json{{"topic", "settings"},
                                                             {"name", "interval"},
                                                             {"values", {"1 ms", "700 µs"}}}) == 1);
    CHECK_THAT(latlabSays({"compare", "1", "2"}).output, has("B − A") && has("percent=10"));
    CHECK(latlabSays({"compare", "1"}).status == 2);
    CHECK(latlabSays({"compare", "1", "9"}).status == 2);
}

TEST_CASE("two real kernels, and cyclictest on one of them, can be compared", "[long]") {
    const Scratch scratch;
    const Words run{"--loops", "2000", "--interval", "499us", "--priority", "99"};
    REQUIRE(Board({"--counted", "--kernel", "plain", "--append", "preempt=none"}).run(run).status ==
            0);
    const Board board({"--counted"});
    REQUIRE(board.run(run).status == 0);
    const std::string output = board.shell("uname -a; cyclictest -m -p99 -i499 -l2000 -q -h400");
    REQUIRE(latlabSays({"import", scratch.write("cyclictest", output)}).status == 0);
    const Json comparison = latlabSays({"compare", "2", "1", "3", "--json"}).json();
    std::map<std::string, Json> differences;
    for (const Json& difference : comparison["differences"]) {
        differences[difference["name"]] = difference["values"];
    }
    CHECK((differences["Preemption"].at(0) == "PREEMPT_RT" &&
           differences["Preemption"].at(2) == "PREEMPT_RT"));
    CHECK(differences["preempt"] == Json::array({"absent", "none", nullptr}));
    CHECK(comparison["runs"][2]["total"]["samples"] == 2000);
    CHECK(std::abs(comparison["against_first"][1]["difference"]["p50_ns"].get<double>()) < 1500);
}
