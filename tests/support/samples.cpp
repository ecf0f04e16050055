#include "tests/support/samples.h"

#include "core/model/run_request.h"

#include <QUuid>

namespace latlab::test {

std::vector<std::int64_t> randomSamples(Random& random, std::size_t count, double minNs,
                                        double maxNs) {
    std::uniform_real_distribution<double> exponent(std::log(minNs), std::log(maxNs));
    std::vector<std::int64_t> samples(count);
    std::ranges::generate(samples, [&] { return std::llround(std::exp(exponent(random))); });
    return samples;
}

std::uint64_t samplesBetween(const Tally& tally, Nanoseconds from, Nanoseconds to) {
    std::uint64_t count = 0;
    for (const Bin& bin : tally.histogram.bins) {
        count += bin.lowerNs >= from.count() && bin.lowerNs < to.count() ? bin.count : 0;
    }
    return count;
}

Tally tallyOf(const std::vector<std::int64_t>& samples) {
    Tally tally;
    for (const std::int64_t ns : samples) {
        tally.add(ns, 0);
    }
    return tally;
}

Run emptyRun(std::size_t seriesCount) {
    Run run;
    run.uuid = QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
    run.name = "Made up for a test";
    run.startedAt = "2026-01-02T03:04:05.000Z";
    run.origin = Origin::Measured;
    run.target = "local";
    run.plan = makeRunRequest("timer", {}, {}, "", "").plan;
    for (std::size_t i = 0; i < seriesCount; ++i) {
        const std::string number = std::to_string(i);
        run.series.push_back(
            {{"thread" + number, "CPU " + number, "latency", static_cast<int>(i), {}}});
    }
    return run;
}

std::vector<Update> randomUpdates(Random& random, std::size_t count, std::size_t seriesCount,
                                  std::int64_t stepNs) {
    std::vector<Update> updates(count);
    std::int64_t cursor = 0;
    for (Update& update : updates) {
        update.from = cursor;
        update.to = ++cursor;
        update.startNs = update.from * stepNs;
        update.endNs = update.to * stepNs;
        update.slices.resize(seriesCount);
        for (Tally& slice : update.slices) {
            for (const std::int64_t ns : randomSamples(random, random() % 12, 2e3, 5e6)) {
                slice.add(ns, update.startNs + static_cast<std::int64_t>(random() % stepNs));
            }
            slice.moments.missedPeriods = random() % 3;
        }
        if (random() % 10 == 0) {
            update.events.push_back({update.startNs,
                                     random() % 2 ? Event::Kind::LoadOn : Event::Kind::LoadOff,
                                     "cpu",
                                     {}});
            update.readings.push_back({random() % 2 ? "temperature" : "load:cpu", update.startNs,
                                       update.endNs, static_cast<double>(random() % 100'000) / 7});
        }
        update.metrics["gaps"] = update.to;
    }
    return updates;
}

} // namespace latlab::test
