#include "core/store/open_guard.h"

#include <fcntl.h>
#include <filesystem>

namespace latlab {
namespace {

void lockBytes(const Descriptor& file, short type, off_t start, off_t length) {
    struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
    fcntl(file.get(), F_OFD_SETLK, &lock);
}

} // namespace

void OpenGuard::hold(const std::string& databasePath) {
    const std::string path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(databasePath));
    m_sharedMemory = Descriptor(open((path + "-shm").c_str(), O_RDONLY | O_CLOEXEC));
    if (m_sharedMemory) {
        m_database = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
        // By SQLite's file formats: the bytes of a SHARED lock, and the log's "dead man switch".
        lockBytes(m_database, F_RDLCK, 0x4000'0002, 510);
        lockBytes(m_sharedMemory, F_RDLCK, 128, 1);
    }
}

void OpenGuard::release() {
    lockBytes(m_database, F_UNLCK, 0, 0);
    lockBytes(m_sharedMemory, F_UNLCK, 0, 0);
}

} // namespace latlab
