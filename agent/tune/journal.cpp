#include "agent/tune/journal.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/tuning_json.h"
#include "agent/system/files.h"
#include "agent/system/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>

namespace latlab::agent {
namespace {

constexpr int journalVersion = 1;

Failure journalFailure(const std::string& what) {
    return targetFailure("journal-unusable",
                         "The target's journal of changes " + what + ", so nothing was changed.",
                         "Look at the file \"journal\" in the agent's state folder. A reboot "
                         "undoes every change.");
}

JournalEntry entryFrom(const Json& json) {
    return {recordFrom(json), textFrom(json.at("connection")), json.at("memo").get<Facts>(),
            listFrom(json.at("threads"), threadFrom, maxSurveyed), json.value("run", "")};
}

} // namespace

Journal::Journal()
    : m_folder(openStateFolder()),
      m_lock(openat(m_folder.get(), "journal.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600)),
      m_bootId(readText("/proc/sys/kernel/random/boot_id").value_or("")) {
    if (flock(m_lock.get(), LOCK_EX) != 0) {
        throw journalFailure("cannot be locked");
    }
    const auto text = readState(m_folder, "journal");
    if (!text) {
        if (errno != ENOENT) {
            throw journalFailure("cannot be read (" + errorText(errno) + ")");
        }
        return;
    }
    try {
        const Json json = parseBounded(*text);
        if (json.at("boot_id") == m_bootId) {
            integerFrom(json.at("version"), 1, journalVersion);
            entries = listFrom(json.at("entries"), entryFrom, maxSurveyed);
        }
    } catch (const std::exception&) {
        throw journalFailure("is damaged, or from a newer agent");
    }
}

void Journal::save() const {
    if (entries.empty()) {
        unlinkat(m_folder.get(), "journal", 0);
        return;
    }
    Json list = Json::array();
    for (const JournalEntry& entry : entries) {
        list.push_back(toJson(static_cast<const ChangeRecord&>(entry)));
        list.back().update({{"connection", entry.connection},
                            {"memo", entry.memo},
                            {"run", entry.run},
                            {"threads", toJson(entry.threads)}});
    }
    const std::string text =
        dumped({{"version", journalVersion}, {"boot_id", m_bootId}, {"entries", list}});
    if (!writeState(m_folder, "journal", text)) {
        throw journalFailure("cannot be written (" + errorText(errno) + ")");
    }
}

} // namespace latlab::agent
