// Raw samples, from the ring to the database.
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/base64.h"
#include "agent/common/wire/wire.h"
#include "agent/run/sample_keeper.h"
#include "agent/run/update_log.h"
#include "core/export/archive.h"
#include "core/export/samples_csv.h"
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"
#include <QByteArray>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Updates of 100 ms with this many samples in each of two series, all of them kept.
std::vector<Update> updatesWithSamples(Random& random, std::int64_t count, std::int64_t each) {
    std::vector<Update> updates;
    constexpr std::int64_t stepNs = 100'000'000;
    for (std::int64_t i = 0; i < count; ++i) {
        Update& update =
            updates.emplace_back(Update{i, i + 1, i * stepNs, (i + 1) * stepNs, {{}, {}}});
        update.metrics[samplesDueMetric] = (i + 1) * 2 * each;
        for (std::int64_t sample = 0; sample < 2 * each; ++sample) {
            const auto ns = static_cast<std::int64_t>(5000 + random() % 3000);
            const std::int64_t atNs = update.startNs + sample / 2 * (stepNs / each) + ns;
            update.slices[sample % 2].add(ns, atNs);
            update.samples[sample % 2].push_back({atNs, ns});
        }
    }
    updates.back().ending = Ending{};
    return updates;
}

} // namespace

TEST_CASE("any samples come back from their bytes, and cut bytes are refused") {
    Random random(GENERATE(range(0, 20)));
    RawSamples samples{{INT64_MAX, INT64_MIN}, {0, 0}};
    for (int i = 0; i < 300; ++i) {
        const auto any = [&] { return static_cast<std::int64_t>(random()) >> (random() % 64); };
        samples.push_back({any(), any()});
    }
    const std::string bytes = packedSamples(samples);
    CHECK(unpackedSamples(bytes) == samples);
    CHECK(base64Of(bytes) == QByteArray::fromStdString(bytes).toBase64().toStdString());
    CHECK(bytesOfBase64(base64Of(bytes)) == bytes);
    CHECK_THROWS_AS(unpackedSamples(bytes + '\x80'), std::invalid_argument);
}

TEST_CASE("a full ring leaves raw samples out, counts them, and keeps the histogram whole") {
    agent::TestPlan plan;
    plan.series.push_back({.info = {}, .intervalNs = 1'000'000'000});
    agent::SharedCounters counters(1);
    agent::SampleKeeper keeper(9, plan, counters);
    for (std::int64_t ns = 0; ns < 3000; ++ns) {
        counters.series()[0].record(ns, ns, 0);
    }
    Update update{.slices = {counters.series()[0].collect()}};
    keeper.attend();
    counters.series()[0].record(77, 4000, 0); // this one belongs to the next slice
    keeper.report(update);
    CHECK(update.slices[0].moments.samples == 3000);
    CHECK(update.metrics.at(samplesDueMetric) == 2990);
    CHECK(update.samples[0].size() == 1024);
    CHECK(update.samples[0].front() == RawSample{10, 10});
    Update next{.slices = {counters.series()[0].collect()}};
    keeper.report(next);
    CHECK(next.samples[0] == RawSamples{{4000, 77}});
}

TEST_CASE("a slow link costs raw samples, and the run says exactly how many") {
    Random random(GENERATE(range(0, 6)));
    agent::UpdateLog log(random() % 2 == 0, {.bytes = 30'000, .fewest = 4, .sampleBytes = 40'000});
    Run run = emptyRun(2);
    std::uint64_t arrived = 0;
    const auto deliver = [&] {
        const std::string* line = log.next();
        if (line != nullptr) {
            const auto update = std::get<Update>(decodeMessage(*line));
            for (const auto& [series, samples] : update.samples) {
                arrived += samples.size();
                CHECK(samples.size() == update.slices[series].moments.samples);
            }
            run.apply(update);
            log.acknowledge(run.cursor);
        }
        return line != nullptr;
    };
    for (const Update& update : updatesWithSamples(random, 200, 200)) {
        log.append(update);
        CHECK(log.bytes() < 300'000);
        if (random() % 4 == 0) {
            deliver();
        }
    }
    while (deliver()) {
    }
    CHECK(run.totalMoments().samples == 80'000);
    CHECK((arrived > 10'000 && arrived < 80'000));
    CHECK(run.keptSamples == arrived);
    CHECK(run.missingSamples() == 80'000 - arrived);
    CHECK(warns(run, "raw-samples-missing"));
}

TEST_CASE("stored raw samples come back in order, zoomed, through a .latlab file and as CSV") {
    const Scratch scratch;
    Random random(3);
    const std::vector<Update> updates = updatesWithSamples(random, 40, 1000);
    Stores store(defaultDatabasePath());
    const std::int64_t id = store.createRun(emptyRun(2));
    for (std::size_t first = 0; first < updates.size(); first += 5) {
        store.append(id, std::span(updates).first(first + 5)); // those that it has are skipped
    }
    const Run run = store.loadRun(id);
    CHECK((run.keptSamples == 80'000 && run.missingSamples() == 0));
    std::string text;
    SamplesCsv csv(run, [&](std::string_view bytes) { text += bytes; });
    std::vector<std::int64_t> times;
    store.forEachSample(run, [&](std::size_t series, const RawSample& sample) {
        times.push_back(sample.atNs);
        csv.add(series, sample);
    });
    csv.flush();
    CHECK(std::ranges::is_sorted(times));
    const Statistics own = statisticsOf(run.total());
    const Statistics again = statisticsOf(imported(text).total());
    CHECK(std::tie(own.samples, own.minNs, own.maxNs, own.p99Ns) ==
          std::tie(again.samples, again.minNs, again.maxNs, again.p99Ns));
    CHECK(again.meanNs.value() == Approx(own.meanNs.value()).epsilon(1e-9));

    const RawSamples& eleventh = updates[10].samples.at(1);
    CHECK(store.worstSamples(id, 2, {1'000'000'000, 1'001'000'000}, 500)[1] ==
          RawSamples(eleventh.begin(), eleventh.begin() + 10));
    CHECK(store.worstSamples(id, 2, {0, 5'000'000'000}, 1)[0].at(0).ns ==
          run.series[0].tally.moments.maxNs);

    const WholeRun whole = store.loadWhole(id);
    Stores other(scratch.path("other.db"));
    const std::int64_t copy =
        other.addRuns(importRuns(plainText(textSource("a.latlab", archiveOf({&whole, 1}))), {}))
            .at(0)
            .id;
    CHECK(other.loadWhole(copy).samples == whole.samples);
    CHECK(other.loadRun(copy).keptSamples == 80'000);
}
