// The agent's private folder on the target, with the "busy" lock, sockets and the journal.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/failure.h"

#include <optional>
#include <string>

namespace latlab::agent {

Failure noStateFolder(const std::string& reason);

/// Creates it if need be. There is no descriptor if another user could write to it.
Descriptor openPrivateFolder(const std::string& path);

/// $LATLAB_STATE_DIR sets a folder that stands apart from all others. A made-up system has its own.
Descriptor openStateFolder();

/// A path to an open folder. It leads through /proc/self, which is real even in a made-up system.
std::string pathThrough(const Descriptor& folder);

/// A file in such a folder. If there is no text, errno says why.
std::optional<std::string> readState(const Descriptor& folder, const std::string& name);

/// Puts its entries on the disk. If it cannot, errno says why.
bool syncFolder(const Descriptor& folder);

enum class Keeping {
    Private, ///< It has to outlive processes, not the kernel.
    Durable, ///< Private, and safe from a power cut once it is written.
    Public,
    Shared ///< Both public and durable.
};
/// Replaces one in a single step. If it cannot, errno says why.
bool writeState(const Descriptor& folder, const std::string& name, const std::string& text,
                Keeping keeping = Keeping::Private);

/// Where a detached run's supervisor listens, or nowhere once this is gone.
class RunListener {
public:
    explicit RunListener(const std::string& uuid);
    RunListener(const RunListener&) = delete;
    RunListener& operator=(const RunListener&) = delete;
    ~RunListener();

    /// A caller that waits, if it is this user's.
    [[nodiscard]] Descriptor take() const;

private:
    Descriptor m_folder;
    std::string m_name;
    Descriptor m_socket;
};

/// No descriptor if nothing listens for that run.
Descriptor callRun(const std::string& uuid);

} // namespace latlab::agent
