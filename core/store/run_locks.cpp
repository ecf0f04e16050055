#include "core/store/run_locks.h"

#include <fcntl.h>
#include <filesystem>
#include <system_error>

namespace latlab {
namespace {

struct flock byteOf(std::int64_t run, short type) {
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = run, .l_len = 1, .l_pid = 0};
}

} // namespace

RunLocks::RunLocks(const std::string& databasePath)
    : m_path(std::filesystem::weakly_canonical(std::filesystem::absolute(databasePath)).string() +
             "-live") {}

void RunLocks::claim(std::int64_t run) {
    if (!m_file) {
        m_file = Descriptor(open(m_path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644));
    }
    auto lock = byteOf(run, F_RDLCK); // any lock will do, and this one needs no write permission
    if (!m_file || fcntl(m_file.get(), F_OFD_SETLK, &lock) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
}

void RunLocks::release(std::int64_t run) {
    auto lock = byteOf(run, F_UNLCK);
    fcntl(m_file.get(), F_OFD_SETLK, &lock);
}

bool RunLocks::isClaimed(std::int64_t run) const {
    const Descriptor file(open(m_path.c_str(), O_RDONLY | O_CLOEXEC));
    auto lock = byteOf(run, F_WRLCK);
    return fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

} // namespace latlab
