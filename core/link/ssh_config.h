// How ~/.ssh/config resolves an address. OpenSSH itself is asked, so Include and Match work.
#pragma once

#include "core/model/target.h"
#include "core/util/channel.h"
#include "core/util/dialogue.h"

namespace latlab {

struct SshHost {
    std::string host;
    int port = 22;
    std::string user;
    std::string hostKeyAlias;
    /// The user's own files. A new key goes into the first, if there is any.
    std::vector<std::string> knownHostsFiles;
    std::vector<std::string> globalKnownHostsFiles;
    bool acceptsNewHostKey = false; ///< The configuration says not to ask.
    std::string chosenIdentity;     ///< The key that the user named to us. It is tried first.
    std::vector<std::string> identities;
    std::vector<std::string> certificates;
    bool identitiesOnly = false;
    std::string identityAgent;
    /// "publickey", "keyboard-interactive" and "password": those allowed, in the order to try them.
    std::vector<std::string> methods;
    std::vector<std::string> jumps; ///< Addresses, the one nearest to us first.
    std::string proxyCommand;
    int addressFamily = 0; ///< AF_INET, AF_INET6, or zero for either.
    std::string bindAddress;
    std::string bindInterface;
    bool allowSshRsa = false;
    /// Lists of algorithms, with commas.
    std::string keyExchanges;
    std::string ciphers;
    std::string macs;
    std::string userKeyAlgorithms;
    /// The configuration gives a way to log in that libssh lacks, such as a shared connection.
    bool hasOpenSshFeature = false;
    bool allowsKerberos = false;
    /// The ssh command, with the host and the options that make it read the same configuration.
    Command openSsh;
    std::string alias;

    /// The host as known_hosts spells it.
    [[nodiscard]] std::string knownAs() const;
};

/// The address is the target's own or that of a jump host on the way to it.
SshHost resolveHost(const std::string& address, const Target& target, const Dialogue& dialogue);

} // namespace latlab
