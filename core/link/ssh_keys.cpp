#include "core/link/ssh_keys.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <QFile>
#include <QtEndian>
#include <algorithm>
#include <unistd.h>

namespace latlab {
namespace {

using KeyOffers = std::vector<KeyOffer>;

std::string typeOfBlob(const std::string& blob) {
    return blob.size() < 4 ? "" : blob.substr(4, qFromBigEndian<quint32>(blob.data()));
}

/// From a file with one line "TYPE BASE64 COMMENT". Empty for any other.
std::string blobInPublicFile(const std::string& path) {
    QFile file(QString::fromStdString(path));
    const auto words =
        wordsOf(file.open(QIODevice::ReadOnly) ? file.read(64 << 10).toStdString() : "");
    const std::string blob =
        words.size() < 2 ? "" : QByteArray::fromBase64(words[1].c_str()).toStdString();
    return !blob.empty() && typeOfBlob(blob) == words[0] ? blob : "";
}

/// The path may also be that of a public key, to pick one of ssh-agent's.
std::string publicBlobOf(const std::string& path) {
    SshKey key = loadPrivateKey(path, nullptr).key;
    if (ssh_key half = nullptr; !key) { // OpenSSH's own format does not encrypt the public half
        ssh_pki_import_pubkey_file(path.c_str(), &half);
        key.reset(half);
    }
    char* base64 = nullptr;
    if (!key || ssh_pki_export_pubkey_base64(key.get(), &base64) != SSH_OK) {
        return blobInPublicFile(path + ".pub");
    }
    std::string blob = QByteArray::fromBase64(base64).toStdString();
    ssh_string_free_char(base64);
    return blob;
}

/// A certificate holds all fields of its key but the type.
bool certifies(const std::string& certificate, const std::string& key) {
    const std::size_t start = typeOfBlob(key).size() + 4;
    return start < key.size() && certificate != key && contains(certificate, key.substr(start));
}

void requireUsable(const std::string& path) {
    if (access(path.c_str(), R_OK) != 0) {
        throw usageFailure("bad-identity",
                           "Cannot read the key " + inQuotes(path) + ": " + errorText(errno) + ".",
                           "Choose a private key file, such as ~/.ssh/id_ed25519.");
    }
    if (const LoadedKey loaded = loadPrivateKey(path, nullptr);
        !loaded.key && !loaded.wantedPassphrase) {
        throw usageFailure("bad-identity", inQuotes(path) + " is not a private key.",
                           "Choose the key file whose name does not end in .pub.");
    }
}

/// The key in a file, and then the certificate beside it.
KeyOffers offersOfFile(const std::string& path, const std::vector<std::string>& agentKeys) {
    KeyOffer key{path, publicBlobOf(path)};
    key.agentKey = std::ranges::count(agentKeys, key.blob) > 0 ? key.blob : "";
    if (key.agentKey.empty() && access(path.c_str(), R_OK) != 0) {
        return {};
    }
    KeyOffers offers{key};
    if (const std::string blob = blobInPublicFile(path + "-cert.pub"); !blob.empty()) {
        offers.push_back({path, blob, key.agentKey, true});
    }
    return offers;
}

KeyOffers offersOfCertificates(const SshHost& host, const KeyOffers& keys) {
    KeyOffers offers;
    for (const std::string& path : host.certificates) {
        const std::string blob = blobInPublicFile(path);
        const auto key = std::ranges::find_if(keys, [&](const KeyOffer& one) {
            return !one.isCertificate && certifies(blob, one.blob);
        });
        if (key != keys.end()) {
            offers.push_back({key->file, blob, key->agentKey, true});
        }
    }
    return offers;
}

} // namespace

LoadedKey loadPrivateKey(const std::string& path, const char* passphrase) {
    LoadedKey loaded;
    // Without a callback, OpenSSL would prompt on the terminal by itself.
    const auto notice = [](const char*, char*, std::size_t, int, int, void* flag) {
        *static_cast<bool*>(flag) = true;
        return -1;
    };
    ssh_key key = nullptr;
    ssh_pki_import_privkey_file(path.c_str(), passphrase, notice, &loaded.wantedPassphrase, &key);
    loaded.key.reset(key);
    return loaded;
}

SshKey keyFromBlob(const std::string& blob) {
    ssh_key key = nullptr;
    ssh_pki_import_pubkey_base64(QByteArray::fromStdString(blob).toBase64().constData(),
                                 ssh_key_type_from_name(typeOfBlob(blob).c_str()), &key);
    return SshKey(key);
}

KeyOffers keysToOffer(const SshHost& host, const std::vector<std::string>& agentKeys) {
    KeyOffers chosen;
    if (!host.chosenIdentity.empty()) {
        requireUsable(host.chosenIdentity);
        chosen = offersOfFile(host.chosenIdentity, agentKeys);
    }
    KeyOffers files = chosen;
    for (const std::string& path : host.identities) {
        std::ranges::move(offersOfFile(path, agentKeys), std::back_inserter(files));
    }
    KeyOffers namedInAgent;
    KeyOffers othersInAgent;
    for (const std::string& blob : agentKeys) {
        const auto file = std::ranges::find(files, blob, &KeyOffer::blob);
        file != files.end() ? namedInAgent.push_back({file->file, blob, blob})
                            : othersInAgent.push_back({"", blob, blob});
    }
    KeyOffers all = files;
    std::ranges::copy(othersInAgent, std::back_inserter(all));
    const KeyOffers certificates = offersOfCertificates(host, all);
    // After six keys a server hangs up. ssh would then never get to a file that was named for it.
    KeyOffers early;
    std::ranges::copy_if(files, std::back_inserter(early), [&](const KeyOffer& file) {
        return agentKeys.size() >= 6 && !host.identitiesOnly && !contains(file.file, "/.ssh/id_");
    });
    KeyOffers offers;
    for (const KeyOffers& group : {chosen, certificates, namedInAgent, early,
                                   host.identitiesOnly ? KeyOffers() : othersInAgent, files}) {
        std::ranges::copy_if(group, std::back_inserter(offers), [&](const KeyOffer& offer) {
            return std::ranges::none_of(offers, [&](const KeyOffer& earlier) {
                return offer.blob.empty() ? earlier.file == offer.file : earlier.blob == offer.blob;
            });
        });
    }
    return offers;
}

} // namespace latlab
