#include "core/store/sample_store.h"

#include "core/store/query.h"
#include <QStorageInfo>
#include <cmath>
#include <queue>

namespace latlab {
namespace {

/// The last row of a series is written again with each update, until it has this many.
constexpr std::size_t samplesInRow = 16384;

} // namespace

void SampleStore::addSamples(std::int64_t run, std::size_t series, const RawSamples& samples) {
    const auto position = static_cast<std::int64_t>(series);
    RawSamples all;
    std::optional<std::int64_t> id; // of the last row, if that has room
    if (Query last(sql(),
                   "SELECT id, count, packed FROM samples WHERE run = ? AND series = ? ORDER BY id "
                   "DESC LIMIT 1",
                   run, position);
        last.executeStep() && std::cmp_less(last.integer(1), samplesInRow)) {
        id = last.integer(0);
        all = unpackedSamples(last.text(2));
    }
    all.insert(all.end(), samples.begin(), samples.end());
    for (std::size_t first = 0; first < all.size(); first += samplesInRow) {
        const auto part = std::span(all).subspan(first, std::min(samplesInRow, all.size() - first));
        const auto [earliest, latest] = std::ranges::minmax(part, {}, &RawSample::atNs);
        executeSql(sql(), "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?)",
                   std::exchange(id, std::nullopt), run, position, earliest.atNs, latest.atNs,
                   static_cast<std::int64_t>(part.size()), Blob{packedSamples(part)});
    }
}

std::vector<SampleBlock> SampleStore::readBlocks(std::int64_t run) {
    std::vector<SampleBlock> blocks;
    for (Query row(sql(), "SELECT series, packed FROM samples WHERE run = ? ORDER BY series, id",
                   run);
         row.executeStep();) {
        blocks.push_back({static_cast<std::size_t>(row.integer(0)), row.text(1)});
    }
    return blocks;
}

void SampleStore::forEachSample(const Run& run,
                                const std::function<void(std::size_t, const RawSample&)>& take) {
    SQLite::Transaction snapshot(sql()); // the run may still be running
    struct Cursor {
        std::int64_t row = 0;
        RawSamples samples{};
        std::size_t next = 0;
    };
    std::vector<Cursor> cursors(run.series.size());
    using Due = std::pair<std::int64_t, std::size_t>;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> queue;
    Query row(sql(), "SELECT id, packed FROM samples WHERE run = ? AND series = ? AND id > ? ORDER "
                     "BY id LIMIT 1");
    const auto offer = [&](std::size_t series) {
        Cursor& cursor = cursors[series];
        if (cursor.next == cursor.samples.size()) {
            row.bindAll(run.id, static_cast<std::int64_t>(series), cursor.row);
            cursor =
                row.executeStep() ? Cursor{row.integer(0), unpackedSamples(row.text(1))} : Cursor();
            row.reset();
        }
        if (!cursor.samples.empty()) {
            queue.emplace(cursor.samples[cursor.next].atNs, series);
        }
    };
    for (std::size_t series = 0; series < cursors.size(); ++series) {
        offer(series);
    }
    while (!queue.empty()) {
        const std::size_t series = queue.top().second;
        queue.pop();
        take(series, cursors[series].samples[cursors[series].next++]);
        offer(series);
    }
}

std::vector<RawSamples> SampleStore::worstSamples(std::int64_t run, std::size_t seriesCount,
                                                  TimeSpan span, std::size_t parts) {
    constexpr std::int64_t mostToRead = 30'000'000;
    const std::string rows = " FROM samples WHERE run = ? AND latest_ns >= ? AND earliest_ns < ?";
    if (Query sum(sql(), "SELECT sum(count)" + rows, run, span.startNs, span.endNs);
        sum.executeStep() && sum.integer(0) > mostToRead) {
        return {};
    }
    const std::int64_t widthNs = (span.endNs - span.startNs) / static_cast<std::int64_t>(parts) + 1;
    constexpr RawSample none{0, INT64_MIN};
    std::vector<RawSamples> worst(seriesCount);
    for (Query row(sql(), "SELECT series, packed" + rows, run, span.startNs, span.endNs);
         row.executeStep();) {
        const auto series = static_cast<std::size_t>(row.integer(0));
        if (series >= worst.size()) { // a program's thread that came since
            continue;
        }
        worst[series].resize(parts, none);
        for (const RawSample& sample : unpackedSamples(row.text(1))) {
            if (sample.atNs >= span.startNs && sample.atNs < span.endNs) {
                RawSample& part = worst[series][(sample.atNs - span.startNs) / widthNs];
                part = sample.ns > part.ns ? sample : part;
            }
        }
    }
    for (RawSamples& samples : worst) {
        std::erase(samples, none);
    }
    return worst;
}

double SampleStore::roomBytes() {
    const QStorageInfo disk(
        QString::fromUtf8(sql().execAndGet("SELECT file FROM pragma_database_list").getText()));
    return disk.isValid() ? static_cast<double>(disk.bytesAvailable()) : HUGE_VAL;
}

} // namespace latlab
