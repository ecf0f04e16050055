// The rule that gives a verdict, and the exports that must not lose it.
#include "agent/common/catalog/catalog.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/verdict.h"
#include "core/export/data.h"
#include "core/export/junit.h"
#include "core/model/run_request.h"
#include "core/text/run_json.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

Tally steadyTally(int samples, std::int64_t ns) {
    return tallyOf(std::vector<std::int64_t>(samples, ns));
}

/// A second on two CPUs at 100 Hz under a load, in which every sample is 20 µs.
Run wholeRun(const std::string& test = "timer", TypedSettings typed = {}) {
    Run run = emptyRun(2);
    typed.emplace("duration", "1s");
    if (findTest(test).has(key::interval)) {
        typed.emplace("interval", "10ms");
    }
    if (findTest(test).has(key::pole)) { // a shorter one would fall between two cycles
        typed.emplace("pole", "200");
    }
    if (findTest(test).has(key::launch)) {
        typed.emplace("tasks", "control");
    }
    if (findTest(test).traits.asksDevice) {
        typed.emplace("address", "127.0.0.1");
    }
    run.plan = makeRunRequest(test, typed, {parseLoad("memory")}, "", "").plan;
    run.deadline = 100us;
    run.state = RunState::Finished;
    run.elapsedNs = 1'000'000'000 + 2 * run.plan.settings.nsOf(key::trim);
    run.events = {{0, Event::Kind::LoadOn, "memory", {}}};
    run.metrics = {{unsampledCpusMetric, 0}};
    for (Series& series : run.series) {
        series.tally = steadyTally(100, 20'000);
        series.info.effective.values["interval"] = 10ms;
    }
    return run;
}

void addSeries(Run& run, const char* quantity, std::int64_t ns) {
    run.series.push_back(
        {{quantity, std::string("CPU 0 ") + quantity, quantity, 0, {}}, steadyTally(100, ns)});
}

/// "met", "missed" or the ids of the reasons.
std::string outcomeOf(const Run& run) {
    const Judgement judgement = judgementOf(run);
    std::string text = judgement.reasons.empty() ? verdictName(judgement.verdict) : "";
    for (const EvidenceGap& reason : judgement.reasons) {
        text += (text.empty() ? "" : " ") + reason.id;
    }
    return text;
}

template <typename Change> std::string outcomeAfter(Run run, Change change) {
    change(run);
    return outcomeOf(run);
}

Run withWarning(Run run, const std::string& id) {
    run.warnings.push_back({id, "It happened."});
    return run;
}

/// Through an export and an import, with the deadline given again.
Run throughFile(const Run& run, std::string (*write)(std::span<const Run>)) {
    Run bare = run;
    bare.deadline.reset();
    Run back = imported(write({&bare, 1}));
    back.deadline = run.deadline;
    return back;
}

/// Each takes some evidence from a run, or adds a doubt about it.
void weaken(Run& run, Random& random) {
    const std::array unknown{"load-died",    "load-short",     "cpu-offline",    "samples-lost",
                             "task-ended",   "task-not-woken", "still-stalled",  "program-ended",
                             "probe-silent", "thread-moved",   "tuning-changed", "cpus-unsampled"};
    Series& series = run.series[random() % run.series.size()];
    switch (random() % 12) {
    case 0:
        run.state =
            std::array{RunState::Interrupted, RunState::Failed, RunState::Running}[random() % 3];
        break;
    case 1:
        run.state = run.state == RunState::Finished ? RunState::Stopped : run.state;
        run.elapsedNs = static_cast<std::int64_t>(random() % (run.elapsedNs + 1));
        break;
    case 2:
        run.events.clear();
        break;
    case 3:
        run.metrics.clear();
        break;
    case 4:
        series.tally.unknown.flags |= UnknownFields::Maximum;
        break;
    case 5:
        run.warnings.push_back({unknown.at(random() % unknown.size()), "It happened."});
        break;
    case 6: // a series that is silent by nature shows its loss only by the warning
        series.tally = {};
        if (const Sampling sampling = run.plan.traits().sampling;
            sampling == Sampling::GapsOnly || sampling == Sampling::Recorded) {
            run.warnings.push_back({"samples-lost", "It happened."});
        }
        break;
    case 7:
        series.tally.unknown.stepNs = 1000;
        break;
    case 8:
        run = throughFile(run, csvOf);
        break;
    case 9:
        run = throughFile(run, jsonWithHistograms);
        break;
    default:
        if (run.series.front().tally.unknown.stepNs == 1 && run.totalMoments().samples > 0) {
            run = throughFile(run, cyclictestHistogramOf);
        }
    }
}

Run randomRun(Random& random) {
    const TestDescription& test = allTests()[random() % allTests().size()];
    const bool works = test.traits.deadlineCoversWork && random() % 2 == 0;
    Run run = wholeRun(test.name, works ? TypedSettings{{"work", "50us"}} : TypedSettings());
    for (Series& series : run.series) {
        series.tally = tallyOf(randomSamples(random, 100, 1e3, random() % 4 == 0 ? 1.1e5 : 6e4));
    }
    for (const char* quantity : {responseTimeQuantity, holdUpQuantity, preemptedQuantity}) {
        if (random() % 4 == 0) {
            addSeries(run, quantity, random() % 2 == 0 ? 90'000 : 700'000);
        }
    }
    return run;
}

} // namespace

