#include "agent/run/run_record.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/system/files.h"
#include "agent/system/process.h"
#include "agent/system/state_folder.h"

#include <cstdlib>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace latlab::agent {
namespace {

constexpr std::string_view recordMarker = "LATLAB-RECORD 1 ";
constexpr std::string_view recordSuffix = ".record";
/// Updates are appended. The file is rewritten from the merged log after this many extra bytes.
constexpr std::size_t slackBytes = std::size_t{2} << 20U;
constexpr std::int64_t maxWaitingBytes = std::int64_t{64} << 20U;

bool isInMemory(const Descriptor& folder) {
    struct statfs system {};
    return fstatfs(folder.get(), &system) == 0 &&
           (static_cast<std::uint32_t>(system.f_type) == TMPFS_MAGIC ||
            static_cast<std::uint32_t>(system.f_type) == RAMFS_MAGIC);
}

std::string realPathOf(const Descriptor& folder) {
    std::string path(4096, '\0');
    path.resize(std::max<ssize_t>(readlink(pathThrough(folder).c_str(), path.data(), 4096), 0));
    return printable(path);
}

} // namespace

RunRecord::RunRecord(const std::string& uuid, const std::string& folder)
    : m_name(uuid + std::string(recordSuffix)), m_chosen(folder) {
    if (folder.empty()) {
        m_folder = openStateFolder();
        if (isInMemory(m_folder) || std::getenv("LATLAB_STATE_DIR") != nullptr) {
            return;
        }
    }
    const std::string path =
        (folder.empty() ? "/dev/shm" : folder) + "/latlab-records-" + std::to_string(geteuid());
    if (Descriptor own = openPrivateFolder(path); own || !folder.empty()) {
        m_folder = std::move(own);
        m_ownPath = path;
    }
}

void RunRecord::requireRoom() const {
    if (!m_folder) {
        throw targetFailure("bad-record-folder",
                            "The agent cannot make a private folder in " + inQuotes(m_chosen) +
                                " on the target.",
                            "Choose a folder that exists there, and that this user can write to.");
    }
    std::int64_t waitingBytes = 0;
    for (const std::string& name : namesIn(pathThrough(m_folder))) {
        struct stat status {};
        if (name.ends_with(recordSuffix) &&
            fstatat(m_folder.get(), name.c_str(), &status, 0) == 0) {
            waitingBytes += status.st_size;
        }
    }
    if (waitingBytes > maxWaitingBytes) {
        throw targetFailure("records-waiting",
                            "More than 64 MiB of detached runs wait on the target, in " +
                                realPathOf(m_folder) + ".",
                            "Collect them with \"latlab attach\", or delete their files there.");
    }
}

std::vector<Warning> RunRecord::warnings() const {
    if (!m_chosen.empty() || isInMemory(m_folder) || std::getenv("LATLAB_STATE_DIR") != nullptr) {
        return {};
    }
    return {{"record-on-disk", "The target has no memory-backed folder, so the run's record is "
                               "written to " +
                                   realPathOf(m_folder) + ", which adds some disk load."}};
}

void RunRecord::create(const Reply& description) {
    m_heading =
        std::string(recordMarker) + ownIdentity() + '\n' + encodeMessage(description) + '\n';
    // The folder may be new. Unless its parent is synced, a power cut could lose it.
    syncFolder(Descriptor(openat(m_folder.get(), "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
    rewrite(UpdateLog(true));
    if (!m_file) {
        const std::string reason = errorText(errno);
        throw targetFailure("bad-record-folder",
                            "The run's record cannot be written to " + realPathOf(m_folder) + ": " +
                                reason + ".",
                            "Free 10 MB there, or choose another folder.");
    }
}

void RunRecord::add(const std::string& line, const UpdateLog& log) {
    const std::string text = line + '\n';
    if (m_file && write(m_file.get(), text.data(), text.size()) != std::ssize(text)) {
        m_file.close(); // nothing may follow a gap
    }
    m_bytes += text.size();
    if (m_bytes > m_rewriteAboveBytes) {
        rewrite(log);
    }
}

void RunRecord::rewrite(const UpdateLog& log) {
    std::string text = m_heading;
    text.reserve(text.size() + log.bytes() + log.entries().size());
    for (const UpdateLog::Entry& entry : log.entries()) {
        text.append(entry.line).push_back('\n');
    }
    m_bytes = text.size();
    m_rewriteAboveBytes = std::max(m_bytes, LogLimits().bytes) + std::max(slackBytes, m_bytes / 4);
    m_file.close();
    if (writeState(m_folder, m_name, text, Keeping::Durable)) {
        m_file =
            Descriptor(openat(m_folder.get(), m_name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    }
}

bool RunRecord::isSafe() const {
    // logind removes a non-root user's files from /dev/shm when the user's last process ends
    // (RemoveIPC).
    return m_file && (geteuid() == 0 || !realPathOf(m_folder).starts_with("/dev/shm/") ||
                      !exists("/run/systemd/users"));
}

void RunRecord::erase() {
    m_file.close();
    unlinkat(m_folder.get(), m_name.c_str(), 0);
    unlinkat(m_folder.get(), (m_name + ".new").c_str(), 0);
    tidyUp();
}

void RunRecord::tidyUp() const {
    rmdir(m_ownPath.c_str());
}

std::optional<RunRecord::Contents> RunRecord::read() const {
    const std::vector<std::string> lines = split(readState(m_folder, m_name).value_or(""), '\n');
    if (lines.size() < 2 || !lines[0].starts_with(recordMarker)) {
        return std::nullopt;
    }
    std::optional<Contents> contents;
    try {
        contents = {std::get<Reply>(decodeMessage(lines[1])),
                    lines[0].substr(recordMarker.size()),
                    UpdateLog(true, {.bytes = SIZE_MAX, .sampleBytes = SIZE_MAX}),
                    {}};
        for (std::size_t i = 2; i < lines.size(); ++i) {
            auto update = std::get<Update>(decodeMessage(lines[i]));
            if (update.from != contents->log.last()) {
                break;
            }
            contents->log.append(update);
            contents->last = std::move(update);
        }
    } catch (const std::exception&) { // a power cut leaves half a line
    }
    return contents && contents->description.start ? std::move(contents) : std::nullopt;
}

} // namespace latlab::agent
