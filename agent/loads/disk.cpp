// The disk load: synced writes and uncached reads, in a scratch file that has no name.
#include "agent/common/util/text.h"
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/system/login.h"
#include "agent/system/residency.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/magic.h>
#include <random>
#include <sys/statfs.h>

namespace latlab::key {
constexpr Key<std::int64_t> block{"block"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

bool isInMemory(const std::string& folder) {
    struct statfs system {};
    statfs(folder.c_str(), &system);
    const auto type = static_cast<std::uint32_t>(system.f_type);
    return type == TMPFS_MAGIC || type == RAMFS_MAGIC;
}

Room roomIn(const std::string& folder) {
    struct statfs system {};
    statfs(folder.c_str(), &system);
    const auto blockBytes = static_cast<std::int64_t>(system.f_bsize);
    Room room{static_cast<std::int64_t>(system.f_blocks) * blockBytes,
              static_cast<std::int64_t>(system.f_bavail) * blockBytes,
              "the free space in " + inQuotes(folder)};
    if (isInMemory(folder)) {
        const bool hasLimit = system.f_blocks != 0;
        room.totalBytes = std::min(hasLimit ? room.totalBytes : INT64_MAX, totalMemoryBytes());
        room.freeBytes = std::min(hasLimit ? room.freeBytes : INT64_MAX, availableMemoryBytes());
    }
    return room;
}

std::string scratchFolder(const std::string& asked) {
    const std::string home = homeFolder();
    if (!asked.empty()) {
        return asked.starts_with('/') ? asked : home + '/' + asked;
    }
    std::vector<std::string> folders{"/var/tmp", home, "/tmp"};
    std::erase_if(folders,
                  [](const std::string& folder) { return access(folder.c_str(), W_OK) != 0; });
    std::ranges::stable_partition(folders, std::not_fn(isInMemory));
    return folders.empty() ? "/tmp" : folders.front();
}

/// The file is always a new one, so no device or data can be written over.
Descriptor openScratchFile(const std::string& folder) {
    Descriptor file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600));
    std::string name = folder + "/latlab-scratch-XXXXXX";
    if (!file && (errno == EOPNOTSUPP || errno == EISDIR)) { // FAT, NFS and old kernels
        file = Descriptor(mkostemp(name.data(), O_CLOEXEC));
        if (file) {
            unlink(name.c_str());
        }
    }
    if (!file) {
        throw loadError("The disk load cannot make its scratch file in " + inQuotes(folder),
                        "Set its folder to a writable one. The load cannot use a raw device.");
    }
    return file;
}

void churn(int file, std::int64_t fileBytes, const LoadOrder& order, Gauge& gauge) {
    const std::int64_t blockBytes = order.settings.get(key::block) << 10U;
    std::vector<char> block(static_cast<std::size_t>(blockBytes));
    // Not zeros, which compressing file systems and flash controllers would not store.
    std::ranges::generate(block, [random = std::minstd_rand()]() mutable {
        return static_cast<char>(random() >> 8U);
    });
    std::int64_t offset = 0;
    for (Duty duty(order); duty.pace(); offset += blockBytes) {
        offset = offset + blockBytes > fileBytes ? 0 : offset;
        errno = ENOSPC; // a short write does not set errno
        if (pwrite(file, block.data(), block.size(), offset) != blockBytes ||
            fdatasync(file) != 0) {
            throw loadError("Its scratch file cannot be written");
        }
        posix_fadvise(file, offset, blockBytes, POSIX_FADV_DONTNEED);
        if (pread(file, block.data(), block.size(), offset) != blockBytes) {
            throw loadError("Its scratch file cannot be read");
        }
        gauge.add(2 * blockBytes);
    }
}

LoadJob prepareDisk(const LoadOrder& order) {
    const std::string folder = scratchFolder(order.settings.get(key::folder));
    Descriptor file = openScratchFile(folder);
    const LoadSize size = fittingSize(order, 64, 1, roomIn(folder));
    LoadJob job{[&order, mib = size.mib, fd = file.get()](Gauge& gauge) {
        churn(fd, mib * bytesPerMib, order, gauge);
    }};
    job.handed = std::move(file);
    job.effective.values = {{"folder", folder}};
    size.noteIn(job);
    if (isInMemory(folder)) {
        job.warnings.push_back(
            {"disk-in-memory",
             "The disk load's folder " + inQuotes(folder) +
                 " is in memory, so no disk is exercised. Set its folder to one on a disk."});
    }
    return job;
}

LoadDescription describeDiskLoad() {
    return {
        {"disk",
         "Disk",
         "Writes a scratch file, syncs it and reads it back. The file has no name, so it is "
         "removed even if the run crashes. Long runs wear flash memory.",
         {loadCpus(), busyPercent(),
          line(key::folder, "Folder", "one on a disk",
               "Where the file goes. By default the first of /var/tmp, the home folder and /tmp "
               "that is on a disk."),
          sizeInMib("The file's size in MiB: by default 64, or a sixth of the disk if that "
                    "is less. More than half of the free space is refused."),
          tried({"4", "1024"}, number(key::block, "Block, KiB", 64, 4, 1024,
                                      "The KiB written between two syncs."))}},
        "B/s"};
}

const RegisteredLoad diskLoad(60, describeDiskLoad(), prepareDisk);

} // namespace
} // namespace latlab::agent
