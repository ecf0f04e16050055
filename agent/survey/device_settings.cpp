// Reads what the known causes ask about.
#include "agent/common/catalog/known_causes.h"
#include "agent/common/util/text.h"
#include "agent/survey/sources.h"
#include "agent/system/files.h"
#include "agent/system/network_settings.h"

#include <cerrno>

namespace latlab::agent {
namespace {

void noteDeviceFile(const std::string& folder, const std::string& file, Snapshot& snapshot) {
    if (!folder.starts_with(networkPrefix)) {
        noteFile(folder + file, snapshot);
    } else if (const auto value = readNetworkSetting(deviceOfFolder(folder), file)) {
        snapshot.files[folder + file] = *value;
    } else if (errno == EPERM) {
        snapshot.unreadable[folder + file] = errorText(errno);
    }
}

std::vector<std::string> foldersOfCause(const KnownCause& cause, const Snapshot& snapshot) {
    if (cause.scope != KnownCause::Scope::Loop) {
        return pathsMatching(cause.folder);
    }
    const std::string_view pattern = cause.folder;
    std::vector<std::string> folders;
    for (const LoopDevice& device : snapshot.devices) {
        const std::string parent(pattern.substr(0, pattern.find('*')));
        for (const std::string& part : device.parts) {
            if (parent != networkPrefix ||
                (device.isNetwork && part == device.name && !isFakeSystem())) {
                folders.push_back(parent + part + '/');
            }
        }
    }
    return folders;
}

} // namespace

void readDeviceSettings(Snapshot& snapshot) {
    for (const KnownCause& cause : knownCauses()) {
        for (const std::string& folder : foldersOfCause(cause, snapshot)) {
            const bool fits =
                std::ranges::all_of(cause.conditions, [&](const KnownCause::Condition& condition) {
                    noteDeviceFile(folder, condition.file, snapshot);
                    return fitsPattern(fact(snapshot.files, folder + condition.file),
                                       condition.pattern);
                });
            for (std::size_t i = 0; fits && i < cause.settings.size(); ++i) {
                noteDeviceFile(folder, cause.settings[i].file, snapshot);
            }
        }
    }
    for (const LoopDevice& device : snapshot.devices) {
        const std::string queues = "/sys/class/net/" + device.name + "/queues/";
        for (const std::string& queue :
             device.isNetwork ? namesIn(queues) : std::vector<std::string>()) {
            noteFile(queues + queue + "/rps_cpus", snapshot);
        }
    }
}

} // namespace latlab::agent
