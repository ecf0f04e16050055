// Long and detached runs in the database, and the targets' histories.
#include "core/session/detaching.h"
#include "core/store/schema.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

#include <QDateTime>
#include <SQLiteCpp/SQLiteCpp.h>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr std::int64_t minuteNs = 60'000'000'000;

/// A run with a sample in each minute, of so many microseconds.
std::int64_t storeMinutes(Stores& store, const Run& run, const std::vector<int>& microseconds) {
    std::vector<Update> updates(microseconds.size());
    for (std::int64_t i = 0; i < std::ssize(updates); ++i) {
        Update& update = updates[i];
        update.from = i;
        update.to = i + 1;
        update.startNs = i * minuteNs;
        update.endNs = update.startNs + minuteNs;
        update.slices.emplace_back().add(std::int64_t{1000} * microseconds[i], update.startNs + 1);
        update.notePeaks({run.series[0].info});
    }
    const std::int64_t id = store.createRun(run);
    store.append(id, updates);
    return id;
}

} // namespace

TEST_CASE("a target's history has the worst sample of each five minutes") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    Run other = emptyRun(1);
    other.plan.test = "jitter"; // another quantity, which must not mix in
    store.closeRun(storeMinutes(store, other, {900}), RunState::Finished, {});
    const Run run = emptyRun(1);
    const std::int64_t id = storeMinutes(store, run, {1, 30, 2, 3, 4, 5, 6, 7, 8, 10, 2, 1});
    const auto statisticsSince = [&](int minutes) {
        const auto start = QDateTime::fromString(run.startedAt.c_str(), Qt::ISODateWithMs);
        const auto histories = store.histories(start.addSecs(minutes * 60LL).toMSecsSinceEpoch());
        REQUIRE(histories.size() == 1);
        const auto [current, min, mean, max] = peakStatistics(histories[0]);
        return std::vector{current.value_or(0), min.value_or(0), mean.value_or(0), max.value_or(0)};
    };
    CHECK(statisticsSince(-60) == std::vector{2e3, 10e3, 20e3, 30e3});
    CHECK(statisticsSince(6) == std::vector{2e3, 10e3, 10e3, 10e3});
    store.closeRun(id, RunState::Stopped, {});
    CHECK(statisticsSince(11) == std::vector{0.0, 0.0, 0.0, 2e3});
    CHECK(statisticsSince(13) == std::vector{0.0, 0.0, 0.0, 0.0});
}

TEST_CASE("a run of weeks takes a bounded number of rows and keeps every sample and extreme") {
    const Scratch scratch;
    Random random(GENERATE(1U, 2U));
    Stores store(scratch.path("runs.db"));
    Run run = emptyRun(1);
    const std::int64_t id = store.createRun(run);
    std::vector<Update> updates = randomUpdates(random, 4000, 1, 4 * minuteNs);
    double hottest = 0;
    for (Update& update : updates) {
        update.readings = {
            {"temperature", update.startNs, update.endNs, static_cast<double>(random() % 100'000)}};
        hottest = std::max(hottest, update.readings[0].value);
        run.apply(update);
    }
    for (std::span<const Update> rest = updates; !rest.empty();) {
        const std::size_t count = std::min<std::size_t>(rest.size(), 1 + random() % 500);
        store.append(id, rest.first(count));
        rest = rest.subspan(count);
    }
    const Run stored = store.loadRun(id);
    CHECK(stored.series == run.series);
    CHECK(stored.series[0].timeline.size() < 300);
    CHECK(store.loadTallies(id, {0, INT64_MAX}).at(0).histogram == run.total().histogram);
    for (const Run& one : {run, stored}) {
        CHECK(one.readings.size() < 330);
        CHECK(std::ranges::max(one.readings, {}, &Reading::highest).highest() == hottest);
    }
}

TEST_CASE("a detached run outlives its writer and has one at a time") {
    const Scratch scratch;
    const std::string path = scratch.path("runs.db");
    Run run = emptyRun(1);
    run.detached = {{.name = "board", .address = "pi@board:2222"}, "/var/tmp"};
    Stores store(path);
    {
        Stores first(path);
        storeMinutes(first, run, {5});
        CHECK(store.waitingRuns().empty());
        CHECK(failureOf([&] { store.takeUpRun(1); }).id == "followed-elsewhere");
    }
    CHECK(store.loadRun(1).state == RunState::Running);
    CHECK(store.waitingRuns().at(0).detached->target == run.detached->target);
    CHECK(store.takeUpRun(1).detached->folder == "/var/tmp");
    CHECK(store.waitingRuns().empty());
    store.releaseRun(1);
    store.giveUpRun(1);
    CHECK(store.loadRun(1).failure->id == "given-up");
    CHECK(store.loadRun(1).total().moments.samples == 1);
}

TEST_CASE("a missing record ends a run only if this is its board and its user") {
    Run run = emptyRun(1);
    run.facts = {{"uid", "0"}, {"hostname", "pi"}, {"boot_id", "a"}};
    const auto [name, value, id, ends] =
        GENERATE(table<const char*, const char*, std::string, bool>(
            {{"uid", "0", "record-gone", true},
             {"boot_id", "b", "rebooted", true},
             {"uid", "1000", "not-your-run", false},
             {"hostname", "other", "no-record", false}}));
    Facts facts = run.facts;
    facts[name] = value;
    const Failure failure = whyRecordIsGone(run, {}, facts);
    CHECK(failure.id == id);
    CHECK((failure.kind == Failure::Kind::Broken) == ends);
}
