#include "core/link/ssh_config.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/util/child_process.h"

#include <QCryptographicHash>
#include <QString>
#include <QSysInfo>
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <pwd.h>
#include <sys/socket.h>

namespace latlab {
namespace {

struct Account {
    std::string name;
    std::string home;
};

Account ownAccount() {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? Account{entry.pw_name, entry.pw_dir} : Account();
}

std::string home() {
    const char* variable = std::getenv("HOME");
    return variable != nullptr ? variable : ownAccount().home;
}

std::string fromHome(const std::string& path) {
    return path.starts_with("~/") ? home() + path.substr(1) : path;
}

using Tokens = std::map<char, std::string>;

/// The tokens of ssh_config(5), which `ssh -G` does not expand.
Tokens tokensFor(const SshHost& host, const std::string& alias) {
    const std::string local = QSysInfo::machineHostName().toStdString();
    const std::string port = std::to_string(host.port);
    const std::string jump = host.jumps.empty() ? "" : host.jumps.back();
    const QByteArray hash = QCryptographicHash::hash(
        QByteArray::fromStdString(local + host.host + port + host.user), QCryptographicHash::Sha1);
    return {{'%', "%"},
            {'C', hash.toHex().toStdString()},
            {'d', home()},
            {'h', host.host},
            {'i', std::to_string(getuid())},
            {'j', jump},
            {'k', host.hostKeyAlias.empty() ? alias : host.hostKeyAlias},
            {'L', split(local, '.').front()},
            {'l', local},
            {'n', alias},
            {'p', port},
            {'r', host.user},
            {'u', ownAccount().name}};
}

/// A path may also hold ${VARIABLE}. In a command, that is left to the shell.
std::string expanded(const std::string& text, const Tokens& tokens, bool isPath) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto close = isPath && text.compare(i, 2, "${") == 0 ? text.find('}', i) : 0;
        if (text[i] == '%' && i + 1 < text.size() && tokens.contains(text[i + 1])) {
            result += tokens.at(text[++i]);
        } else if (close != 0 && close != std::string::npos) {
            result += qEnvironmentVariable(text.substr(i + 2, close - i - 2).c_str()).toStdString();
            i = close;
        } else {
            result += text[i];
        }
    }
    return fromHome(result);
}

/// `ssh -G` prints the files on one line, and does not quote a space in a name.
std::vector<std::string> filesIn(const std::string& line) {
    std::vector<std::string> files;
    for (const std::string& word : wordsOf(line == "none" ? "" : line)) {
        if (files.empty() || word.starts_with('/') || word.starts_with('~')) {
            files.push_back(word);
        } else {
            files.back() += ' ' + word;
        }
    }
    for (std::string& file : files) { // ssh itself would ignore $HOME
        const std::string own = ownAccount().home;
        file = fromHome(file.starts_with(own + "/.ssh/known_hosts") ? '~' + file.substr(own.size())
                                                                    : file);
    }
    return files;
}

using SshOptions = std::map<std::string, std::string>;

std::vector<std::string> methodsIn(SshOptions& options) {
    const SshOptions switches{{"publickey", "pubkeyauthentication"},
                              {"keyboard-interactive", "kbdinteractiveauthentication"},
                              {"password", "passwordauthentication"}};
    const std::string preferred = options["preferredauthentications"];
    auto methods =
        split(preferred.empty() ? "publickey,keyboard-interactive,password" : preferred, ',');
    std::erase_if(methods, [&](const std::string& method) {
        return !switches.contains(method) || options[switches.at(method)] == "no" ||
               options[switches.at(method)] == "false";
    });
    return methods;
}

bool hasOpenSshFeature(SshOptions& options) {
    const auto isSet = [&](const char* name) {
        return !options[name].empty() && options[name] != "none" && options[name] != "no" &&
               options[name] != "false";
    };
    return access(fromHome(options["controlpath"]).c_str(), F_OK) == 0 ||
           std::ranges::any_of(std::array{"hostbasedauthentication", "pkcs11provider",
                                          "knownhostscommand", "verifyhostkeydns"},
                               isSet);
}

bool isOnSecurityKey(const std::string& identity) {
    std::string type;
    std::ifstream(identity + ".pub") >> type;
    return type.starts_with("sk-");
}

