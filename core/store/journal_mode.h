// Chooses between SQLite's write-ahead log and its rollback journal, by the file system.
#pragma once

#include <string>

namespace SQLite {
class Database;
}

namespace latlab {

/// The log's index is shared memory, so all programs that use the log must be on one machine.
/// File systems that are not known to be local get the journal, which needs only file locks.
void chooseJournalMode(SQLite::Database& database, const std::string& path, int timeoutMs);

} // namespace latlab
