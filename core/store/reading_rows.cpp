#include "core/store/reading_rows.h"

#include "agent/common/util/text.h"
#include "core/model/timeline.h"
#include "core/store/query.h"

namespace latlab {

void insertReadings(SQLite::Database& database, std::int64_t run,
                    std::span<const Reading> readings) {
    Query insert(database, "INSERT INTO readings (run, name, start_ns, end_ns, value, "
                           "lowest, highest) VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (const Reading& reading : readings) {
        const auto ifMerged = [&](double value) {
            return reading.range ? std::optional(value) : std::nullopt;
        };
        insert.execWith(run, reading.name, reading.startNs, reading.endNs, reading.value,
                        ifMerged(reading.lowest()), ifMerged(reading.highest()));
    }
}

std::vector<Reading> readReadings(SQLite::Database& database, std::int64_t run,
                                  std::int64_t fromNs) {
    std::vector<Reading> readings;
    std::map<std::string, std::string, std::less<>> names; // a few, each repeated many times
    Query row(database,
              "SELECT name, start_ns, end_ns, value, lowest, highest, abs(lowest) + "
              "abs(highest) < 1e18 FROM readings WHERE run = ? AND abs(value) < 1e18 "
              "AND start_ns BETWEEN ? AND end_ns ORDER BY id",
              run, fromNs);
    while (row.executeStep()) {
        const char* name = row.getColumn(0).getText();
        auto known = names.find(name);
        known = known != names.end() ? known : names.emplace(name, printable(name)).first;
        readings.push_back(
            {known->second, row.integer(1), row.integer(2), row.getColumn(3).getDouble()});
        if (row.getColumn(6).getInt() != 0) {
            readings.back().range = {row.getColumn(4).getDouble(), row.getColumn(5).getDouble()};
        }
    }
    return readings;
}

void mergeStoredReadings(SQLite::Database& database, std::int64_t run, std::int64_t oldElapsedNs,
                         std::int64_t elapsedNs) {
    const std::int64_t widthNs = readingWidthNs(elapsedNs);
    if (widthNs == 0 || sameCell(oldElapsedNs, elapsedNs, widthNs)) {
        return;
    }
    // Include the previous cell, whose last reading may have come after it was merged.
    const std::int64_t fromNs =
        widthNs == readingWidthNs(oldElapsedNs) ? (oldElapsedNs / widthNs - 1) * widthNs : 0;
    std::vector<Reading> readings = readReadings(database, run, fromNs);
    mergeReadings(readings, widthNs);
    executeSql(database, "DELETE FROM readings WHERE run = ? AND start_ns >= ?", run, fromNs);
    insertReadings(database, run, readings);
}

} // namespace latlab
