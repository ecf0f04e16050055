#include "agent/run/cpu_watch.h"

#include "agent/common/util/kernel_text.h"
#include "agent/system/files.h"

#include <sys/stat.h>

namespace latlab::agent {
namespace {

/// The kernel removes a CPU's topology folder when the CPU goes offline. The folder that it makes
/// when the CPU returns has another inode number.
std::uint64_t topologyInode(int cpu) {
    const std::string path = "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology";
    struct stat status {};
    return stat(systemPath(path).c_str(), &status) == 0 ? status.st_ino : 0;
}

} // namespace

CpuWatch::CpuWatch(const CpuList& cpus) : m_cpus(cpus) {
    m_cpus = without(cpus, offline()); // a container's list may not be the kernel's
    for (const int cpu : m_cpus) {
        m_inodes[cpu] = topologyInode(cpu);
    }
}

CpuList CpuWatch::offline() const {
    const auto online = readText("/sys/devices/system/cpu/online");
    return online ? without(m_cpus, cpusInList(*online).value_or(m_cpus)) : CpuList();
}

CpuList CpuWatch::everOffline() const {
    CpuList renewed;
    for (const auto& [cpu, inode] : m_inodes) {
        if (topologyInode(cpu) != inode) {
            renewed.push_back(cpu);
        }
    }
    return together(renewed, offline());
}

} // namespace latlab::agent
