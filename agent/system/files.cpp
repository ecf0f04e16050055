#include "agent/system/files.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/mounts.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>

namespace latlab::agent {
namespace {

int writeLine(const std::string& path, const std::string& text, int mode) {
    const Descriptor file(open(systemPath(path).c_str(), O_WRONLY | O_CLOEXEC | mode));
    const std::string line = text + '\n';
    const ssize_t written = file ? write(file.get(), line.data(), line.size()) : -1;
    // Do not retry the rest of a short write: the kernel would read it as another value.
    return written < 0 ? errno : written < std::ssize(text) ? EIO : 0;
}

} // namespace

bool isFakeSystem() {
    return std::getenv("LATLAB_SYSTEM_ROOT") != nullptr;
}

std::string systemPath(const std::string& path) {
    const char* root = std::getenv("LATLAB_SYSTEM_ROOT");
    if (root == nullptr) {
        return throughPrivateMount(path);
    }
    return path.starts_with("/proc/self/") ? path : root + path;
}

std::optional<std::string> readBytes(const std::string& path, std::size_t maxBytes) {
    const Descriptor file(open(systemPath(path).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        return std::nullopt;
    }
    std::string bytes;
    std::array<char, 4096> block{};
    while (bytes.size() < maxBytes) {
        const ssize_t size = read(file.get(), block.data(), block.size());
        if (size < 0) {
            return std::nullopt;
        }
        if (size == 0) {
            break;
        }
        bytes.append(block.data(), static_cast<std::size_t>(size));
    }
    return bytes;
}

std::optional<std::string> readText(const std::string& path, std::size_t maxBytes) {
    const auto bytes = readBytes(path, maxBytes);
    return bytes ? std::optional<std::string>(trimmed(*bytes)) : std::nullopt;
}

std::vector<std::string> readLines(const std::string& path, std::size_t maxBytes) {
    return split(readText(path, maxBytes).value_or(""), '\n');
}

std::optional<std::int64_t> readInteger(const std::string& path) {
    return parseInteger(readText(path).value_or(""));
}

std::optional<std::string> readField(const std::string& path, std::string_view name) {
    return fieldIn(readText(path).value_or(""), name);
}

int writeText(const std::string& path, const std::string& text) {
    return writeLine(path, text, O_TRUNC);
}

int appendText(const std::string& path, const std::string& text) {
    return writeLine(path, text, O_APPEND);
}

bool exists(const std::string& path) {
    return access(systemPath(path).c_str(), F_OK) == 0;
}

std::vector<std::string> namesIn(const std::string& folder) {
    std::vector<std::string> names;
    if (DIR* listing = opendir(systemPath(folder).c_str())) {
        while (const dirent* entry = readdir(listing)) {
            if (entry->d_name[0] != '.') {
                names.emplace_back(entry->d_name);
            }
        }
        closedir(listing);
    }
    return names;
}

std::vector<int> idsIn(const std::string& folder) {
    std::vector<int> ids;
    for (const std::string& name : namesIn(folder)) {
        if (const auto id = parseInteger(name)) {
            ids.push_back(static_cast<int>(*id));
        }
    }
    return ids;
}

std::vector<std::string> pathsMatching(const std::string& pattern) {
    // glob() would work, but it links the name service into a static program.
    const auto star = pattern.find_first_of("*[");
    if (star == std::string::npos) {
        return {pattern};
    }
    const auto start = pattern.rfind('/', star) + 1;
    const auto end = std::min(pattern.find('/', star), pattern.size());
    const std::string folder = pattern.substr(0, start);
    const std::string part = pattern.substr(start, end - start);
    const std::string rest = pattern.substr(end);
    std::vector<std::string> paths;
    for (const std::string& name : namesIn(folder)) {
        if (fnmatch(part.c_str(), name.c_str(), 0) == 0 &&
            name.find_first_of("*[") == std::string::npos) {
            std::ranges::move(pathsMatching(folder + name + rest), std::back_inserter(paths));
        }
    }
    return paths;
}

} // namespace latlab::agent
