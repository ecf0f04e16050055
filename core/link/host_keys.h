// Decides whether the server is the machine that we know by that name.
//
// ssh-keygen reads known_hosts for us. libssh's own reader skips @revoked lines, and refuses host
// names with an underscore.
#pragma once

#include "core/link/ssh_config.h"

#include <libssh/libssh.h>

namespace latlab {

class HostKeys {
public:
    HostKeys(const SshHost& host, const Dialogue& dialogue);

    /// The signature algorithms to offer, those of known keys first.
    [[nodiscard]] std::string algorithms() const;

    /// Whether a @cert-authority line vouches for this host's certificate.
    [[nodiscard]] bool hasAuthority() const { return m_hasAuthority; }

    /// Asks about a new or changed key, and records it if the user accepts. Throws otherwise.
    void verify(ssh_session session) const;

private:
    void readKeys(const std::string& file);
    void forgetOldKeys(const std::string& file) const;
    void record(const std::string& key) const;

    const SshHost& m_host;
    const Dialogue& m_dialogue;
    std::vector<std::string> m_known; ///< Each as "type base64", as are the revoked.
    std::vector<std::string> m_revoked;
    bool m_hasAuthority = false;
};

} // namespace latlab
