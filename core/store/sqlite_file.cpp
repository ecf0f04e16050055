#include "core/store/sqlite_file.h"

#include "agent/common/util/text.h"
#include "core/util/log.h"

#include <QUrl>
#include <SQLiteCpp/Backup.h>
#include <algorithm>
#include <array>
#include <filesystem>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/statfs.h>
#include <thread>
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
        // Without a log to replay, "immutable" keeps SQLite from needing files it cannot create.
        const std::string real = fs::canonical(path);
        const bool hasLog = fs::exists(real + "-wal") || fs::exists(real + "-journal");
        const QByteArray uri = QUrl::fromLocalFile(QString::fromStdString(path)).toEncoded();
        return {uri.toStdString() + (hasLog ? "" : "?immutable=1"),
                SQLite::OPEN_READONLY | SQLite::OPEN_URI, busyTimeoutMs};
    }
    return {path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX,
            busyTimeoutMs};
}

bool isOnLocalFileSystem(const std::string& path) {
    constexpr std::uint32_t zfsMagic = 0x2fc1'2fc1;
    constexpr std::uint32_t bcachefsMagic = 0xca45'1a4e;
    constexpr auto local = std::to_array<std::uint32_t>(
        {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC,
         OVERLAYFS_SUPER_MAGIC, zfsMagic, bcachefsMagic});
    struct statfs system {};
    return statfs(path.c_str(), &system) == 0 &&
           std::ranges::count(local, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// The log's index is shared memory, so all programs that use the log must be on one machine.
/// File systems that are not known to be local get the journal, which needs only file locks.
void chooseJournalMode(SQLite::Database& database, const std::string& path) {
    // With the rollback journal, only a full sync keeps the file intact after a power cut.
    const char* pragmas = isOnLocalFileSystem(path)
                              ? "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
                              : "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA";
    // SQLite does not wait for this lock by itself, and two programs may open a new file at once.
    for (int waitedMs = 0;; waitedMs += 10) {
        try {
            database.exec(pragmas);
            return;
        } catch (const SQLite::Exception& error) {
            if (error.getErrorCode() != SQLITE_BUSY || waitedMs > busyTimeoutMs) {
                throw;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
}

/// The schema version, read together with the marks that show whose database it is.
int checkedVersion(SQLite::Database& database, const std::string& path, const Schema& schema) {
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
    if (!blank && version < schema.oldestVersion) {
        throw usageFailure("database-older",
                           theDatabase(path) + " has schema version " + std::to_string(version) +
                               ", which no release wrote. It was left as it is.",
                           "Use another file (--db).");
    }
    if (version > schema.version()) {
        throw usageFailure("database-newer",
                           theDatabase(path) +
                               " is from a newer Latency Lab: its schema is version " +
                               std::to_string(version) + ", and this program knows up to " +
                               std::to_string(schema.version()) + ". It was left as it is.",
                           "Update Latency Lab, or use another file (--db).");
    }
    return version;
}

void migrate(SQLite::Database& database, const std::string& path, const Schema& schema) {
    WriteTransaction transaction(database);
    // Read again under the lock: another program may have been quicker.
    if (const int version = checkedVersion(database, path, schema); version == 0) {
        database.exec(schema.tables);
    } else {
        for (const char* migration : schema.migrations.subspan(version - schema.oldestVersion)) {
            database.exec(migration);
        }
    }
    database.exec("PRAGMA application_id = " + std::to_string(applicationId));
    database.exec("PRAGMA user_version = " + std::to_string(schema.version()));
    transaction.commit();
}

/// An older file that cannot be written is read through a temporary copy.
SQLite::Database migratedCopy(SQLite::Database& original, const std::string& path,
                              const Schema& schema) {
    SQLite::Database copy("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    SQLite::Backup(copy, original).executeStep();
    migrate(copy, path, schema);
    copy.exec("PRAGMA query_only = ON");
    return copy;
}

} // namespace

SQLite::Database openDatabase(const std::string& path, const Schema& schema) {
    SQLite::Database database = openFile(fs::absolute(path));
    // Closing would otherwise checkpoint a leftover log into a file that we are about to refuse.
    sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    const int version = checkedVersion(database, path, schema);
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
        // The log must be checkpointed before the file can switch to the rollback journal.
        sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
        chooseJournalMode(database, path);
        database.exec("PRAGMA foreign_keys = ON");
    } else if (version > 0 && version < schema.version()) {
        return migratedCopy(database, path, schema);
    }
    if (version < schema.version()) {
        logInfo(storeLog, "Taking the schema from version " + std::to_string(version) + " to " +
                              std::to_string(schema.version()));
        migrate(database, path, schema);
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