Command openSshFor(const Address& address, const Target& target) {
    Command command{"ssh"};
    if (!target.sshConfigFile.empty()) {
        command.insert(command.end(), {"-F", fromHome(target.sshConfigFile)});
    } else if (home() != ownAccount().home) { // ssh itself would ignore $HOME
        const std::string file = fromHome("~/.ssh/config");
        command.insert(command.end(), {"-F", access(file.c_str(), F_OK) == 0 ? file : "none"});
    }
    if (!address.user.empty()) {
        command.insert(command.end(), {"-l", address.user});
    }
    if (address.port) {
        command.insert(command.end(), {"-p", std::to_string(*address.port)});
    }
    return command;
}

std::string askOpenSsh(const Address& address, const Target& target, const Dialogue& dialogue) {
    Command command = openSshFor(address, target);
    command.insert(command.end(), {"-G", "--", address.host});
    ChildProcess ssh(command);
    const Received printed = readToEnd(ssh, target.timeout, dialogue);
    if (!ssh.succeeded()) {
        throw usageFailure("bad-ssh-config",
                           "The SSH configuration cannot be read" + lastWords(printed.errors) + ".",
                           "Correct the file until \"ssh -G " + address.host + "\" succeeds.");
    }
    return printed.output;
}

} // namespace

std::string SshHost::knownAs() const {
    if (!hostKeyAlias.empty()) {
        return hostKeyAlias;
    }
    return port == 22 ? host : '[' + host + "]:" + std::to_string(port);
}

SshHost resolveHost(const std::string& address, const Target& target, const Dialogue& dialogue) {
    const Address parsed = parseAddress(address);
    SshOptions options;
    SshHost host;
    for (const std::string& line : split(askOpenSsh(parsed, target, dialogue), '\n')) {
        const std::string key = line.substr(0, line.find(' '));
        options[key] = trimmed(std::string_view(line).substr(key.size()));
        if (key == "identityfile" || key == "certificatefile") {
            (key == "identityfile" ? host.identities : host.certificates).push_back(options[key]);
        }
    }
    host.host = options["hostname"];
    host.port = static_cast<int>(parseInteger(options["port"]).value_or(22));
    host.user = options["user"];
    host.hostKeyAlias = options["hostkeyalias"];
    host.identityAgent = options["identityagent"];
    host.identitiesOnly = options["identitiesonly"] == "yes";
    host.methods = methodsIn(options);
    if (!options["proxyjump"].empty()) {
        host.jumps = split(options["proxyjump"], ',');
    }
    const std::string& family = options["addressfamily"];
    host.addressFamily = family == "inet" ? AF_INET : family == "inet6" ? AF_INET6 : AF_UNSPEC;
    host.bindAddress = options["bindaddress"];
    host.bindInterface = options["bindinterface"];
    const Tokens tokens = tokensFor(host, parsed.host);
    host.proxyCommand = expanded(options["proxycommand"], tokens, false);
    for (auto* paths : {&host.identities, &host.certificates}) {
        for (std::string& path : *paths) {
            path = expanded(path, tokens, true);
        }
    }
    host.knownHostsFiles = target.knownHostsFile.empty()
                               ? filesIn(options["userknownhostsfile"])
                               : std::vector{fromHome(target.knownHostsFile)};
    host.globalKnownHostsFiles = filesIn(options["globalknownhostsfile"]);
    host.acceptsNewHostKey = options["stricthostkeychecking"] == "accept-new" ||
                             options["stricthostkeychecking"] == "false";
    host.chosenIdentity = fromHome(target.identityFile);
    host.hasOpenSshFeature = hasOpenSshFeature(options) || isOnSecurityKey(host.chosenIdentity) ||
                             std::ranges::any_of(host.identities, isOnSecurityKey);
    host.allowsKerberos = options["gssapiauthentication"] == "yes";
    host.openSsh = openSshFor(parsed, target);
    host.alias = parsed.host;
    const bool consents = target.allowSshRsa && address == target.address;
    host.allowSshRsa =
        consents || std::ranges::count(split(options["hostkeyalgorithms"], ','), "ssh-rsa") > 0;
    host.keyExchanges = options["kexalgorithms"];
    host.ciphers = options["ciphers"];
    host.macs = options["macs"];
    // OpenSSH 8.5 renamed this option.
    host.userKeyAlgorithms = options["pubkeyacceptedalgorithms"] +
                             options["pubkeyacceptedkeytypes"] + (consents ? ",ssh-rsa" : "");
    return host;
}

} // namespace latlab
