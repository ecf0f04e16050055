#include "core/store/database.h"

#include "agent/protocol/text.h"
#include "core/store/journal_mode.h"

#include <QUrl>
#include <SQLiteCpp/Backup.h>
#include <filesystem>
#include <sqlite3.h>
#include <unistd.h>

namespace latlab {
namespace {

namespace fs = std::filesystem;

constexpr int busyTimeoutMs = 10'000;
/// Checking every page of a larger file would delay each start. Its damage shows when it is read.
constexpr std::uintmax_t maxCheckedBytes = std::uintmax_t{64} << 20U;

std::string theDatabase(const std::string& path) {
    return "The database \"" + printable(path) + '"';
}

Failure damaged(const std::string& path, const std::string& reason) {
    return usageFailure("database-damaged",
                        theDatabase(path) + " is damaged or not a database (" +
                            printable(reason, 200) + "). It was left as it is.",
                        "Restore it from a backup, try sqlite3's .recover on a copy, or use "
                        "another file (--db).");
}

/// The permission bits count for root as well: clearing them is how people protect a file.
bool mayWrite(const fs::path& path) {
    constexpr auto anyWrite =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return access(path.c_str(), W_OK) == 0 &&
           (fs::status(path).permissions() & anyWrite) != fs::perms::none;
}

SQLite::Database openFile(const fs::path& path) {
    if (!fs::exists(path)) {
        fs::create_directories(path.parent_path());
    } else if (!fs::is_regular_file(path)) {
        throw damaged(path, "it is not a file");
    } else if (!mayWrite(path) || !mayWrite(fs::canonical(path).parent_path())) {
        // Without a log to replay, "immutable" spares SQLite the side files that it cannot create.
        const std::string real = fs::canonical(path);
        const bool hasLog = fs::exists(real + "-wal") || fs::exists(real + "-journal");
        const QByteArray uri = QUrl::fromLocalFile(QString::fromStdString(path)).toEncoded();
        return {uri.toStdString() + (hasLog ? "" : "?immutable=1"),
                SQLite::OPEN_READONLY | SQLite::OPEN_URI, busyTimeoutMs};
    }
    return {path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX,
            busyTimeoutMs};
}

/// The schema version, read together with the marks that show whose database it is.
int checkedVersion(SQLite::Database& database, const std::string& path, Migrations steps) {
    SQLite::Statement query(database,
                            "SELECT user_version, application_id, (SELECT count(*) FROM "
                            "sqlite_master) FROM pragma_user_version, pragma_application_id");
    query.executeStep();
    const int version = query.getColumn(0);
    const bool blank = version == 0 && query.getColumn(2).getInt() == 0;
    if (!blank && (query.getColumn(1).getInt() != applicationId || version < 1)) {
        throw usageFailure("database-foreign",
                           theDatabase(path) + " belongs to another program. It was left as it is.",
                           "Use another file (--db).");
    }
    if (version > std::ssize(steps)) {
        throw usageFailure("database-newer",
                           theDatabase(path) +
                               " is from a newer Latency Lab: its schema is version " +
                               std::to_string(version) + ", and this program knows up to " +
                               std::to_string(steps.size()) + ". It was left as it is.",
                           "Update Latency Lab, or use another file (--db).");
    }
    return version;
}

void migrate(SQLite::Database& database, const std::string& path, Migrations steps) {
    WriteTransaction transaction(database);
    // Read again under the lock: another program may have been quicker.
    for (const char* step : steps.subspan(checkedVersion(database, path, steps))) {
        database.exec(step);
    }
    database.exec("PRAGMA application_id = " + std::to_string(applicationId));
    database.exec("PRAGMA user_version = " + std::to_string(steps.size()));
    transaction.commit();
}

/// An older file that cannot be written is read through a temporary copy.
SQLite::Database migratedCopy(SQLite::Database& original, const std::string& path,
                              Migrations steps) {
    SQLite::Database copy("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    SQLite::Backup(copy, original).executeStep();
    migrate(copy, path, steps);
    copy.exec("PRAGMA query_only = ON");
    return copy;
}

} // namespace

SQLite::Database openDatabase(const std::string& path, Migrations steps) {
    SQLite::Database database = openFile(fs::absolute(path));
    // Closing would otherwise fold a leftover log into a file that we are about to refuse.
    sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    const int version = checkedVersion(database, path, steps);
    if (!isReadOnly(database)) {
        if (fs::file_size(path) <= maxCheckedBytes) {
            const std::string result = database.execAndGet("PRAGMA quick_check(1)");
            if (result != "ok") {
                throw damaged(path, result);
            }
        }
        if (version == 0) { // it can be set only before the first page is written
            database.exec("PRAGMA auto_vacuum = INCREMENTAL");
        }
        // The log must be folded in before the file can go over to the journal.
        sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
        chooseJournalMode(database, path, busyTimeoutMs);
        database.exec("PRAGMA foreign_keys = ON");
    } else if (version > 0 && version < std::ssize(steps)) {
        return migratedCopy(database, path, steps);
    }
    if (version < std::ssize(steps)) {
        migrate(database, path, steps);
    }
    return database;
}

bool isReadOnly(SQLite::Database& database) {
    return sqlite3_db_readonly(database.getHandle(), "main") != 0 ||
           database.execAndGet("PRAGMA query_only").getInt() != 0;
}

void returnFreeSpace(SQLite::Database& database) {
    // A file from before schema 8 has to be written again once, to make its pages movable.
    const bool isIncremental = database.execAndGet("PRAGMA auto_vacuum").getInt() != 0;
    database.exec(isIncremental ? "PRAGMA incremental_vacuum"
                                : "PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
}

Failure currentDatabaseFailure(const std::string& path) {
    const auto unusable = [&](const std::string& reason) {
        return brokenFailure("database-unusable",
                             theDatabase(path) + " cannot be read or written: " + reason + ".",
                             "Check its folder's permissions and the free space on its disk, or "
                             "use another file (--db).");
    };
    try {
        throw;
    } catch (const Failure& failure) {
        return failure;
    } catch (const SQLite::Exception& error) {
        std::error_code ignored;
        const bool noSpace = fs::space(fs::absolute(path).parent_path(), ignored).available < 65536;
        const int code = error.getErrorCode();
        if (code == SQLITE_FULL || ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && noSpace)) {
            return brokenFailure("disk-full",
                                 theDatabase(path) + " cannot grow, because its disk is full. "
                                                     "What it held is safe.",
                                 "Free some space, or use a file on another disk (--db).");
        }
        if (code == SQLITE_READONLY) {
            return brokenFailure("database-read-only", theDatabase(path) + " is read-only.",
                                 "Make it and its folder writable, or use another file (--db).");
        }
        if (code == SQLITE_BUSY) {
            return brokenFailure("database-busy",
                                 theDatabase(path) +
                                     " has been locked by another program for 10 s.",
                                 "Close that program's open transaction.");
        }
        const bool broken = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
        return broken ? damaged(path, error.what()) : unusable(printable(error.what()));
    } catch (const std::system_error& error) {
        return unusable(error.code().message());
    } catch (const std::exception& error) { // a stored value that cannot be decoded
        return damaged(path, error.what());
    }
}

} // namespace latlab
