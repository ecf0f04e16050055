#include "tests/support/ssh_server.h"

#include "agent/common/util/text.h"

#include <QDir>
#include <crypt.h>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace latlab::test {
namespace {

constexpr uid_t nobody = 65534;

std::string pamMatrixPath() {
    QStringList folders{"/usr/lib64", "/usr/lib"};
    for (const QFileInfo& folder : QDir("/usr/lib").entryInfoList({"*-linux-gnu*"}, QDir::Dirs)) {
        folders << folder.filePath();
    }
    for (const QString& folder : folders) {
        if (const QString file = folder + "/pam_wrapper/pam_matrix.so"; QFile::exists(file)) {
            return file.toStdString();
        }
    }
    throw std::runtime_error("pam_wrapper is not installed");
}

/// Since OpenSSH 9.8 the server is several programs. Returns the settings that name their copies.
std::string copyHelpers(const std::string& folder) {
    std::string settings;
    for (const auto& [name, setting] :
         {std::pair("sshd-session", "\nSshdSessionPath "), {"sshd-auth", "\nSshdAuthPath "}}) {
        const auto file = std::filesystem::path(sshdPath()).parent_path() / "../lib/openssh" / name;
        if (std::filesystem::exists(file)) {
            std::filesystem::copy_file(file, folder + '/' + name);
            settings += setting + folder + '/' + name;
        }
    }
    return settings;
}

} // namespace

std::string sshdPath() {
    return std::filesystem::exists("/usr/sbin/sshd") ? "/usr/sbin/sshd"
                                                     : LATLAB_SOURCE_DIR
               "/build/packages/openssh-server/usr/sbin/sshd";
}

Words asOrdinaryUser() {
    const std::string id = std::to_string(nobody);
    return geteuid() == 0 ? Words{"setpriv",        "--reuid",     id,    "--regid", id,
                                  "--clear-groups", "--pdeathsig", "keep"}
                          : Words{};
}

SshServer::SshServer(const Scratch& scratch, const std::string& settings, const std::string& name)
    : m_scratch(scratch), m_name(name) {
    const auto write = [&](const std::string& file, const std::string& text) {
        return scratch.write(name + '/' + file, text);
    };
    const std::string uid = std::to_string(geteuid() == 0 ? nobody : geteuid());
    const std::string gid = std::to_string(geteuid() == 0 ? nobody : getegid());
    write("passwd", "tester:" + std::string(crypt(password, "$6$salt$")) + ':' + uid + ':' + gid +
                        "::" + path("") + ':' + path("shell") + '\n');
    write("group", "tester:x:" + gid + ":\n");
    write("pam.db", "tester:" + std::string(password) + ":sshd\n");
    write("pam/sshd", "auth required " + pamMatrixPath() + " passdb=" + path("pam.db") +
                          "\naccount required pam_permit.so\nsession required pam_permit.so\n");
    write("authorized_keys", "");
    write("config", copyHelpers(path("")) + '\n' + settings +
                        "\nListenAddress 127.0.0.1:" + std::to_string(m_port) + "\nHostKey " +
                        path("host_key") + "\nAuthorizedKeysFile " + path("authorized_keys") +
                        "\nSetEnv LATLAB_STATE_DIR=" + path("state") + " \"TSAN_OPTIONS=" +
                        qEnvironmentVariable("TSAN_OPTIONS").toStdString() + '"' +
                        "\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no"
                        "\nKbdInteractiveAuthentication no\n");
    std::filesystem::copy_file(sshdPath(), path("sshd")); // to where an ordinary user can reach it
    setLoginScript("");
    reflash();
}

void SshServer::reflash(const std::string& keyType) {
    m_process.reset();
    std::filesystem::remove(path("host_key"));
    execute({"ssh-keygen", "-q", "-t", keyType, "-N", "", "-f", path("host_key")});
    if (geteuid() == 0) {
        execute({"chown", std::to_string(nobody), path(""), path("host_key")});
    }
    start();
}

void SshServer::stop() {
    m_process->signal(SIGSTOP); // so that it begins no more sessions
    std::vector<int> servers{m_process->id()};
    for (std::size_t i = 0; i < servers.size(); ++i) {
        for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
            const auto pid = parseInteger(entry.path().filename().string());
            const auto fields = split(pid ? readFile(entry.path() / "stat") : "", ' ');
            if (fields.size() > 3 && fields[1].starts_with("(sshd") &&
                fields[3] == std::to_string(servers[i])) {
                servers.push_back(static_cast<int>(*pid));
            }
        }
    }
    for (const int pid : servers) {
        kill(pid, SIGKILL);
    }
    m_process.reset();
}

void SshServer::makeKnown(int port) const {
    std::filesystem::create_directories(m_scratch.path(".ssh"));
    std::ofstream(m_scratch.path(".ssh/known_hosts"), std::ios::app)
        << "[127.0.0.1]:" << port << ' ' << readFile(path("host_key.pub"));
}

void SshServer::start() {
    // pam_wrapper has room for only a few dozen processes on the whole computer.
    const bool usesPam = contains(readFile(path("config")), "UsePAM yes");
    m_process = std::make_unique<Process>(
        asOrdinaryUser() +
        Words{"env",
              std::string("LD_PRELOAD=libnss_wrapper.so") + (usesPam ? " libpam_wrapper.so" : ""),
              "NSS_WRAPPER_PASSWD=" + path("passwd"), "NSS_WRAPPER_GROUP=" + path("group"),
              "PAM_WRAPPER=1", "PAM_WRAPPER_SERVICE_DIR=" + path("pam"), path("sshd"), "-D", "-e",
              "-f", path("config")});
    if (!m_process->prints("Server listening")) {
        throw std::runtime_error("sshd did not start: " + m_process->finish().errors);
    }
}

std::string SshServer::authorizedKey(const std::string& name, const std::string& passphrase,
                                     const std::string& type) const {
    std::string file = m_scratch.path(name);
    execute({"ssh-keygen", "-q", "-t", type, "-N", passphrase, "-f", file});
    std::ofstream(path("authorized_keys"), std::ios::app) << readFile(file + ".pub");
    return file;
}

void SshServer::setLoginScript(const std::string& commands) const {
    m_scratch.script(m_name + "/shell", commands + "\nexec /bin/sh \"$@\"");
}

std::string SshServer::fingerprint() const {
    return split(execute({"ssh-keygen", "-lf", path("host_key.pub")}).output, ' ').at(1);
}

std::string SshServer::address() const {
    return "tester@127.0.0.1:" + std::to_string(m_port);
}

Target SshServer::target(const std::string& identity) const {
    return {.name = m_name, .address = address(), .identityFile = identity};
}

std::string SshServer::path(const std::string& name) const {
    return m_scratch.path(m_name + '/' + name);
}

} // namespace latlab::test
