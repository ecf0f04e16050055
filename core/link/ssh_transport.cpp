#include "core/link/ssh_transport.h"

#include "agent/common/util/text.h"
#include "core/link/ssh_session.h"
#include "core/link/via_transport.h"
#include "core/util/lists.h"
#include "core/util/log.h"

#include <QStandardPaths>

namespace latlab {
namespace {

/// Debian allows GSSAPI for every host, so the configuration alone says little.
bool hasKerberosTicket(const Target& target, const Dialogue& dialogue) {
    if (QStandardPaths::findExecutable("klist").isEmpty()) {
        return false;
    }
    ChildProcess klist({"klist", "-s"});
    readToEnd(klist, target.timeout, dialogue);
    return klist.succeeded();
}

/// This command asks nothing, forwards nothing, and refuses a changed host key as the lab does.
Command shellByOpenSsh(const SshHost& host) {
    const auto files =
        transformed(host.knownHostsFiles, [](const auto& file) { return '"' + file + '"'; });
    Command command = host.openSsh;
    for (const std::string& option : std::initializer_list<std::string>{
             "BatchMode=yes", "RequestTTY=no", "RemoteCommand=none", "ControlMaster=no",
             "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no", "PermitLocalCommand=no",
             host.acceptsNewHostKey ? "StrictHostKeyChecking=accept-new"
                                    : "StrictHostKeyChecking=yes",
             "UserKnownHostsFile=" + (files.empty() ? "none" : join(files, " "))}) {
        command.insert(command.end(), {"-o", option});
    }
    if (!host.chosenIdentity.empty()) {
        command.insert(command.end(), {"-i", host.chosenIdentity});
    }
    command.insert(command.end(), {"--", host.alias, "sh"});
    return command;
}

} // namespace

std::unique_ptr<Transport> connectBySsh(const Target& target, const Dialogue& dialogue) {
    const SshHost host = resolveHost(target.address, target, dialogue);
    const HostKeys hostKeys(host, dialogue);
    if (host.hasOpenSshFeature || hostKeys.hasAuthority() ||
        (host.allowsKerberos && hasKerberosTicket(target, dialogue))) {
        logInfo(sshLog, "The configuration needs OpenSSH itself, so that is tried first");
        auto openSsh = std::make_unique<ViaTransport>("exec " + shellLine(shellByOpenSsh(host)));
        try {
            openSsh->run({"true"}, {}, target.timeout, dialogue);
            dialogue.enter(Step::Identify);
            dialogue.enter(Step::LogIn);
            return openSsh;
        } catch (const Failure& failure) { // libssh can ask for what is missing, or name the cause
            logInfo(sshLog, "OpenSSH did not log in: " + failure.message);
            dialogue.throwIfCancelled();
        }
    }
    return std::make_unique<SshSession>(host, hostKeys, target, dialogue);
}

} // namespace latlab
