// Tables of bare numbers.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;
using Layout = ImportOptions::Layout;

TEST_CASE("samples read the same in every dress") {
    const Tally expected = imported("latency_us\n12.5\n8.25\n1234.5\n7\n").total();
    CHECK(statisticsOf(expected).meanNs == 315'562.5);
    CHECK(std::tie(expected.moments.minNs, expected.moments.maxNs) == std::tuple(7000, 1'234'500));
    for (const char* text :
         {"12.5\n8.25\n1234.5\n7", "12,5\n8,25\n7\n1234,5\n", "Latenz\n12,5\n8,25\n1234,5\n7\n",
          "Run of 10 s\n\nlatency\n12.5\n\n8.25\n\"1,234.5\"\n7\n",
          "12.5 us\n8250 ns\n1.2345 ms\n7 µs\n", "Latency [ms]\n0.0125\n8.25e-3\n1.2345\n0.007\n",
          "latencyNs\n12500\n8250\n1234500\n7000\n", "Latency (\xb5s)\n12.5\n8.25\n1234.5\n7\n",
          "Board 7;;\n;;\nZeit;Latenz (µs);\n1;12,5;\n2;8,25;\n;;\n3;1.234,5;\n4;7;\n",
          "time_s,latency\ns,us\n0.1,12.5\n0.2,8.25\n0.3,1234.5\n0.4,7\nTotal,1262.25\n",
          "# cycle latency (us)\n0 12.5\n1 8.25\n2 1234.5\n3 7\nroot@board:~# ",
          "timestamp,cpu,latency_us\n9:00,0,12.5\n9:01,1,8.25\n9:02,0,1234.5\n9:03,1,7"}) {
        INFO(text);
        CHECK(imported(text).total().moments == expected.moments);
        CHECK(imported(text).total().histogram == expected.histogram);
    }
}

TEST_CASE("a list of samples gives exactly the figures of measuring them") {
    Random random(3);
    for (int round = 0; round < 20; ++round) {
        const auto samples = randomSamples(random, 1 + random() % 2000, 50, 5e9);
        std::string text = "latency_ns\n1\n";
        Tally expected = tallyOf({1});
        for (const std::int64_t ns : samples) {
            text += std::to_string(round % 2 == 0 ? ns : -ns) + '\n';
            expected.add(round % 2 == 0 ? ns : -ns, 0);
        }
        const Tally got = imported(text).total();
        CHECK(got.histogram == expected.histogram);
        CHECK(statisticsOf(got).p99Ns == statisticsOf(expected).p99Ns);
        CHECK(*statisticsOf(got).meanNs == Approx(*statisticsOf(expected).meanNs).epsilon(1e-12));
        CHECK(*statisticsOf(got).stddevNs ==
              Approx(*statisticsOf(expected).stddevNs).epsilon(1e-9));
    }
}

TEST_CASE("bins read the same in every dress, and cannot vouch for their maximum") {
    const Run run = imported("latency_us,count\n3,12\n4,1500\n9,2\n", {.deadline = 1s});
    CHECK(run.total().histogram.bins ==
          std::vector<Bin>{{3000, 4000, 12}, {4000, 5000, 1500}, {9000, 10'000, 2}});
    CHECK((warns(run, "max-unknown") && verdictOf(run) == Verdict::None));
    for (const char* text :
         {"3 12\n4 1500\n9 2\n", "count;bin\n12;3\n1 500;4\n2;9\n",
          "us\tsamples\n3\t12\n4\t1,500\n9\t2\n",
          "000003\t000012\n000004\t001500\n000005\t000000\n000009\t000002\n",
          "bucket,cpu0,cpu1,all\n3,10,2,12\n4,700,800,1500\n9,0,2,2\n",
          "cpu,bin,count\n0,3,12\n1,4,1500\n0,9,2\n",
          "lower_ns,upper_ns,count\n9000,10000,2\n3000,4000,12\n4000,5000,1500\n"}) {
        INFO(text);
        CHECK(imported(text).total().histogram == run.total().histogram);
    }
    const Statistics wide =
        statisticsOf(imported("bin_us,count\n0,5\n10,90\n20,5\n>=30,1\n").total());
    CHECK(std::tie(wide.samples, wide.overflows, wide.maxNs, wide.p50Ns) ==
          std::tuple(101U, 1U, 30'000, 19'999));
    CHECK_FALSE(wide.meanNs);
}

TEST_CASE("the Latency Box's last line is its overflows") {
    std::vector<std::string> lines(1000, "0");
    lines[10] = "70";
    lines[25] = "3";
    const Run clean = imported(join(lines, "\n"));
    CHECK(std::tie(clean.plan.test, clean.series.at(0).tally.moments.maxNs) ==
          std::tuple("external", 25'000));
    CHECK_FALSE(clean.maxIsLowerBound());
    lines.back() = "2";
    const Run overflowed = imported(join(lines, "\r\n"));
    CHECK(std::tuple(statisticsOf(overflowed.total()).samples,
                     statisticsOf(overflowed.total()).overflows) == std::tuple(75U, 2U));
    CHECK(overflowed.maxIsLowerBound());
    lines.resize(600);
    CHECK(failureOf([&] { imported(join(lines, "\n")); }).id == "layout-unknown");
    CHECK(imported(join(lines, "\n"), {.layout = Layout::Samples}).total().moments.samples == 600);
}

TEST_CASE("a table that could mean two things is refused until the user says which") {
    const std::string numbered = "0,12\n1,9\n2,14\n3,11\n";
    CHECK(failureOf([&] { imported(numbered); }).id == "layout-unknown");
    CHECK(imported(numbered, {.layout = Layout::Samples}).total().moments.samples == 4);
    CHECK(imported(numbered, {.layout = Layout::Bins}).total().moments.samples == 46);
    CHECK(failureOf([] { imported("12,5\n8,25\n9,1\n"); }).id == "ambiguous-file");
    CHECK(failureOf([] { imported("latency\n\"1,234\"\n\"2,345\"\n"); }).id == "ambiguous-file");
    CHECK(warns(imported("5\n6\n"), "unit-assumed"));
    CHECK(imported("5\n6\n", {.unitNs = 1'000'000}).total().moments.maxNs == 6'000'000);
}

TEST_CASE("the columns that hold latencies are found, and no others are counted") {
    for (const char* text :
         {"seq,jitter_us,end_to_end_latency_us\n1,1,12\n2,2,900\n3,1,7\n",
          "cycle,expected_ns,latency_us\n1,1000000,12\n2,2000000,900\n3,3000000,7\n",
          "latency_us,timestamp\n7,100\n12,200\n900,300\n",
          "latency_us,overrun_count\n12,0\n900,1\n7,1\n",
          "test,latency_us\nidle,12\nidle,7\nmax load,900\n", "latency_us\n7,5\n12,25\n900,0\n",
          "latency_us,count,cumulative_count\n7,1,1\n12,1,2\n900,1,3\n",
          "# Histogram\nbin,count\n7,2\n900,1\n", "cpu0,cpu1\n7,900\n12,\n"}) {
        INFO(text);
        const Moments total = imported(text).total().moments;
        CHECK(std::tie(total.samples, total.maxNs) == std::tuple(3U, 900'000));
    }
    const Run aggregated = imported("time,latency_us,max\n1,5,900\n2,4,20\n");
    CHECK((warns(aggregated, "columns-ignored") && aggregated.maxIsLowerBound()));
    CHECK(countAbove(imported("Bin,Frequency\n10,5\n20,4\n30,9\nMore,0\n").total(), 20'000).count ==
          9);
    CHECK(failureOf([] { imported("Nr;Latenz (ns)\n1;12.345\n2;987\n"); }).id == "ambiguous-file");
    CHECK(failureOf([] { imported("cycle,latency_us\n1,12\n2,"); }).id == "truncated-file");
    CHECK_THAT(failureOf([] { imported("12\n#####\n13\n"); }).message, has("line 2"));
}

TEST_CASE("unlike columns are never pooled, and the user may name one") {
    for (const auto& [text, names] : std::initializer_list<std::pair<const char*, const char*>>{
             {"1 70.5 20.5\n2 95 45.5\n3 71.5 21.5\n", "columns 2 and 3"},
             {"n,irq_latency_us,thread_latency_us\n1,70,20\n2,95,45.5\n",
              "\"irq_latency_us\" and \"thread_"},
             {"t,lat_p50_us,lat_p99_us\n1,70,20\n2,95,45.5\n", "\"lat_p50_us\" and"},
             {"id,period_us,error\n1,70,20\n2,95,45.5\n", "\"period_us\" and \"error\""}}) {
        CAPTURE(text);
        CHECK_THAT(failureOf([text = text] { imported(text); }).message, has(names));
        CHECK(imported(text, {.columns = {"3"}}).totalMoments().maxNs == 45'500);
        CHECK(imported(text, {.columns = {"3", "2"}}).totalMoments().maxNs == 95'000);
    }
    const std::string summed = "min_us,avg_us,max_us\n1,5,900\n2,4,20\n";
    CHECK_FALSE(imported(summed, {.columns = {"MAX_us"}}).maxIsLowerBound());
    CHECK(imported(summed, {.columns = {"avg_us"}}).maxIsLowerBound());
    CHECK_THAT(failureOf([&] { imported(summed, {.columns = {"4"}}); }).message,
               has("no column \"4\"") && has("\"max_us\""));
    CHECK(imported("bin_us,idle,loaded\n1,5,0\n2,3,9\n", {.columns = {"loaded"}})
              .totalMoments()
              .samples == 9);
    CHECK_THAT(failureOf([] { imported("time,latency_us\n1,\n2,\n"); }).message, has("is empty"));
    CHECK(warns(imported(dataFile("cyclictest.json"), {.columns = {"1"}}), "column-not-used"));
}

TEST_CASE("no note, quote or empty cell loses a sample in silence") {
    for (const char* text :
         {"900,cable pulled\n12\n7\n", "latency_us,note\n12\n900,a,b\n7\n",
          "note,latency_us\n#1 of 3,900\n2\" pipe,12\n\"a\n5000,\"\"b\"\"\",7\n",
          "latency_us note\n12\n900 cable was pulled\n7\n", "value,unit\n12,us\n0.9,ms\n7000,ns\n",
          "12\n900 # cable\n7\n", "latency_us\n12\n900\nlatency_us\n7\n"}) {
        INFO(text);
        const Moments total = imported(text).totalMoments();
        CHECK(std::tie(total.samples, total.maxNs) == std::tuple(3U, 900'000));
    }
    for (const char* text :
         {"latency_us,note\n5,\"open\n900,a\n", "latency_us,note\n5,\"a\" b\n900,\"c\"\n7,d\n",
          "note,latency_us\n\"a\" b,900,\"c\"\nx,5\n", "note,latency_us\na,7,900\nx,5\ny,6\n",
          "bin_us,count\n1,\n2,\n", "bin_us,count\n#DIV/0!,9\n2,340\n",
          "note,latency_us\nx,5\nmax,900\n", "900 cable pulled\n12\n7\n"}) {
        INFO(text);
        CHECK_THAT(failureOf([&] { imported(text); }).message, has(", line "));
    }
    for (const char* text : {"cpu,latency_us\n0,5\n1,\n0,6\n", "latency_us\n5\n#900\n6\n"}) {
        CHECK(warns(imported(text), "lines-ignored"));
    }
}

TEST_CASE("a note beside decimal commas, or an empty one between blanks, hides no digit or row") {
    const Moments total = imported("7,17\n43,32;usb\n42,77;n/a\n13,47\n").totalMoments();
    CHECK(std::tuple(total.samples, total.maxNs) == std::tuple(4, 43'320));
    for (const char* text : {"note latency_us\n\"#2 try\" 34\n 25\n 12\n",
                             "note latency_us cpu\nms 48,15 0\n 23,25 1\n 34,06 0\n", "17,00\n"}) {
        CHECK(failureOf([&] { imported(text); }).id == "ambiguous-file");
    }
}

TEST_CASE("a mark that could group thousands never makes a spike small") {
    const auto maxNs = [](const std::string& text, std::optional<bool> comma = {}) {
        return imported(text, {.decimalComma = comma}).totalMoments().maxNs;
    };
    CHECK(maxNs("latency_us\n12\n1,250\n13\n980\n") == 1'250'000);
    for (const std::size_t before : {2, 5000}) { // within the rows that show the shape, and beyond
        const std::string text =
            "latency_us\n" + join(std::vector<std::string>(before, "980"), "\n") + "\n1.250\n13\n";
        CHECK_THAT(failureOf([&] { imported(text); }).message,
                   has("line " + std::to_string(before + 2) + ": the mark inside"));
        CHECK(maxNs(text, true) == 1'250'000);
        CHECK(maxNs(text, false) == 980'000);
        CHECK(maxNs(text + "7.5\n") == 980'000);
    }
}

TEST_CASE("a table that may hide a longer latency gives no pass") {
    CHECK(warns(imported("sample,latency_us,note\n1,12,idle\n2,15,\"\n3,480,\"\n4,13,disk\n"),
                "lines-ignored"));
    CHECK_FALSE(warns(imported("sample,latency_us,note\n1,12,\"two\nlines, of text\"\n2,15,\n"),
                      "lines-ignored"));
    CHECK(warns(imported("sample,latency (x1000 us)\n1,15\n2,25\n"), "unit-assumed"));
    CHECK(failureOf([] { imported("idle_latency_us,loaded_us\n12,40\n13,480\n11,50\n"); }).id ==
          "column-unknown");
    CHECK(imported("latency_us,period_us\n12,1000\n9,1000\n").totalMoments().maxNs == 12'000);
    CHECK_THAT(failureOf([] {
                   imported("Range (us),Count\n0-10,5\n10-200,1\n", {.layout = Layout::Samples});
               }).message,
               has("ranges"));
    CHECK(failureOf([] { imported("n,latency_us\n10,12\n20,15\n30,48\n"); }).id ==
          "layout-unknown");
    CHECK(imported("| n | latency (us) |\n|---|---|\n| 1 | 12 |\n| 2 | 480 |\n")
              .totalMoments()
              .samples == 2);
}

TEST_CASE("only a unit that is whole in a title counts") {
    CHECK(imported("latency_ms?\n2\n").totalMoments().maxNs == 2'000'000);
    for (const char* text : {"Latency (?s)\n2\n", "Latency (\ufffds)\n2\n", "Model S\n2\n",
                             "Board 7, second try\n2\n"}) {
        CHECK(warns(imported(text), "unit-assumed"));
    }
}

TEST_CASE("a bad cell is refused with its line, wherever it stands") {
    for (const std::string bad : {"NaN", "n/a", "#DIV/0!", "12x", "inf", "1e30"}) {
        for (const std::string before : {"", "7,"}) {
            for (std::size_t row = 1; row <= 4; ++row) {
                std::vector<std::string> lines(5, before + "5.5");
                lines[0] = before.empty() ? "latency_us" : "cpu,latency_us";
                lines[row] = before + bad;
                INFO(join(lines, " / "));
                CHECK_THAT(failureOf([&] { imported(join(lines, "\n") + '\n'); }).message,
                           has("line " + std::to_string(row + 1) + ':'));
            }
        }
    }
    CHECK(warns(imported("5.5\n6.5\nand then it hung\n"), "lines-ignored"));
    CHECK_THAT(failureOf([] {
                   imported("5.5\n" + join(std::vector<std::string>(2000, "words"), "\n"));
               }).message,
               has("line 2:"));
    CHECK(failureOf([] { imported("000001\t000010\n000002\t000000\n000003\t000"); }).id ==
          "truncated-file");
    CHECK_THAT(failureOf([] { imported("bin,count\n1,5\n1,6\n"); }).message, has("occurs twice"));
}
