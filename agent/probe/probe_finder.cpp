#include "agent/probe/probe_finder.h"

#include "agent/common/util/text.h"
#include "agent/probe/latlab_probe.h"
#include "agent/system/files.h"

#include <algorithm>
#include <array>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace latlab::agent {
namespace {

/// The kernel shows such a file as "/memfd:LABEL (deleted)".
std::optional<std::string> probeNameAt(const std::string& path) {
    constexpr std::string_view before = "/memfd:" LATLAB_PROBE_PREFIX;
    constexpr std::string_view after = " (deleted)";
    std::array<char, 80> text{};
    const ssize_t size = readlink(path.c_str(), text.data(), text.size());
    const std::string_view link(text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    if (link.size() <= before.size() + after.size() || !link.starts_with(before) ||
        !link.ends_with(after)) {
        return std::nullopt;
    }
    return printable(
        trimmed(link.substr(before.size(), link.size() - before.size() - after.size())));
}

} // namespace

bool FoundProbe::isHeld() const {
    struct stat status {};
    return probeNameAt(path) && stat(path.c_str(), &status) == 0 && status.st_ino == file;
}

Descriptor FoundProbe::open() const {
    // The program could replace the file with a device, which must not be opened.
    const Descriptor place(::open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status {};
    struct statfs system {};
    if (fstat(place.get(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != file ||
        fstatfs(place.get(), &system) != 0 || system.f_type != TMPFS_MAGIC) {
        return {};
    }
    Descriptor memory(::open(("/proc/self/fd/" + std::to_string(place.get())).c_str(),
                             O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    const int seals = fcntl(memory.get(), F_GET_SEALS);
    return seals >= 0 && (seals & F_SEAL_SHRINK) != 0 ? std::move(memory) : Descriptor();
}

std::vector<FoundProbe> findProbes() {
    std::vector<int> pids = idsIn("/proc");
    std::ranges::sort(pids);
    std::vector<FoundProbe> probes;
    for (const int pid : pids) {
        const std::string folder = "/proc/" + std::to_string(pid) + "/fd/";
        for (const std::string& number : namesIn(folder)) {
            const auto name = probeNameAt(folder + number);
            struct stat status {};
            if (name && probes.size() < 1024 && stat((folder + number).c_str(), &status) == 0 &&
                std::ranges::count(probes, status.st_ino, &FoundProbe::file) == 0) {
                probes.push_back({*name, pid, folder + number, status.st_ino});
            }
        }
    }
    return probes;
}

} // namespace latlab::agent
