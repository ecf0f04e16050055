// The user's keys and certificates, in the order in which ssh offers them.
#pragma once

#include "core/link/ssh_config.h"

#include <libssh/libssh.h>
#include <memory>

namespace latlab {

struct KeyDeleter {
    void operator()(ssh_key key) const { ssh_key_free(key); }
};
using SshKey = std::unique_ptr<ssh_key_struct, KeyDeleter>;

struct LoadedKey {
    SshKey key;
    bool wantedPassphrase = false;
};
LoadedKey loadPrivateKey(const std::string& path, const char* passphrase);
/// A public key or a certificate, from SSH's wire format. Null if libssh does not know its type.
SshKey keyFromBlob(const std::string& blob);

struct KeyOffer {
    std::string file;       ///< The private key. Empty for one that only ssh-agent has.
    std::string blob;       ///< What the server is shown. Empty if only the passphrase would tell.
    std::string agentKey{}; ///< The blob of the key that signs, if ssh-agent has it.
    bool isCertificate = false;
};

/// Lists each key once, as a server allows only a few tries. Throws if the chosen key is unusable.
std::vector<KeyOffer> keysToOffer(const SshHost& host, const std::vector<std::string>& agentKeys);

} // namespace latlab