TEST_CASE("taking evidence away never turns a verdict into met") {
    Random random(GENERATE(range(0, 8)));
    std::map<Verdict, int> seen;
    for (int round = 0; round < 60; ++round) {
        Run run = randomRun(random);
        for (int step = 0; step < 5; ++step) {
            const Verdict before = verdictOf(run);
            ++seen[before];
            CAPTURE(round, step, run.plan.test, outcomeOf(run));
            weaken(run, random);
            const Judgement after = judgementOf(run);
            REQUIRE((after.verdict != Verdict::Met || before == Verdict::Met));
            REQUIRE((after.verdict == Verdict::None) == !after.reasons.empty());
        }
    }
    CHECK(seen.size() == 3);
}

TEST_CASE("a whole run of any test meets its deadline, up to the nanosecond") {
    for (const TestDescription& test : allTests()) {
        CAPTURE(test.name);
        Run run = wholeRun(test.name);
        run.series[1].tally.add(100'000, 0);
        CHECK(outcomeOf(run) == "met");
        run.series[1].tally.add(100'001, 0);
        CHECK(outcomeOf(run) == "missed");
        CHECK(outcomeAfter(run, [](Run& own) { own.state = RunState::Failed; }) == "missed");
        CHECK(outcomeAfter(run, [](Run& own) { own.deadline.reset(); }) ==
              (run.followsProgram() ? "no-deadline" : "none"));
    }
}

TEST_CASE("each gap in the evidence is named as the reason") {
    const Run run = wholeRun();
    CHECK(outcomeAfter(run, [](Run& own) { own.state = RunState::Running; }) == "still-running");
    CHECK(outcomeAfter(run, [](Run& own) { own.state = RunState::Interrupted; }) == "broke-off");
    CHECK(outcomeAfter(run, [](Run& own) { own.elapsedNs /= 2; }) == "stopped-early");
    CHECK(outcomeAfter(run, [](Run& own) { own.events.clear(); }) == "load-not-started");
    CHECK(outcomeAfter(run, [](Run& own) { own.series[1].tally = {}; }) == "no-samples");
    CHECK(outcomeAfter(run, [](Run& own) { own.series[1].tally = steadyTally(50, 1); }) ==
          "time-unaccounted");
    CHECK(outcomeAfter(run, [](Run& own) {
              own.series[1].tally.unknown.flags = UnknownFields::Maximum;
          }) == "max-unknown");
    for (const char* id : {"load-died", "load-short", "disk-in-memory", "cpu-offline", "not-pinned",
                           "cpus-not-measured", "tuning-changed", "device-gone", "samples-lost"}) {
        CHECK(outcomeOf(withWarning(run, id)) == id);
    }
    for (const char* id : {"not-realtime", "memory-not-locked", "traced", "virtual-machine"}) {
        CHECK(outcomeOf(withWarning(run, id)) == "met");
    }
}

TEST_CASE("a stopped run is judged only if it had its length, or had none") {
    Run run = wholeRun();
    run.state = RunState::Stopped;
    CHECK(outcomeOf(run) == "met");
    --run.elapsedNs;
    CHECK(outcomeOf(run) == "stopped-early");
    CHECK(outcomeOf(withWarning(run, "given-an-end")) == "met");
    run.plan.settings.values["duration"] = 0ns;
    CHECK(outcomeOf(run) == "met");
    run.plan.settings.values["loops"] = 101;
    CHECK(outcomeOf(run) == "stopped-early");
}

TEST_CASE("deadline threads need no pinning while they stay on the chosen CPUs") {
    Run run = withWarning(wholeRun("timer", {{"policy", "deadline"}}), "not-pinned");
    for (Series& series : run.series) {
        series.info.effective.values.insert({{"policy", "deadline"}, {"cpus", "0-1"}});
    }
    CHECK(outcomeOf(run) == "met");
    run.plan.settings.values["cpus"] = "1";
    CHECK(outcomeOf(run) == "not-pinned");
}

TEST_CASE("a hardware run without a gap is met once it has sampled every CPU") {
    Run run = wholeRun("hardware");
    for (Series& series : run.series) {
        series.tally = {};
    }
    CHECK(verdictSentence(run) ==
          "Met the 100 µs deadline: there was no gap above 10 µs in 1.0 s.");
    CHECK(outcomeAfter(run, [](Run& own) { own.metrics.clear(); }) == "cpus-unsampled");
    CHECK(outcomeAfter(run, [](Run& own) { own.deadline = 9us; }) == "threshold-too-high");
}

TEST_CASE("a hardware run needs a spin in nearly every window") {
    Run run = wholeRun("hardware");
    run.elapsedNs = 1'000'000'000'000;
    run.plan.settings.values["window"] = Nanoseconds(1s);
    run.plan.settings.values["width"] = Nanoseconds(500ms);
    CHECK(outcomeAfter(run, [](Run& own) { own.metrics[spinsMetric] = 930; }) == "met");
    CHECK(outcomeAfter(run, [](Run& own) { own.metrics[spinsMetric] = 850; }) ==
          "time-unaccounted");
}

TEST_CASE("periods that a peer skipped are no evidence") {
    Run run = wholeRun("external");
    run.deadline = 15ms;
    run.series.resize(1);
    run.series[0].tally = steadyTally(96, 20'000);
    run.series[0].tally.moments.missedPeriods = 4;
    CHECK(outcomeOf(run) == "met");
    CHECK(outcomeOf(withWarning(run, "one-machine")) == "periods-skipped");
    run.series[0].tally = steadyTally(50, 14'000'000); // each answer outlasts a period
    run.series[0].tally.moments.missedPeriods = 50;
    CHECK(outcomeOf(run) == "met");
    run.series[0].tally.moments.sum = {};
    CHECK(outcomeOf(run) == "periods-skipped");
}

TEST_CASE("a file gives no verdict that rests on a guess or on rounding") {
    const auto outcome = [](const std::string& text, const ImportOptions& options = {}) {
        Run run = imported(text, options);
        run.deadline = 100us;
        return outcomeOf(run);
    };
    CHECK(outcome("latency_us\n5\n99\n") == "met");
    CHECK(outcome("latency\n5\n99\n") == "unit-assumed");
    CHECK(outcome("latency\n5\n99\n", {.unitNs = 1000}) == "met");
    CHECK(outcome("latency_us\n5\n99\nAborted\n") == "lines-ignored");
    const auto summary = [](int maxUs) {
        return "T: 0 ( 1234) P:80 I:1000 C:   5000 Min:      3 Act:    5 Avg:    6 Max:     " +
               std::to_string(maxUs) + '\n';
    };
    CHECK(outcome(summary(99)) == "met");
    CHECK(outcome(summary(100)) == "max-rounded");
    CHECK(outcome(summary(101)) == "missed");
}

TEST_CASE("a verdict names its quantity, its margin and its worst series") {
    Run run = wholeRun("thread-switch");
    for (Series& series : run.series) {
        series.info.quantity = "switch";
    }
    run.series[1].tally.add(30'000, 65'000'000'000);
    CHECK(verdictSentence(run) == "Met the 100 µs deadline, with 70.0 µs to spare: the worst "
                                  "switch time in 201 samples came on CPU 1 at 1:05.");
    CHECK(verdictSentence(withWarning(run, "load-died"))
              .starts_with("No verdict on the 100 µs deadline, because a load died. The "));
    addSeries(run, holdUpQuantity, 700'000);
    CHECK(verdictSentence(run) == "Missed the 100 µs deadline by 600 µs: the worst hold-up was 700 "
                                  "µs on CPU 0 at 0.0 s, and the worst switch time 30.0 µs.");
    const Json json = runObject(run);
    CHECK(json["verdict_quantity"] == "hold_up");
    CHECK(json["verdict_max_ns"] == 700'000);
    CHECK(json["total"]["max_ns"] == 30'000);
    Run other = wholeRun("timer");
    other.series[0].tally.add(60'000, 1);
    CHECK(comparisonSentence(std::array{other, run})
              .starts_with(
                  "A met the 100 µs deadline for wake-up latency. B missed it for hold-up. The "
                  "maximum is "
                  "60.0 µs in A and 30.0 µs in B. That leaves out the hold-up of 700 µs in B."));
}

TEST_CASE("JUnit has an error for a deadline without a verdict, and skips a run without one") {
    Run run = withWarning(wholeRun(), "load-died");
    CHECK_THAT(junitOf({&run, 1}),
               has("<error message=") && has("skipped=\"0\"") && has("No verdict: It happened."));
    run.deadline.reset();
    CHECK_THAT(junitOf({&run, 1}), has("<skipped message=") && has("errors=\"0\""));
}
