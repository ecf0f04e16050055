// What is particular to each tool's format: its traps, and its signs that a run was not valid.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

#include <QString>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// "met", "missed", or the first reason for no verdict.
std::string outcomeOfFile(const std::string& text, Nanoseconds deadline = 1s) {
    const Judgement judgement = judgementOf(imported(text, {.deadline = deadline}));
    return judgement.verdict == Verdict::Missed ? "missed"
           : judgement.verdict == Verdict::Met  ? "met"
                                                : judgement.reasons.at(0).id;
}

std::string edited(const std::string& name, const char* from, const char* to) {
    REQUIRE(contains(dataFile(name), from));
    return QString::fromStdString(dataFile(name)).replace(from, to).toStdString();
}

std::string threadLine(int thread, int priority, int intervalUs, int cycles) {
    return QString("T: %1 (  30%1) P:%2 I:%3 C: %4 Min:      3 Act:    4 Avg:    5 Max:      41\n")
        .arg(thread)
        .arg(priority)
        .arg(intervalUs)
        .arg(cycles)
        .toStdString();
}

} // namespace

TEST_CASE("a file that shows that its run was not valid gives no verdict") {
    for (const auto& [name, from, to, reason] : std::initializer_list<std::array<const char*, 4>>{
             {"written/latmus-screen.txt", "|     0|    00", "|     2|    00", "left-co-kernel"},
             {"written/latmus-plot.txt", "# min", "# IN-BAND SWITCHES: 1\n# min", "left-co-kernel"},
             {"tools/pmqtest-2.10.txt", "TO 0", "TO 1", "samples-lost"},
             {"tools/pmqtest-2.10.json", "count\": 0", "count\": 1", "samples-lost"},
             {"tools/sigwaittest-2.10.txt", ", Min  122, Cur 8075, Avg 1678, Max 8075",
              " (not yet ready)", "no-samples"},
             {"tools/stress-ng-0.12.txt", "743 samples", "10000 samples", "samples-lost"},
             {"tools/stress-ng-0.12.txt", "1 cyclic", "4 cyclic", "series-left-out"},
             {"tools/rt-app-1.0.log", " 40977 ", " -4097 ", "periods-missed"},
             {"tools/rtla-7.2-timerlat-top.txt", "#1720", "#20  ", "thread-starved"},
             {"tools/rtla-7.2-timerlat-top.txt", "ALL #", "9 (1.00%) events missed\nALL #",
              "samples-lost"},
             {"tools/rtla-7.2-hwnoise.txt", " 9460 ", "    0 ", "no-samples"},
             {"written/hwlatdetect-delta.txt", "test finished", "^Cinterrupted", "stopped-early"},
             {"written/rteval.txt", "v3.9", "v3.1", "max-unknown"},
             {"written/rteval.txt", "cyclictest", "rtla timerlat", "max-unknown"},
             {"written/rteval.xml", "<system", "<abort_report/><system", "stopped-early"}}) {
        CAPTURE(name, to);
        CHECK(outcomeOfFile(dataFile(name)) == "met");
        CHECK(outcomeOfFile(edited(name, from, to)) == reason);
    }
    CHECK(outcomeOfFile(dataFile("tools/stress-ng-0.19-full.txt")) == "samples-lost");
    CHECK(outcomeOfFile(dataFile("written/cyclictest-break.txt")) == "stopped-early");
    CHECK(outcomeOfFile(dataFile("tools/rtla-7.2-osnoise-quiet.txt")) == "no-samples");
    // Its user thread did not get to the worst wake-up.
    CHECK(outcomeOfFile(dataFile("tools/rtla-7.2-timerlat-top-stopped.txt"), 5ms) == "missed");
}

