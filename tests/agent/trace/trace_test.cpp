// What the agent reads from tracers, how it paces datagrams, and which tests a target can run.
#include "agent/common/catalog/availability.h"
#include "agent/common/wire/datagrams.h"
#include "agent/measure/counters.h"
#include "agent/trace/trace_pipe.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a trace line is read whatever its task calls itself") {
    const std::string task = GENERATE("          <idle>", " a [7] 1.5: #1 x", "     kworker/0:1");
    const std::string text =
        task + "-0       [012] d.h1.   54.029328: #1     context    irq timer_latency       932 ns";
    const auto line = agent::parseTraceLine(text).value();
    CHECK(line.cpu == 12);
    CHECK(line.timeNs == 54'029'328'000);
    CHECK(line.wordAfter("context") == "irq");
    CHECK(line.numberAfter("timer_latency") == 932);
    CHECK_FALSE(line.numberAfter("nmi-count:"));
    CHECK(agent::lostEventsIn(text) == 0);
    for (std::size_t length = 0; length < text.find(": #1     c"); ++length) {
        CHECK_FALSE(agent::parseTraceLine(text.substr(0, length)));
    }
}

TEST_CASE("events that the kernel dropped are counted") {
    CHECK(agent::lostEventsIn("CPU:1 [LOST 1234 EVENTS]") == 1234);
    CHECK(agent::lostEventsIn("CPU:1 [LOST EVENTS]") == 1);
    CHECK_FALSE(agent::parseTraceLine("CPU:1 [LOST 1234 EVENTS]"));
}

TEST_CASE("a signed counter keeps both sides of zero exactly") {
    Random random(11);
    const agent::SharedCounters counters(2, true);
    Tally expected;
    for (std::int64_t ns : randomSamples(random, 20'000, 1, 3e11)) {
        ns = random() % 2 == 0 ? ns : -ns;
        counters.series()[1].record(ns, 0, 0);
        expected.add(ns, 0);
    }
    REQUIRE(expected.histogram.underflow > 0);
    CHECK(counters.series()[1].collectRest() == expected);
    CHECK(counters.series()[0].collectRest() == Tally());
}

TEST_CASE("datagrams keep their rate however unevenly the sender wakes") {
    Random random(GENERATE(1, 2, 3));
    const auto megabits = static_cast<std::int64_t>(1 + random() % 200);
    DatagramPace pace(megabits, 1400);
    std::int64_t sent = 0;
    for (std::int64_t ns = 1'000'000'000; ns < 11'000'000'000;
         ns += static_cast<std::int64_t>(random() % 3'000'000)) {
        sent += pace.take(ns);
    }
    CHECK(static_cast<double>(sent) * 1400 * 8 / 10e6 == Approx(megabits).epsilon(0.005));
    CHECK(pace.take(99'000'000'000) <= megabits + 1); // no flood after a long sleep
    CHECK(kindOfDatagram(makeDatagram(7, DatagramKind::Greeting), 8) == DatagramKind::Foreign);
}

TEST_CASE("a test that cannot run is refused with what it needs") {
    const auto reason = [](const char* test, const Facts& facts, const char* source = "auto") {
        const auto failure = whyUnavailable(test, facts, {{{"source", source}}});
        return failure ? failure->message + ' ' + failure->fix : "available";
    };
    const Facts plain{{"tracing", "ready"}, {"tracers", "blk nop"}, {"timer_tracepoints", "1"}};
    CHECK_THAT(reason("hardware", plain), has("CONFIG_HWLAT_TRACER"));
    CHECK(reason("irq", plain) == "available");
    CHECK_THAT(reason("irq", plain, "timerlat"), has("CONFIG_TIMERLAT_TRACER"));
    CHECK_THAT(reason("irq", {{"tracing", "absent"}}), has("CONFIG_FTRACE"));
    CHECK_THAT(reason("irq", {{"tracing", "denied"}}), has("--sudo"));
    CHECK_THAT(reason("hardware", {{"tracing", "unmounted"}}), has("as root"));
    CHECK_THAT(reason("jitter", {{"rtc", "absent"}}, "rtc"), has("CONFIG_RTC_INTF_DEV"));
    CHECK(reason("jitter", {{"rtc", "absent"}}, "timer") == "available");
    CHECK_THAT(reason("inversion", {{"realtime_rights", "0"}}), has("real-time"));
    CHECK(reason("hardware", {}) == "available"); // not connected yet
}
