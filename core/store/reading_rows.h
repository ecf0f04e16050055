// A run's readings in the database. They merge as they do in memory.
#pragma once

#include "agent/protocol/messages.h"

#include <span>

namespace SQLite {
class Database;
}

namespace latlab {

void insertReadings(SQLite::Database& database, std::int64_t run,
                    std::span<const Reading> readings);
std::vector<Reading> readReadings(SQLite::Database& database, std::int64_t run,
                                  std::int64_t fromNs = 0);

/// For a run that has grown from one length to the other.
void mergeStoredReadings(SQLite::Database& database, std::int64_t run, std::int64_t oldElapsedNs,
                         std::int64_t elapsedNs);

} // namespace latlab
