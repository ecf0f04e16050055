#include "core/store/slice_rows.h"

#include "core/model/tally_blob.h"
#include "core/store/query.h"

#include <QByteArray>

namespace latlab {

namespace {

/// A long run's slices are most of a database, and shrink to a quarter.
std::string squeezed(const std::string& tally) {
    return tally.size() < 500 ? tally : qCompress(QByteArray::fromStdString(tally)).toStdString();
}

/// A compressed tally begins with its length, whose first byte is zero. No CBOR array does.
std::string tallyIn(const SQLite::Column& column) {
    const auto* bytes = static_cast<const uchar*>(column.getBlob());
    return column.getBytes() > 4 && bytes[0] == 0
               ? qUncompress(bytes, column.getBytes()).toStdString()
               : column.getString();
}

} // namespace

void SliceRows::append(const std::vector<StoredSlice>& slices, std::int64_t oldWidthNs,
                       std::int64_t widthNs) {
    const bool widened = widthNs != oldWidthNs;
    if (slices.empty() && !widened) {
        return;
    }
    const std::int64_t rewriteFromNs = widened ? 0 : slices.front().startNs / widthNs * widthNs;
    std::vector<PackedSlice> rows; // packed as they are finished, since there may be thousands
    std::optional<StoredSlice> open;
    const auto finish = [&] {
        const Moments& moments = open->tally.moments;
        rows.push_back({static_cast<std::size_t>(m_series),
                        {open->startNs, open->endNs, moments.minNs, moments.maxNs, moments.maxAtNs},
                        packedTally(open->tally)});
    };
    const auto take = [&](const StoredSlice& slice) {
        if (open && sameCell(open->startNs, slice.startNs, widthNs)) {
            open->endNs = slice.endNs;
            open->tally.merge(slice.tally);
            return;
        }
        if (open) {
            finish();
        }
        open = slice;
    };
    Query old(m_database,
              "SELECT start_ns, end_ns, tally FROM slices WHERE run = ? "
              "AND series = ? AND start_ns >= ? ORDER BY start_ns",
              m_run, m_series, rewriteFromNs);
    while (old.executeStep()) {
        take({old.integer(0), old.integer(1), unpackedTally(tallyIn(old.getColumn(2)))});
    }
    std::ranges::for_each(slices, take);
    if (open) {
        finish();
    }
    executeSql(m_database, "DELETE FROM slices WHERE run = ? AND series = ? AND start_ns >= ?",
               m_run, m_series, rewriteFromNs);
    insertSlices(m_database, m_run, rows);
}

Timeline SliceRows::timeline() const {
    Query query(m_database,
                "SELECT start_ns, end_ns, min_ns, max_ns, max_at_ns FROM "
                "slices WHERE run = ? AND series = ? ORDER BY start_ns",
                m_run, m_series);
    Timeline points;
    while (query.executeStep()) {
        const auto at = [&](int column) { return query.integer(column); };
        points.push_back({at(0), at(1), at(2), at(3), at(4)});
    }
    return points;
}

Tally SliceRows::total(TimeSpan span) const {
    Query query(m_database,
                "SELECT tally FROM slices WHERE run = ? AND series = ? AND "
                "start_ns >= ? AND start_ns < ?",
                m_run, m_series, span.startNs, span.endNs);
    Tally sum;
    while (query.executeStep()) {
        sum.merge(unpackedTally(tallyIn(query.getColumn(0))));
    }
    return sum;
}

void insertSlices(SQLite::Database& database, std::int64_t run,
                  std::span<const PackedSlice> slices) {
    Query insert(database, "INSERT INTO slices (run, series, start_ns, end_ns, min_ns, max_ns, "
                           "max_at_ns, tally) VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    for (const auto& [series, point, tally] : slices) {
        insert.execWith(run, static_cast<std::int64_t>(series), point.startNs, point.endNs,
                        point.minNs, point.maxNs, point.maxAtNs, Blob{squeezed(tally)});
    }
}

std::vector<PackedSlice> packedSlices(SQLite::Database& database, std::int64_t run) {
    Query query(database,
                "SELECT series, start_ns, end_ns, min_ns, max_ns, max_at_ns, "
                "tally FROM slices WHERE run = ? ORDER BY series, start_ns",
                run);
    std::vector<PackedSlice> slices;
    while (query.executeStep()) {
        const auto at = [&](int column) { return query.integer(column); };
        slices.push_back({static_cast<std::size_t>(at(0)),
                          {at(1), at(2), at(3), at(4), at(5)},
                          tallyIn(query.getColumn(6))});
    }
    return slices;
}

} // namespace latlab
