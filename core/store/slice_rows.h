// A series' time slices in the database. They merge exactly as its timeline does in memory.
#pragma once

#include "core/model/time_range.h"
#include "core/model/whole_run.h"
#include "core/store/database.h"

#include <span>

namespace latlab {

struct StoredSlice {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    Tally tally;
};

class SliceRows {
public:
    SliceRows(SQLite::Database& database, std::int64_t run, std::size_t series)
        : m_database(database), m_run(run), m_series(static_cast<std::int64_t>(series)) {}

    /// Adds slices that follow the stored ones. Old ones merge if the width has grown.
    void append(const std::vector<StoredSlice>& slices, std::int64_t oldWidthNs,
                std::int64_t widthNs);

    [[nodiscard]] Timeline timeline() const;
    /// Of the slices that start in the span.
    [[nodiscard]] Tally total(TimeSpan span) const;

private:
    SQLite::Database& m_database;
    std::int64_t m_run;
    std::int64_t m_series;
};

void insertSlices(SQLite::Database& database, std::int64_t run,
                  std::span<const PackedSlice> slices);
std::vector<PackedSlice> packedSlices(SQLite::Database& database, std::int64_t run);

} // namespace latlab
