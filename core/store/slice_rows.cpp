#include "core/store/slice_rows.h"

#include "core/store/database.h"
#include "core/store/tally_blob.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

void SliceRows::append(const std::vector<StoredSlice>& slices, std::int64_t oldWidthNs,
                       std::int64_t widthNs) {
    const bool widened = widthNs != oldWidthNs;
    if (slices.empty() && !widened) {
        return;
    }
    const std::int64_t rewriteFromNs = widened ? 0 : slices.front().startNs / widthNs * widthNs;
    std::vector<StoredSlice> merged;
    for (const auto& part : {from(rewriteFromNs), slices}) {
        for (const StoredSlice& slice : part) {
            if (!merged.empty() && sameCell(merged.back().startNs, slice.startNs, widthNs)) {
                merged.back().endNs = slice.endNs;
                merged.back().tally.merge(slice.tally);
            } else {
                merged.push_back(slice);
            }
        }
    }
    SQLite::Statement remove(m_database,
                             "DELETE FROM slices WHERE run = ? AND series = ? AND start_ns >= ?");
    SQLite::bind(remove, m_run, m_series, rewriteFromNs);
    remove.exec();
    std::vector<PackedSlice> rows;
    rows.reserve(merged.size());
    for (const auto& [startNs, endNs, tally] : merged) {
        const Moments& moments = tally.moments;
        rows.push_back({static_cast<std::size_t>(m_series),
                        {startNs, endNs, moments.minNs, moments.maxNs, moments.maxAtNs},
                        packedTally(tally)});
    }
    insertSlices(m_database, m_run, rows);
}

Timeline SliceRows::timeline() const {
    SQLite::Statement query(m_database, "SELECT start_ns, end_ns, min_ns, max_ns, max_at_ns FROM "
                                        "slices WHERE run = ? AND series = ? ORDER BY start_ns");
    SQLite::bind(query, m_run, m_series);
    Timeline points;
    while (query.executeStep()) {
        const auto at = [&](int column) { return query.getColumn(column).getInt64(); };
        points.push_back({at(0), at(1), at(2), at(3), at(4)});
    }
    return points;
}

std::vector<StoredSlice> SliceRows::from(std::int64_t startNs) const {
    SQLite::Statement query(m_database, "SELECT start_ns, end_ns, tally FROM slices WHERE run = ? "
                                        "AND series = ? AND start_ns >= ? ORDER BY start_ns");
    SQLite::bind(query, m_run, m_series, startNs);
    std::vector<StoredSlice> slices;
    while (query.executeStep()) {
        slices.push_back({query.getColumn(0).getInt64(), query.getColumn(1).getInt64(),
                          unpackedTally(query.getColumn(2).getString())});
    }
    return slices;
}

Tally SliceRows::total(TimeSpan span) const {
    SQLite::Statement query(m_database, "SELECT tally FROM slices WHERE run = ? AND series = ? AND "
                                        "start_ns >= ? AND start_ns < ?");
    SQLite::bind(query, m_run, m_series, span.startNs, span.endNs);
    Tally sum;
    while (query.executeStep()) {
        sum.merge(unpackedTally(query.getColumn(0).getString()));
    }
    return sum;
}

void insertSlices(SQLite::Database& database, std::int64_t run,
                  std::span<const PackedSlice> slices) {
    SQLite::Statement insert(database,
                             "INSERT INTO slices (run, series, start_ns, end_ns, min_ns, max_ns, "
                             "max_at_ns, tally) VALUES (?, ?, ?, ?, ?, ?, ?, :tally)");
    for (const auto& [series, point, tally] : slices) {
        SQLite::bind(insert, run, static_cast<std::int64_t>(series), point.startNs, point.endNs,
                     point.minNs, point.maxNs, point.maxAtNs);
        bindBlob(insert, ":tally", tally);
        insert.exec();
        insert.reset();
    }
}

std::vector<PackedSlice> packedSlices(SQLite::Database& database, std::int64_t run) {
    SQLite::Statement query(database, "SELECT series, start_ns, end_ns, min_ns, max_ns, max_at_ns, "
                                      "tally FROM slices WHERE run = ? ORDER BY series, start_ns");
    query.bind(1, run);
    std::vector<PackedSlice> slices;
    while (query.executeStep()) {
        const auto at = [&](int column) { return query.getColumn(column).getInt64(); };
        slices.push_back({static_cast<std::size_t>(at(0)),
                          {at(1), at(2), at(3), at(4), at(5)},
                          query.getColumn(6).getString()});
    }
    return slices;
}

} // namespace latlab
