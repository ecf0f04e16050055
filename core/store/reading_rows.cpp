#include "core/store/reading_rows.h"

#include "agent/protocol/text.h"
#include "core/analysis/timeline.h"
#include "core/store/database.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

void insertReadings(SQLite::Database& database, std::int64_t run,
                    std::span<const Reading> readings) {
    SQLite::Statement insert(database, "INSERT INTO readings (run, name, start_ns, end_ns, value, "
                                       "lowest, highest) VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (const Reading& reading : readings) {
        insert.clearBindings();
        SQLite::bind(insert, run, reading.name, reading.startNs, reading.endNs, reading.value);
        if (reading.range) {
            insert.bind(6, reading.lowest());
            insert.bind(7, reading.highest());
        }
        insert.exec();
        insert.reset();
    }
}

std::vector<Reading> readReadings(SQLite::Database& database, std::int64_t run,
                                  std::int64_t fromNs) {
    std::vector<Reading> readings;
    std::map<std::string, std::string, std::less<>> names; // a few, each repeated many times
    SQLite::Statement row(database,
                          "SELECT name, start_ns, end_ns, value, lowest, highest, abs(lowest) + "
                          "abs(highest) < 1e18 FROM readings WHERE run = ? AND abs(value) < 1e18 "
                          "AND start_ns BETWEEN ? AND end_ns ORDER BY id");
    SQLite::bind(row, run, fromNs);
    while (row.executeStep()) {
        const char* name = row.getColumn(0).getText();
        auto known = names.find(name);
        known = known != names.end() ? known : names.emplace(name, printable(name)).first;
        readings.push_back({known->second, row.getColumn(1).getInt64(), row.getColumn(2).getInt64(),
                            row.getColumn(3).getDouble()});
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
    // The cell before too, whose last reading may have come after it was merged.
    const std::int64_t fromNs =
        widthNs == readingWidthNs(oldElapsedNs) ? (oldElapsedNs / widthNs - 1) * widthNs : 0;
    std::vector<Reading> readings = readReadings(database, run, fromNs);
    mergeReadings(readings, widthNs);
    SQLite::Statement remove(database, "DELETE FROM readings WHERE run = ? AND start_ns >= ?");
    SQLite::bind(remove, run, fromNs);
    remove.exec();
    insertReadings(database, run, readings);
}

} // namespace latlab
