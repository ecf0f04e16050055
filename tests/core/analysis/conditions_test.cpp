// Readings and presets: their sums, their words and their storage.
#include "core/analysis/conditions.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/store/sqlite_file.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a condition's mean is weighted by time and shown in its unit") {
    Run run = emptyRun(1);
    run.readings = {
        {"load:network", 0, 1, 400e6}, {"temperature", 0, 1, -5.3}, {"load:network", 1, 10, 0}};
    const Condition network = conditionsOf(run).at(0);
    CHECK(conditionText(network.name, network.mean) == "40.0 Mbit/s");
    CHECK((network.max == 400e6 && network.min == 0 && network.last == 0));
    CHECK(conditionText("temperature", conditionsOf(run).at(1).max) == "-5.30 °C");
    CHECK(conditionText("frequency", 999.7e6) == "1.00 GHz");
    CHECK(conditionText("load:process", 15'900) == "15.9k tasks/s");
    CHECK(conditionText("load:cpu", 1600) == "1600% CPU");
}

TEST_CASE("an interrupt handler's lateness does not decide the verdict") {
    Run run = emptyRun(2);
    run.plan = makeRunRequest("irq", {}, {}, "", "").plan;
    run.deadline = Nanoseconds(1000);
    run.state = RunState::Stopped;
    run.series[1].info.quantity = "irq_latency";
    run.series[0].tally.add(900, 0);
    run.series[1].tally.add(5000, 0);
    CHECK(verdictOf(run) == Verdict::Met);
    CHECK_THAT(testSentence(run), has("5.00 µs"));
    run.warnings.push_back({"samples-lost", ""});
    CHECK(verdictOf(run) == Verdict::None);
}

TEST_CASE("a quiet hardware run says so and claims no maximum") {
    Run run = emptyRun(1);
    run.plan = makeRunRequest("hardware", {}, {}, "", "").plan;
    run.state = RunState::Finished;
    run.elapsedNs = 5'000'000'000;
    run.metrics = {{"nmi_count", 2}, {"cpus_unsampled", 0}};
    CHECK(verdictSentence(run) == "No gap above 10 µs in 5.0 s.");
    CHECK_THAT(testSentence(run), has("2 NMIs") && has("does not report its SMI"));
}

TEST_CASE("readings and live metrics are stored with their updates and only once") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    Random random(8);
    Run run = emptyRun(1);
    const std::int64_t id = store.createRun(run);
    const auto updates = randomUpdates(random, 200, 1);
    store.append(id, std::span(updates).first(120));
    store.append(id, updates);
    for (const Update& update : updates) {
        run.apply(update);
    }
    REQUIRE(run.readings.size() > 5);
    CHECK(store.loadRun(id).readings == run.readings);
    CHECK(store.loadRun(id).metrics == run.metrics);
}

TEST_CASE("a preset is stored under any name, replaced and deleted") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    const std::string name = "x'); DROP TABLE runs; --";
    store.savePreset(presetOf(name, makeRunRequest("noise", {}, {}, "", "")));
    store.savePreset(presetOf(name, makeRunRequest("jitter", {}, {}, "", "")));
    REQUIRE(store.presets().size() == builtInPresets().size() + 1);
    CHECK(findPreset(store.presets(), name).test == "jitter");
    store.deletePreset(name);
    CHECK(store.presets().size() == builtInPresets().size());
}
