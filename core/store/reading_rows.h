// A run's readings in the database. They merge as they do in memory.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/store/database.h"

#include <span>

namespace latlab {

void insertReadings(SQLite::Database& database, std::int64_t run,
                    std::span<const Reading> readings);
std::vector<Reading> readReadings(SQLite::Database& database, std::int64_t run,
                                  std::int64_t fromNs = 0);

/// Merges the readings of a run that has grown from the old length to the new one.
void mergeStoredReadings(SQLite::Database& database, std::int64_t run, std::int64_t oldElapsedNs,
                         std::int64_t elapsedNs);

} // namespace latlab
