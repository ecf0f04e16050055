// The binary trace, the pairing of wake-ups, and what is kept of spikes.
#include "agent/common/catalog/catalog.h"
#include "agent/common/wire/spike_json.h"
#include "agent/measure/counters.h"
#include "agent/record/task_choice.h"
#include "agent/record/wakeup_matcher.h"
#include "agent/spikes/excerpt.h"
#include "agent/trace/records.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::agent;
using namespace latlab::test;

namespace {

template <typename T> std::string rawBytes(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string recordHead(std::uint32_t kind, std::uint32_t delta) {
    return rawBytes(kind | delta << 5U);
}

std::string pageOf(std::size_t longBytes, const std::string& records, std::uint32_t flags = 0) {
    return rawBytes<std::int64_t>(1000) +
           rawBytes(static_cast<std::uint32_t>(records.size()) | flags) +
           std::string(longBytes - 4, '\0') + records + std::string(64, 'x');
}

using StepKind = WakeupStep::Kind;

std::vector<Wakeup> pairsOf(const std::vector<WakeupStep>& steps) {
    WakeupMatcher matcher;
    std::vector<Wakeup> wakeups;
    for (const WakeupStep& step : steps) {
        if (const auto wakeup = matcher.take(step)) {
            wakeups.push_back(*wakeup);
        }
    }
    return wakeups;
}

} // namespace

TEST_CASE("a trace page gives its records and their times, on 32 and 64 bits") {
    const std::size_t longBytes = GENERATE(4, 8);
    const std::string page =
        pageOf(longBytes,
               recordHead(2, 5) + "shortone" + recordHead(30, 1) +
                   rawBytes<std::uint32_t>(2) + // a long step
                   recordHead(0, 0) + rawBytes<std::uint32_t>(124) + std::string(120, 'L') +
                   recordHead(29, 7) + rawBytes<std::uint32_t>(8) + "gone" + // a discarded one
                   recordHead(1, 1) + "next" + recordHead(31, 9) +
                   rawBytes<std::uint32_t>(100) + // an absolute time
                   recordHead(1, 0) + "last",
               1U << 31U);
    std::vector<std::pair<std::int64_t, std::string>> found;
    PageCursor cursor(page, longBytes);
    while (const auto record = cursor.next()) {
        found.emplace_back(record->timeNs, record->bytes);
    }
    constexpr std::int64_t far = 1006 + (std::int64_t{2} << 27U);
    CHECK(found == decltype(found){{1005, "shortone"},
                                   {far, std::string(120, 'L')},
                                   {far + 8, "next"},
                                   {(std::int64_t{100} << 27U) + 9, "last"}});
    CHECK(PageCursor::followsLoss(page));
    CHECK_FALSE(PageCursor::followsLoss(pageOf(longBytes, "")));
}

TEST_CASE("no page of noise is read beyond its end") {
    Random random(7);
    int records = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string page(random() % 200, '\0');
        std::ranges::generate(
            page, [&] { return static_cast<char>(random() % 3 == 0 ? random() : random() % 4); });
        PageCursor cursor(page, 8);
        const auto isInPage = [&](std::string_view part) {
            return part.empty() || (part.data() >= page.data() &&
                                    part.data() + part.size() <= page.data() + page.size());
        };
        while (const auto record = cursor.next()) {
            ++records;
            REQUIRE(isInPage(record->bytes));
            REQUIRE(isInPage(record->text({random() % 40, 4, false, true})));
        }
    }
    CHECK(records > 0);
}

TEST_CASE("a record's fields come from its format, whatever a name holds") {
    const EventFormat format("name: x\nID: 316\nformat:\n"
                             "\tfield:char comm[8];\toffset:0;\tsize:8;\tsigned:0;\n"
                             "\tfield:int prio;\toffset:8;\tsize:4;\tsigned:1;\n"
                             "\tfield:__data_loc char[] name;\toffset:12;\tsize:4;\tsigned:0;\n");
    const std::string bytes =
        "a] <b> [" + rawBytes(-1) + rawBytes(16U | 5U << 16U) + std::string("eth0\0pad", 8);
    const TraceRecord record{0, bytes};
    CHECK(format.type() == 316);
    CHECK(record.text(format.field("comm")) == "a] <b> [");
    CHECK(record.number(format.field("prio")) == -1);
    CHECK(record.text(format.field("name")) == "eth0");
    CHECK_THAT(failureOf([&] { return format.field("pid"); }).message, has("pid"));
}

TEST_CASE("a wait that began before all events were traced is not paired") {
    for (const StepKind kind : {StepKind::RanLate, StepKind::Resumed}) {
        WakeupMatcher matcher(1000);
        CHECK_FALSE(matcher.take({5000, kind, 7, 4500}));
        CHECK(matcher.take({9000, kind, 7, 500}));
    }
}