TEST_CASE("a thread with too few cycles for its interval was starved") {
    const std::string first = threadLine(0, 80, 1000, 60'000);
    CHECK(outcomeOfFile(first + threadLine(1, 80, 1500, 39'990)) == "met");
    CHECK(outcomeOfFile(first + threadLine(1, 80, 1500, 30'000)) == "thread-starved");
    CHECK(outcomeOfFile(first + threadLine(1, 80, 1500, 0)) == "no-samples");
}

TEST_CASE("a binned maximum is met only if all of its bin is within the deadline") {
    const std::string file = dataFile("tools/rtla-7.2-osnoise-hist.txt"); // in bins of 50 µs
    CHECK(outcomeOfFile(file, 6999us) == "missed");
    CHECK(outcomeOfFile(file, 7049us) == "max-rounded");
    CHECK(outcomeOfFile(file, 7050us) == "met");
    CHECK(outcomeOfFile("Index CPU-001\n0 90\nover: 0\ncount: 90\nmin: 0\navg: 0\nmax: 0\n") ==
          "max-unknown");
    const Run large =
        imported("Index   Thr-001\n2     200000000 \nover:         1 \n"
                 "count:200000001 \nmin:          2 \navg:          2 \nmax:        700 \n");
    CHECK(std::tuple(large.totalMoments().samples, large.totalMoments().maxNs) ==
          std::tuple(200'000'001U, 700'000));
}

TEST_CASE("cyclictest's footer alone gives the maximum, and the count if it has one") {
    const std::string histogram = dataFile("cyclictest-histogram.txt");
    const Run counted = imported(histogram.substr(histogram.find("# Total")));
    CHECK(std::tuple(counted.totalMoments().samples, counted.totalMoments().maxNs) ==
          std::tuple(574U, 5'289'000));
    const std::string sparse = dataFile("tools/cyclictest-2.10-histogram.txt");
    const Run uncounted = imported(sparse.substr(sparse.find("# Min")));
    CHECK((uncounted.totalMoments().maxNs == 5'608'000 && warns(uncounted, "count-unknown")));
}

TEST_CASE("cyclictest's logs are read as its source writes them") {
    const Run zeros = imported("       0:       0:       0\n       0:       0:       0\n"
                               "       0:       2:       7\n       0:       2:       0\n"
                               "       0:       4:       3\n");
    CHECK((zeros.totalMoments().samples == 5 && !zeros.maxIsLowerBound()));
    const Run verbose = imported(dataFile("tools/cyclictest-2.10-verbose.txt")); // -i1000 -d500
    CHECK(verbose.series.at(0).info.effective.get(key::interval) == 1000us);
    CHECK(verbose.series.at(1).info.effective.get(key::interval) == 1500us);
    CHECK(imported("Thread 0 Interval: 1500\n       0:       0:       7\n").elapsedNs == 0);

    const std::string sparse = dataFile("tools/cyclictest-2.10-histogram.txt");
    CHECK_THAT(imported(sparse).warnings.at(0).message, has("does not show where it ends"));
    CHECK_THAT(imported("# cyclictest -q -h 300\n" + sparse).warnings.at(0).message,
               has("ends at 300 µs"));
    CHECK(warns(imported(threadLine(0, 2, 1000, 10)), "low-priority"));
    CHECK_FALSE(warns(imported(threadLine(0, 80, 1000, 10)), "low-priority"));
}

TEST_CASE("a live file's count may differ a little from its rows") {
    const Run run = imported(edited("written/latency-hist.txt", "samples: 1000", "samples: 1002"));
    CHECK((run.totalMoments().samples == 1000 && warns(run, "counts-differ")));
    CHECK_THAT(failureOf([] {
                   imported(edited("written/latency-hist.txt", "samples: 1000", "samples: 2000"));
               }).message,
               has("add up to 1,000"));
}

TEST_CASE("HdrHistogram's files need their unit, and each tag is a run") {
    for (const char* name : {"tools/hdr-2.1.11.hgrm", "tools/hdr-2.1.11.hlog"}) {
        CHECK(failureOf([&] { imported(dataFile(name)); }).id == "unit-unknown");
    }
    const auto runs = importRuns(
        textSource("log", edited("tools/hdr-2.1.11.hlog", "\n2.000,", "\nTag=late,2.000,")),
        {.unitNs = 1});
    REQUIRE(runs.size() == 2);
    CHECK(std::tuple(runs[0].run.totalMoments().samples, runs[1].run.totalMoments().samples) ==
          std::tuple(20U, 10U));
    CHECK_THAT(failureOf([] {
                   imported(edited("tools/hdr-2.1.11.hlog", "HISTFAAA", "HISTAAAAAAAA"));
               }).message,
               has("line 3") && has("cannot be decoded"));
}

TEST_CASE("jitterdebugger's raw samples are those of its CSV, from a board of either word size") {
    const std::string raw = dataFile("tools/jitterdebugger-samples.raw");
    std::string narrow;
    for (std::size_t at = 0; at < raw.size(); at += 28) {
        narrow += raw.substr(at, 8) + raw.substr(at + 12, 4) + raw.substr(at + 20, 8);
    }
    const Tally expected = imported(dataFile("tools/jittersamples.csv")).total();
    CHECK(imported(raw).total() == expected);
    CHECK(imported(narrow).total() == expected);
    CHECK(failureOf([&] { imported(raw.substr(0, raw.size() - 3)); }).id == "truncated-file");
}

TEST_CASE("a log of several tools gives a run for each, and a long one is refused") {
    const std::string both =
        dataFile("written/hwlatdetect.txt") + dataFile("cyclictest-screen.txt");
    const auto runs = importRuns(textSource("log", both));
    REQUIRE(runs.size() == 2);
    CHECK(std::tuple(runs[0].run.plan.test, runs[1].run.plan.test) ==
          std::tuple("hardware", "timer"));
    CHECK_THAT(failureOf([&] { imported(both + std::string(6000, '\n')); }).message,
               has("both hwlatdetect and cyclictest"));
}

TEST_CASE("a format that is known and cannot be read is refused by its name") {
    for (const auto& [text, name] : std::initializer_list<std::pair<std::string, const char*>>{
             {"core\tindex\tvalue\n0\t1\t500\n0\t2\t7\n", "rteval's raw histogram"},
             {"1 10 10\nover: 0 0\ncount: 10 10\n", "rtla without its header"},
             {"RTH|     lat min|     lat avg|     lat max|    jit fast|    jit slow\nRTD| 1| 2| 3| "
              "4| 5\n",
              "preempt test"},
             {"stress-ng: info:  [7] dispatching hogs: 2 cpu\n", "stress-ng"},
             {"#idx perf run period start end rel_st\n0 1 2 3 4 5 6\n", "rt-app"},
             {"   rteval (v3.9) report\n   Command: cyclictest -qmu\n",
              "rteval's report has no statistics"},
             {"64 bytes from 127.0.0.1: icmp_seq=1 ttl=64 time=0.05 ms\n", "ping"},
             {"# tracer: hwlat\n1 2\n", "kernel trace"}}) {
        CHECK_THAT(failureOf([text = text] { imported(text); }).message,
                   has(name) && has(", line "));
    }
}
