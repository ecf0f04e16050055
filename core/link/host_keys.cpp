#include "core/link/host_keys.h"

#include "agent/common/util/text.h"
#include "core/util/child_process.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/stat.h>

namespace latlab {
namespace {

struct PresentedKey {
    std::string type;
    std::string base64;
    std::string fingerprint;
};

std::string adopt(char* text) {
    std::string copy = text != nullptr ? text : "";
    ssh_string_free_char(text);
    return copy;
}

PresentedKey presentedKey(ssh_session session) {
    ssh_key key = nullptr;
    unsigned char* hash = nullptr;
    std::size_t size = 0;
    char* base64 = nullptr;
    const bool known = ssh_get_server_publickey(session, &key) == SSH_OK &&
                       ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) == 0 &&
                       ssh_pki_export_pubkey_base64(key, &base64) == SSH_OK;
    PresentedKey presented;
    if (known) {
        presented = {ssh_key_type_to_char(ssh_key_type(key)), adopt(base64),
                     adopt(ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size))};
    }
    ssh_clean_pubkey_hash(&hash);
    ssh_key_free(key);
    if (!known) {
        throw targetFailure("host-key-unreadable", "The server's host key cannot be read.",
                            "Give the board an Ed25519, ECDSA or RSA host key.");
    }
    return presented;
}

Failure knownHostsTrouble(const std::string& file, std::string_view reason) {
    return targetFailure("known-hosts-unusable",
                         "Cannot use " + inQuotes(file) + lastWords(reason) + ".",
                         "Check the file's contents and permissions.");
}

constexpr std::chrono::seconds keygenTimeout(30);

} // namespace

HostKeys::HostKeys(const SshHost& host, const Dialogue& dialogue)
    : m_host(host), m_dialogue(dialogue) {
    for (const auto* files : {&host.knownHostsFiles, &host.globalKnownHostsFiles}) {
        for (const std::string& file : *files) {
            readKeys(file);
        }
    }
}

void HostKeys::readKeys(const std::string& file) {
    if (access(file.c_str(), R_OK) != 0) {
        if (errno == ENOENT) {
            return;
        }
        throw knownHostsTrouble(file, errorText(errno));
    }
    ChildProcess keygen({"ssh-keygen", "-F", m_host.knownAs(), "-f", file});
    for (const auto& line : split(readToEnd(keygen, keygenTimeout, m_dialogue).output, '\n')) {
        std::istringstream words(line);
        std::string marker;
        std::string names;
        std::string type;
        std::string base64;
        if (line.starts_with('@') || line.starts_with('#')) {
            words >> marker;
        }
        m_hasAuthority = m_hasAuthority || marker == "@cert-authority";
        if (words >> names >> type >> base64 && (marker.empty() || marker == "@revoked")) {
            (marker.empty() ? m_known : m_revoked).push_back(type + ' ' + base64);
        }
    }
}

std::string HostKeys::algorithms() const {
    std::vector<std::string> names{"ssh-ed25519",         "ecdsa-sha2-nistp521",
                                   "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp256",
                                   "rsa-sha2-512",        "rsa-sha2-256"};
    if (m_host.allowSshRsa) {
        names.emplace_back("ssh-rsa");
    }
    std::ranges::stable_partition(names, [this](const std::string& name) {
        const std::string type = name.starts_with("rsa-") ? "ssh-rsa" : name;
        return std::ranges::any_of(m_known, [&](const auto& key) { return key.starts_with(type); });
    });
    return join(names, ",");
}

void HostKeys::forgetOldKeys(const std::string& file) const {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
        return;
    }
    ChildProcess keygen({"ssh-keygen", "-R", m_host.knownAs(), "-f", file});
    const Received printed = readToEnd(keygen, keygenTimeout, m_dialogue);
    if (!keygen.succeeded()) {
        throw knownHostsTrouble(file, printed.errors);
    }
}

void HostKeys::record(const std::string& key) const {
    if (m_host.knownHostsFiles.empty()) {
        return;
    }
    const std::filesystem::path path = m_host.knownHostsFiles.front();
    mkdir(path.parent_path().c_str(), 0700);
    std::ifstream before(path);
    const bool unfinished = before.seekg(-1, std::ios::end) && before.get() != '\n' && before;
    std::ofstream file(path, std::ios::app);
    if (!(file << (unfinished ? "\n" : "") << m_host.knownAs() << ' ' << key << '\n'
               << std::flush)) {
        throw knownHostsTrouble(path, errorText(errno));
    }
}

void HostKeys::verify(ssh_session session) const {
    const PresentedKey presented = presentedKey(session);
    const std::string key = presented.type + ' ' + presented.base64;
    const std::string& fingerprint = presented.fingerprint;
    const std::string name = printable(m_host.knownAs());
    if (std::ranges::count(m_revoked, key) > 0) {
        throw targetFailure("host-key-revoked",
                            "The host key of " + name + " is marked as revoked.",
                            "Give the board a new host key.");
    }
    if (std::ranges::count(m_known, key) > 0) {
        return;
    }
    if (m_known.empty()) {
        const std::string text =
            "This computer does not know the " + presented.type + " host key of " + name + " yet.";
        if (!m_host.acceptsNewHostKey &&
            !m_dialogue.ask({Question::Kind::NewHostKey, text, fingerprint})) {
            throw targetFailure("host-key-unknown",
                                text + " Its fingerprint is " + fingerprint + ".",
                                "If that is the board's, connect again and accept it "
                                "(--accept-new-host-key).");
        }
    } else {
        const std::string text = "The host key of " + name +
                                 " has changed. Either the board was reflashed, or another "
                                 "machine is answering in its place.";
        if (!m_dialogue.ask({Question::Kind::ChangedHostKey, text, fingerprint})) {
            throw targetFailure("host-key-changed", text,
                                "If you reflashed it, compare the fingerprint on its console, then "
                                "connect again and replace the key (--replace-host-key " +
                                    fingerprint + ").");
        }
        for (const std::string& file : m_host.knownHostsFiles) {
            forgetOldKeys(file);
        }
    }
    record(key);
}

} // namespace latlab