TEST_CASE("a wake-up is its timer's offset and its delay, by either method") {
    constexpr std::int64_t wall = 1'700'000'000'000'000'000;
    const std::int64_t clock = GENERATE_COPY(std::int64_t{0}, wall);
    const WakeupStep started{100, StepKind::TimerStarted, 7, clock + 1000, 0xa};
    const WakeupStep fired{1020, StepKind::TimerFired, 0, clock + 1020, 0xa};
    for (const auto& steps :
         {std::vector<WakeupStep>{
              started, fired, {1030, StepKind::Woken, 7}, {1500, StepKind::Ran, 7}},
          {started, fired, {1500, StepKind::RanLate, 7, 470}}}) {
        const auto wakeups = pairsOf(steps);
        REQUIRE(wakeups.size() == 1);
        CHECK(wakeups[0].timerOffsetNs == 30);
        CHECK(wakeups[0].delayNs == 470);
    }
}

TEST_CASE("what only looks like a wake-up or like its timer is not counted") {
    const WakeupStep woken{1'000'000, StepKind::Woken, 7};
    const WakeupStep ran{9'000'000, StepKind::Ran, 7};
    CHECK(pairsOf({ran}).empty());
    const Wakeup resumed = pairsOf({woken, {2'000'000, StepKind::Preempted, 7}, ran}).at(0);
    CHECK((!resumed.delayNs && resumed.preemptedNs == 7'000'000));
    const WakeupStep demoted{2'000'000, StepKind::Demoted, 7};
    CHECK(pairsOf({woken, demoted, ran}).empty());
    CHECK(pairsOf({demoted, {9'000'000, StepKind::RanLate, 7, 8'000'000}}).empty());
    CHECK(pairsOf({woken, {2'000'000, StepKind::Lost, 0, 3'000'000}, ran}).empty());
    CHECK(pairsOf({{0, StepKind::Lost, 0, 3'000'000}, woken, ran}).empty());
    for (const auto& [owner, kind, running] :
         {std::tuple(8, StepKind::TimerFired, 0), // another task's
          {7, StepKind::TimerFired, 0},           // long before
          {7, StepKind::TimerFired, 7}}) {        // it never slept
        const auto wakeups = pairsOf({{0, StepKind::TimerStarted, owner, 500, 0xa},
                                      {600, kind, running, 600, 0xa},
                                      woken,
                                      ran});
        REQUIRE(wakeups.size() == 1);
        CHECK(wakeups[0].sumNs() == 8'000'000);
    }
}

TEST_CASE("a task's name cannot change the kernel's filter") {
    const TaskChoice choice(parseSettings(findTest("wakeup"), {{"tasks", "a\" || prio>0, [x] y"}}));
    CHECK(choice.filter("next_") == R"(next_prio < 100 && (next_comm ~ "*" || next_comm ~ "a*"))");
    CHECK(choice.includes(5, 9, "[x] y"));
    CHECK_FALSE(choice.includes(5, 9, "a"));
    CHECK_FALSE(choice.includes(5, 120, "[x] y"));
    CHECK(choice.warnings().size() == 2);
    CHECK(failureOf([] {
              return TaskChoice(parseSettings(findTest("wakeup"), {{"tasks", "99999999"}}));
          }).id == "no-such-task");
}

TEST_CASE("a flood of spikes leaves room for the worst") {
    const SharedCounters counters(1);
    SeriesCounter& counter = counters.series()[0];
    counter.spikes.aboveNs = 100;
    for (int i = 0; i < 1000; ++i) {
        counter.record(i == 900 ? 9000 : i % 2 == 0 ? 100 : 101, i, 0);
    }
    const auto notes = counter.spikes.take();
    CHECK(std::ranges::count(notes, 100, &SpikeNote::latencyNs) == 0);
    CHECK(notes.back().atNs == 900);
    CHECK(counter.spikes.take().empty());
}

TEST_CASE("an excerpt keeps to its limit, says where it was cut, and travels whole") {
    using Kind = TraceEvent::Kind;
    std::vector<TraceEvent> events{{-5000, Kind::SwitchIn, 0, 0, 9, 3, "hog"}};
    for (int i = 0; i < 60'000; ++i) {
        events.push_back({i * 10 + (i > 30'001 ? 777 : 0), i % 2 == 0 ? Kind::Timer : Kind::Call, 0,
                          9, 0, 0, std::to_string(i)});
    }
    Spike spike{.atNs = 590'000, .latencyNs = 580'000, .hints = {{"faults", 3}, {"smis", 1, 0}}};
    spike.events = excerptOf(events, spike.startNs(), spike.atNs);
    CHECK(spike.events.front() == events.front());
    CHECK(std::ranges::count(spike.events, Kind::Lost, &TraceEvent::kind) == 2);
    CHECK(std::ranges::max(spike.events, {}, &TraceEvent::value).name == "30001");
    CHECK(spikeFrom(toJson(spike)) == spike);
    Json backwards = toJson(spike);
    backwards["events"][5][0] = -1;
    CHECK_THROWS(spikeFrom(backwards));
}
