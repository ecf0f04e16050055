#include "core/model/finding.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/enum_names.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/snapshot.h"
#include "core/model/change_text.h"

#include <array>

namespace latlab {
namespace {

constexpr std::array statusNames{"pass", "warn", "fail", "unknown", "n/a"};

} // namespace

std::string statusName(Status status) {
    return nameIn(statusNames, status);
}

std::optional<Status> statusNamed(std::string_view name) {
    return enumNamed<Status>(statusNames, name);
}

void Finding::is(Status newStatus, std::string newFound, std::string newFix) {
    status = newStatus;
    found = std::move(newFound);
    fix = std::move(newFix);
}

void Finding::also(const std::string& sentence) {
    found += (found.empty() ? "" : " ") + sentence;
}

void Finding::cite(const std::string& source) {
    constexpr std::size_t maxSources = 5; // enough to show the pattern of per-CPU files
    if (sources.size() < maxSources && std::ranges::count(sources, source) == 0) {
        sources.push_back(source);
    }
}

void Finding::offer(Change change) {
    change.check = id;
    if (!change.movesAllTasks()) { // whose commands depend on the target
        commands.push_back(commandFor(change));
    }
    changes.push_back(std::move(change));
}

void Finding::offerWrite(const std::string& path, const std::string& value) {
    offer({Change::Kind::File, path, value});
}

Intent parseIntent(const std::string& cpus, const std::string& priority, const std::string& process,
                   const std::vector<std::string>& keptIrqs,
                   const std::vector<std::string>& devices) {
    Intent intent{parseCpuList(trimmed(cpus))};
    if (!trimmed(priority).empty()) {
        intent.priority = static_cast<int>(
            std::get<std::int64_t>(parseSetting(defaultTest().parameter(key::priority), priority)));
        intent.priorityIsGiven = true;
    }
    intent.process = trimmed(process);
    intent.keptIrqs = itemsOf(join(keptIrqs, ","));
    intent.devices = itemsOf(join(devices, ","));
    if (intent.devices.size() > maxNamedDevices) {
        throw settingFailure("At most 16 devices can be named.",
                             "Name those that the loop waits for.");
    }
    return intent;
}

} // namespace latlab
