#include "core/store/database.h"

#include "core/store/run_writer.h"
#include "core/store/sqlite_file.h"

namespace latlab {

Database::Database(const std::string& path)
    : m_sql(std::make_unique<SQLite::Database>(openDatabase(path))), m_locks(path) {
    m_sql->exec("SELECT 1 FROM runs LIMIT 1"); // opens the write-ahead log
    if (m_sql->execAndGet("PRAGMA journal_mode").getString() == "wal") {
        m_guard.hold(path);
    }
    if (!isReadOnly(*m_sql) && RunWriter(*this).hasUnjudgedRuns()) {
        WriteTransaction transaction(*m_sql);
        RunWriter(*this).judgeEndedRuns();
        transaction.commit();
    }
}

Database::~Database() {
    m_guard.release();
}

void Database::requireWritable() {
    WriteTransaction transaction(*m_sql);
    m_sql->exec("PRAGMA application_id = " + std::to_string(applicationId)); // a real write
    transaction.commit();
}

std::pair<std::int64_t, std::int64_t> Database::revision() {
    return {m_sql->execAndGet("PRAGMA data_version").getInt64(), m_sql->getTotalChanges()};
}

std::string sqliteVersion() {
    return SQLite::getLibVersion();
}

} // namespace latlab
