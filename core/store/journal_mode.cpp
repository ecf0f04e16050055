#include "core/store/journal_mode.h"

#include <SQLiteCpp/Database.h>
#include <algorithm>
#include <array>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/statfs.h>
#include <thread>

namespace latlab {
namespace {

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

} // namespace

void chooseJournalMode(SQLite::Database& database, const std::string& path, int timeoutMs) {
    // With the journal, only a full sync keeps the file sound through a power cut.
    const char* pragmas = isOnLocalFileSystem(path)
                              ? "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
                              : "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA";
    // SQLite does not wait for this lock by itself, and two programs may meet at a new file.
    for (int waitedMs = 0;; waitedMs += 10) {
        try {
            database.exec(pragmas);
            return;
        } catch (const SQLite::Exception& error) {
            if (error.getErrorCode() != SQLITE_BUSY || waitedMs > timeoutMs) {
                throw;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
}

} // namespace latlab
