// Settings as command lines and presets, and back.
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "core/model/presets.h"
#include "core/text/cyclictest_line.h"
#include "core/text/run_line.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;

namespace {

std::string randomValue(const Parameter& parameter, Random& random) {
    const auto pick = [&](const std::vector<std::string>& texts) {
        return texts.at(random() % texts.size());
    };
    const std::int64_t size =
        parameter.min +
        static_cast<std::int64_t>(random() % 4) *
            std::min<std::int64_t>((parameter.max - parameter.min) / 4, 1'000'000'000);
    switch (parameter.type) {
    case Parameter::Type::Flag:
        return pick({"on", "off"});
    case Parameter::Type::Choice:
        return pick(parameter.choices);
    case Parameter::Type::Cpus:
        return pick({"0", "1-3", "0,2-3"});
    case Parameter::Type::Text:
        return pick({"a b", "x,y=z", "µ $(it's)", "[ -f a ] && b, c", "a[1,2]", "[a]"});
    default:
        return std::to_string(size) + (parameter.type == Parameter::Type::Time ? "ns" : "");
    }
}

/// Tries until the description accepts them.
Settings randomSettings(const Description& description, Random& random) {
    for (;;) {
        TypedSettings typed;
        for (const Parameter& parameter : description.parameters) {
            if (random() % 3 == 0) {
                typed[parameter.name] = randomValue(parameter, random);
            }
        }
        try {
            return parseSettings(description, typed);
        } catch (const Failure&) {
            continue;
        }
    }
}

Settings pastedSettings(const std::string& line) {
    return makeRunRequest("timer", parseCyclictestLine(line).settings, {}, "", "").plan.settings;
}

} // namespace

TEST_CASE("any settings survive being saved as a preset") {
    Random random(5);
    for (int round = 0; round < 200; ++round) {
        const TestDescription& test = allTests().at(round % allTests().size());
        const LoadDescription& load = allLoads().at(round % allLoads().size());
        const RunRequest request{
            {test.name, randomSettings(test, random), {{load.name, randomSettings(load, random)}}},
            std::chrono::seconds(round + 1),
            ""};
        CAPTURE(runLine(request, "local"));
        const RunRequest back = parsePreset(presetJson(presetOf("mine", request))).request();
        CHECK(back.plan.test == test.name);
        CHECK(back.plan.settings == request.plan.settings);
        CHECK(back.plan.loads == request.plan.loads);
        CHECK(back.deadline == request.deadline);
    }
}

TEST_CASE("the lab's presets are sound and cannot be shadowed") {
    for (const Preset& preset : builtInPresets()) {
        CHECK_NOTHROW(preset.request());
    }
    const Preset osadl = findPreset(builtInPresets(), "osadl PLOT");
    CHECK(cyclictestLine(osadl.request().plan).line ==
          "cyclictest -m -a -t -p99 -i200 -d0 -l100000000");
    CHECK(osadl.request({{"duration", "1s"}}).plan.settings.get(key::loops) == 0);
    CHECK(failureOf([&] { presetOf("quick look", osadl.request()); }).id == "bad-name");
    CHECK_THAT(failureOf([] { findPreset(builtInPresets(), "x"); }).fix, has("Bastoni jitter"));
}

TEST_CASE("a cyclictest line reads back as the settings that it was made from") {
    Random random(6);
    int lines = 0;
    for (int round = 0; round < 600; ++round) {
        Settings settings = randomSettings(findTest("timer"), random);
        const std::string line = cyclictestLine({"timer", settings, {}}).line;
        if (line.empty()) {
            continue;
        }
        ++lines;
        CAPTURE(line);
        const Settings back = pastedSettings(line);
        CHECK(cyclictestLine({"timer", back, {}}).line ==
              (back.get(key::threads) == 1
                   ? line.substr(0, line.find(" -d")) + " -d0" +
                         line.substr(std::min(line.find(' ', line.find(" -d") + 1), line.size()))
                   : line));
        for (const char* name : {"cpus", "policy", "interval", "duration", "loops", "clock",
                                 "sleep", "pinned", "mlockall", "dma_latency"}) {
            CHECK(back.values.at(name) == settings.values.at(name));
        }
    }
    CHECK(lines > 100);
}

TEST_CASE("cyclictest lines are read as people paste them") {
    const auto [line, expected] = GENERATE(table<const char*, const char*>({
        {"cyclictest -l100000000 -m -Sp90 -i200 -h400 -q >output",
         "--priority 90 --interval 200us --loops 100000000"},
        {"# sudo ./cyclictest -t1 -p 80 -n -i 10000 -l 10000",
         "--interval 10ms --loops 10000 --set mlockall=off --set pinned=off --set threads=1"},
        {"$ cyclictest --mlockall --smp --prio=98 \\\n --interval=200 --distance=0 -D 6h 2>&1 | "
         "tee log",
         "--priority 98 --interval 200us --duration 6h"},
        {"cyclictest\u00a0\u2013a 2-3 -t 2 -m -p99 -D10m;",
         "--cpus 2-3 --priority 99 --duration 10min --set distance=500us --set threads=2"},
        {"cyclictest -mS --policy=rr -p5 -d0 -D 90 -l0 --laptop -x",
         "--policy rr --priority 5 --duration 90s --set dma_latency=off --set sleep=posix-timer"},
    }));
    TypedSettings typed = parseCyclictestLine(line).settings;
    typed.erase("fallback");
    CHECK(runLine(makeRunRequest("timer", typed, {}, "", ""), "local") ==
          std::string("latlab run ") + expected);
}

TEST_CASE("a pasted line means what it means to cyclictest") {
    const auto [line, name, value,
                remark] = GENERATE(table<const char*, const char*, const char*, const char*>({
        {"cyclictest --priospread -t2", "priority", "3", "very low"},
        {"cyclictest --policy=rr -S", "priority", "5", "very low"},
        {"cyclictest -smp -p 80", "priority", "2", "ignores the word \"80\""},
        {"cyclictest -p90 -S -t1", "threads", "0", "ignores -t"},
        {"cyclictest -p90 -S -a 1", "cpus", "", "ignores -a"},
        {"cyclictest -p90 -a all", "cpus", "", ""},
        {"cyclictest -p90 -a '!0'", "cpus", "1-3", ""},
        {"taskset -c 2-3 cyclictest -p90 -a +1", "cpus", "3", ""},
        {"sudo taskset -c 2 chrt -f 9 cyclictest -p90", "cpus", "2", "chrt does not"},
        {"taskset 0xA cyclictest -Sp90", "cpus", "1,3", ""},
        {"taskset 1 hackbench & cyclictest -Sp90", "cpus", "", ""},
        {"cyclictest -p90 --deepest-idle-state=1", "dma_latency", "off", "--deepest-idle-state"},
        {"cyclictest -p90 -D 1h30m", "duration", "1 h", "as 1h"},
        {"cyclictest -p90 -i 200us", "interval", "200 µs", "as 200"},
        {"cyclictest -p90 -s -x", "sleep", "relative", ""},
        {"cyclictest -p90 -b 50000 -N", "explain_above", "50 µs", ""},
    }));
    CAPTURE(line);
    const PastedLine pasted = parseCyclictestLine(line, {0, 1, 2, 3});
    CHECK(valueText(
              makeRunRequest("timer", pasted.settings, {}, "", "").plan.settings.values.at(name)) ==
          value);
    CHECK_THAT(join(pasted.remarks, " "), has(remark));
    CHECK(pasted.remarks.empty() == std::string_view(remark).empty());
}

TEST_CASE("what a pasted line cannot do is said") {
    CHECK_THAT(join(parseCyclictestLine("cyclictest -b 100 --tracemark -A 5").remarks, " "),
               has("normal thread") && has(": --tracemark -A"));
    const auto [line, complaint] =
        GENERATE(table<const char*, const char*>({{"ls -l", "not a cyclictest"},
                                                  {"cyclictest -Z", "\"-Z\""},
                                                  {"cyclictest --nope", "\"--nope\""},
                                                  {"cyclictest -m -p", "needs a value"},
                                                  {"cyclictest -p 200", "from 1 to 99"},
                                                  {"cyclictest -i $X", "shell variable"},
                                                  {"cyclictest -a !0", "Connect to it first"},
                                                  {"cyclictest -µ", "no option"}}));
    CHECK_THAT(failureOf([text = line] { parseCyclictestLine(text); }).message, has(complaint));
}

TEST_CASE("a command takes the rest of a load's text") {
    const LoadPlan load = parseLoad("command:cpus=[0,2],run=taskset -c 0,1 x=[y");
    CHECK(load.settings.get(key::cpus) == "0,2");
    CHECK(load.settings.get(key::run) == "taskset -c 0,1 x=[y");
    CHECK(parseLoad("command:run=[a, [b]],cpus=1").settings.get(key::run) == "a, [b]");
    CHECK_THAT(failureOf([] { parseLoad("command"); }).message, has("no command"));
    CHECK_THAT(failureOf([] { parseLoad("command:run=a\nb"); }).message, has("one line"));
}

TEST_CASE("settings that would starve a target or mislead are refused") {
    const auto refusal = [](const char* test, const TypedSettings& typed) {
        const Failure failure = failureOf([&] { makeRunRequest(test, typed, {}, "", ""); });
        return failure.message + failure.fix;
    };
    CHECK_THAT(refusal("noise", {{"width", "90ms"}}), has("80%"));
    CHECK_THAT(refusal("hardware", {{"width", "101ms"}, {"window", "1s"}}), has("100 ms"));
    CHECK_THAT(refusal("jitter", {{"source", "rtc"}, {"interval", "15ms"}}), has("67 Hz"));
    CHECK_THAT(failureOf([] { makeRunRequest("hardware", {}, {}, "5us", ""); }).message,
               has("might not be detected"));
    CHECK_THAT(failureOf([] { parseLoad("stall:length=6ms,period=10ms"); }).message, has("half"));
}
