#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "agent/common/util/units.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <QString>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("times are read exactly in every unit") {
    CHECK(parseTime("250us") == 250us);
    CHECK(parseTime("250µs") == 250us);
    CHECK(parseTime(" 250 μs ") == 250us);
    CHECK(parseTime("1.5ms") == 1500us);
    CHECK(parseTime("0.000000001s") == 1ns);
    CHECK(parseTime(".5min") == 30s);
    CHECK(parseTime("2h") == 2h);
}

TEST_CASE("the length of a run is read as cyclictest's users write it") {
    CHECK(parseLength("1m") == 1min);
    CHECK(parseLength("1h30m") == 90min);
    CHECK(parseLength("1D 2H 3min 4.5s") == 26h + 3min + 4500ms);
    CHECK(parseLength("250ms") == 250ms);
    CHECK(parseLength("0") == 0s);
    for (const char* text : {"1h30", "30m1h", "1m1m", "90", "h", "", "-1m", "1h-5m"}) {
        CAPTURE(text);
        CHECK(failureOf([&] { parseLength(text); }).id == "bad-time");
    }
    for (const TestDescription& test : allTests()) {
        CHECK(parseSetting(test.parameter(key::duration), "1h30m") == Value(Nanoseconds(90min)));
    }
}

TEST_CASE("a wrong time is refused with its reason") {
    const auto [text, reason] =
        GENERATE(table<const char*, const char*>({{"10", "no unit"},
                                                  {"-1ms", "negative"},
                                                  {"1.2.3s", "number"},
                                                  {"", "number"},
                                                  {"5m", "ms or min"},
                                                  {"1e3us", "unknown"},
                                                  {"0.5ns", "finer"},
                                                  {"99999999999999999999h", "too long"}}));
    CHECK_THAT(failureOf([text = text] { parseTime(text); }).message, has(reason));
}

TEST_CASE("any time and any CPU list survive being printed and read") {
    Random random(1);
    for (const std::int64_t ns : randomSamples(random, 2000, 1, 1e16)) {
        const Nanoseconds time(ns / 1000 * (random() % 2 ? 1000 : 1));
        REQUIRE(parseTime(exactTime(time)) == time);
        CpuList cpus;
        for (int cpu = 0; cpu < 40; ++cpu) {
            if (random() % 3 != 0) {
                cpus.push_back(cpu);
            }
        }
        REQUIRE(parseCpuList(formatCpuList(cpus)) == cpus);
    }
}

TEST_CASE("latencies scale themselves to three digits") {
    CHECK(roundedTime(999) == "999 ns");
    CHECK(roundedTime(12'340) == "12.3 µs");
    CHECK(roundedTime(999'700) == "1.00 ms");
    CHECK(roundedTime(-2'500) == "-2.50 µs");
    CHECK(roundedTime(-0.3) == "0 ns");
    CHECK(roundedTime(1.2e12) == "1200 s");
}

TEST_CASE("CPU lists read like the kernel's") {
    CHECK(parseCpuList("3,0,2-3") == CpuList{0, 2, 3});
    CHECK(formatCpuList({0, 2, 3}) == "0,2-3");
    for (const char* wrong : {"a", "3-1", "1,,2", "-1", "1-2-3"}) {
        CHECK(failureOf([&] { parseCpuList(wrong); }).id == "bad-cpu-list");
    }
    CHECK(failureOf([] { parseCpuList("0-9999999999"); }).id == "no-such-cpu");
}

TEST_CASE("untrusted bytes become bounded text that cannot steer a terminal") {
    CHECK(printable("a\x1b[2J\nb\xff µ") == "a [2J b? µ");
    Random random(2);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 60, ' ');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        const std::string text = printable(bytes, 40);
        REQUIRE(text.size() <= 46);
        const QString decoded = QString::fromStdString(text);
        REQUIRE(decoded.toStdString() == text);
        REQUIRE(std::ranges::none_of(decoded,
                                     [](QChar c) { return c.category() == QChar::Other_Control; }));
    }
}
