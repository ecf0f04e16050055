// The agent's private folder on the target, with the "busy" lock, sockets and the journal.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/util/failure.h"

#include <optional>
#include <string>

namespace latlab::agent {

Failure noStateFolder(const std::string& reason);

/// Creates the folder if needed. Returns no descriptor if another user could write to it.
Descriptor openPrivateFolder(const std::string& path);

/// $LATLAB_STATE_DIR sets a folder that is independent of all others. A fake system has its own.
Descriptor openStateFolder();

/// A path to an open folder. It leads through /proc/self, which is real even in a fake system.
std::string pathThrough(const Descriptor& folder);

/// A file in such a folder. If there is no text, errno says why.
std::optional<std::string> readState(const Descriptor& folder, const std::string& name);

/// Writes the folder's entries to the disk. If it cannot, errno says why.
bool syncFolder(const Descriptor& folder);

enum class Keeping {
    Private, ///< It has to outlive processes, not the kernel.
    Durable, ///< Private, and safe from a power cut once it is written.
    Public,
    Shared ///< Both public and durable.
};
/// Replaces a file atomically. If it cannot, errno says why.
bool writeState(const Descriptor& folder, const std::string& name, const std::string& text,
                Keeping keeping = Keeping::Private);

/// The socket on which a detached run's supervisor listens, for as long as this object lives.
class RunListener {
public:
    explicit RunListener(const std::string& uuid);
    RunListener(const RunListener&) = delete;
    RunListener& operator=(const RunListener&) = delete;
    ~RunListener();

    /// Accepts a waiting connection, if it comes from the same user.
    [[nodiscard]] Descriptor take() const;

private:
    Descriptor m_folder;
    std::string m_name;
    Descriptor m_socket;
};

/// No descriptor if nothing listens for that run.
Descriptor callRun(const std::string& uuid);

} // namespace latlab::agent
