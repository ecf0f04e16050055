// The open database, and what the stores have in common. It belongs to one thread; programs may
// share the file. Errors leave as SQLite's own exceptions, which currentDatabaseFailure() explains.
#pragma once

#include "core/store/open_guard.h"
#include "core/store/run_locks.h"

#include <memory>

namespace SQLite {
class Database;
}

namespace latlab {

std::string sqliteVersion();

class Database {
public:
    explicit Database(const std::string& path);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    void requireWritable();
    /// It changes whenever any program writes to the database.
    std::pair<std::int64_t, std::int64_t> revision();

private:
    friend class Store;

    OpenGuard m_guard; ///< Its descriptors are closed after the database.
    std::unique_ptr<SQLite::Database> m_sql;
    RunLocks m_locks;
};

/// A store reads and writes one kind of thing. It is only a view of the database, and converts from
/// one, so a job for the database's thread can take whichever store it needs.
class Store {
public:
    Store(Database& database) : m_database(database) {}

protected:
    [[nodiscard]] Database& database() const { return m_database; }
    [[nodiscard]] SQLite::Database& sql() const { return *m_database.m_sql; }
    [[nodiscard]] RunLocks& locks() const { return m_database.m_locks; }

private:
    Database& m_database;
};

} // namespace latlab
