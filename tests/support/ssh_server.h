// A real OpenSSH server on loopback. It runs as an ordinary user, with made-up accounts, and
// changes nothing outside the scratch folder.
#pragma once

#include "core/model/target.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace latlab::test {

class SshServer {
public:
    static constexpr const char* password = "correct horse";

    /// The settings come before the defaults in sshd_config, and so win.
    explicit SshServer(const Scratch& scratch, const std::string& settings = "",
                       const std::string& name = "server");

    /// Makes a key pair that the server accepts, and returns the private file.
    std::string authorizedKey(const std::string& name, const std::string& passphrase = "",
                              const std::string& type = "ed25519") const;
    /// Shell commands that run before each command, as a login script's do.
    void setLoginScript(const std::string& commands) const;
    /// Comes back on the same port with another host key.
    void reflash(const std::string& keyType = "ed25519");

    /// Kills the server with all its sessions.
    void stop();
    void start();

    /// Spares the question about its host key, which may be reached by another port.
    void makeKnown(int port) const;

    [[nodiscard]] std::string fingerprint() const;
    [[nodiscard]] std::string address() const;
    [[nodiscard]] int port() const { return m_port; }
    [[nodiscard]] Target target(const std::string& identity = "") const;
    [[nodiscard]] std::string path(const std::string& name) const;

private:
    const Scratch& m_scratch;
    std::string m_name;
    int m_port = freePort();
    std::unique_ptr<Process> m_process;
};

std::string sshdPath();

/// Put before a command, this drops root to an ordinary user. It is empty for anyone else.
Words asOrdinaryUser();

} // namespace latlab::test
