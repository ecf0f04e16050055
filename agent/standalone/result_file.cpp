#include "agent/standalone/result_file.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/run_file.h"
#include "agent/common/wire/wire.h"
#include "agent/system/state_folder.h"

#include <cstdio>
#include <fcntl.h>
#include <sys/stat.h>

namespace latlab::agent {

ResultFile::ResultFile(const std::string& path)
    : m_path(path), m_name(path.substr(path.rfind('/') + 1)) {
    if (path == "-") {
        return;
    }
    if (struct stat status{};
        m_name.empty() || (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) {
        throw usageFailure("bad-output", inQuotes(path) + " is not a plain file.",
                           "Name one, or give - for standard output.");
    }
    const std::string folder = path.substr(0, path.size() - m_name.size()) + '.';
    m_folder = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const std::string temporary = m_name + ".try";
    if (!m_folder || !writeState(m_folder, temporary, "\n")) {
        const Failure failure = unwritable(errorText(errno));
        throw usageFailure("bad-output", failure.message, failure.fix);
    }
    unlinkat(m_folder.get(), temporary.c_str(), 0);
}

Failure ResultFile::unwritable(const std::string& reason) const {
    return brokenFailure("output-failed",
                         "Cannot write \"" + printable(m_path) + "\": " + reason + ".",
                         "Check that its folder exists, has room and can be written to.");
}

void ResultFile::add(const Reply& reply) {
    m_replies.push_back(encodeMessage(reply));
}

void ResultFile::add(const Update& update) {
    Update kept = update;
    kept.frames.clear();
    m_log.append(std::move(kept));
}

std::string ResultFile::text() const {
    std::vector<std::string> messages = m_replies;
    for (const UpdateLog::Entry& entry : m_log.entries()) {
        messages.push_back(entry.line);
    }
    return runFileOf(messages);
}

void ResultFile::save() const {
    if (m_folder) {
        writeState(m_folder, m_name, text(), Keeping::Shared);
    }
}

void ResultFile::finish() const {
    const std::string whole = text();
    if (m_folder && writeState(m_folder, m_name, whole, Keeping::Shared)) {
        return;
    }
    const std::string reason = errorText(errno);
    if (std::fwrite(whole.data(), 1, whole.size(), stdout) != whole.size() ||
        std::fflush(stdout) != 0) {
        throw unwritable(m_folder ? reason : errorText(errno));
    }
    if (m_folder) {
        Failure failure = unwritable(reason);
        failure.fix = "The run went to standard output instead. Import that.";
        throw Failure(failure);
    }
}

} // namespace latlab::agent
