// The lab logs in wherever ssh does with the same configuration. Both are tried on a real server.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// A server with a password, an ssh-agent, and the alias "bench" for the server.
struct Bench {
    explicit Bench(const std::string& settings = "")
        : server(scratch, settings + "\nPasswordAuthentication yes") {
        REQUIRE(waitUntil([&] { return std::filesystem::exists(scratch.path("agent.socket")); }));
        server.makeKnown(server.port());
    }

    std::string strangeKey(const std::string& name, const std::string& type = "ed25519") const {
        execute({"ssh-keygen", "-q", "-t", type, "-N", "", "-f", scratch.path(name)});
        return scratch.path(name);
    }

    void addToAgent(const std::string& key) const {
        REQUIRE(execute({"env", "SSH_AUTH_SOCK=" + scratch.path("agent.socket"), "ssh-add", key})
                    .status == 0);
    }

    void crowdAgent(int keys) const {
        for (int i = 0; i < keys; ++i) {
            addToAgent(strangeKey("stranger" + std::to_string(i)));
        }
    }

    /// The lines come first, and so win.
    void configure(const std::string& lines) const {
        scratch.write(".ssh/config", "Host bench\n" + lines +
                                         "\nHostName 127.0.0.1\nUser tester\nPort " +
                                         std::to_string(server.port()) +
                                         "\nIdentityFile /no/such/key\nIdentityAgent " +
                                         scratch.path("agent.socket") + "\nUserKnownHostsFile " +
                                         scratch.path(".ssh/known_hosts") + '\n');
    }

    /// Without `mayAsk`, neither gets the password.
    void checkBothLogIn(const std::string& lines, bool mayAsk = false) const {
        configure(lines);
        const auto askPass =
            scratch.script("ask", mayAsk ? "echo " + shellWord(SshServer::password) : "exit 1");
        const Outcome ssh = execute({"env", "SSH_ASKPASS=" + askPass, "SSH_ASKPASS_REQUIRE=force",
                                     "ssh", "-F", scratch.path(".ssh/config"), "bench", "true"});
        CAPTURE(lines, ssh.errors);
        REQUIRE(ssh.status == 0);
        Lab lab({"bench", "bench"},
                mayAsk ? std::deque<std::string>{SshServer::password} : std::deque<std::string>());
        CHECK(lab.connect() == "ready");
        CHECK(lab.questions.size() == (mayAsk ? 1U : 0U));
    }

    Scratch scratch;
    SshServer server;
    Process agent{{"ssh-agent", "-D", "-a", scratch.path("agent.socket")}};
};

} // namespace

TEST_CASE("a key that is both a file and in ssh-agent is offered once") {
    const Bench bench;
    std::string lines;
    for (const char* name : {"one", "two", "three"}) {
        bench.addToAgent(bench.strangeKey(name));
        lines += "IdentityFile " + bench.scratch.path(name) + '\n';
    }
    bench.checkBothLogIn(lines, true);
}

TEST_CASE("the configuration keeps a crowded ssh-agent from using up the tries") {
    const Bench bench;
    bench.crowdAgent(7);
    bench.checkBothLogIn("IdentitiesOnly yes", true);
    bench.checkBothLogIn("PubkeyAuthentication no", true);
    bench.checkBothLogIn("PreferredAuthentications password,publickey", true);

    bench.configure("");
    Lab lab({"bench", "bench"}, {SshServer::password});
    // Newer releases offer a seventh key before they hear of it.
    CHECK_THAT(lab.connect(), (has("hung up after 6 keys") || has("hung up after 7 keys")) &&
                                  !has("password was wrong"));

    const std::string key = bench.server.authorizedKey("key");
    bench.configure("IdentityFile " + key);
    CHECK(Lab({"bench", "bench"}).connect() == "ready"); // which ssh does not get to
    bench.addToAgent(key);
    std::filesystem::remove(key);
    bench.checkBothLogIn("IdentitiesOnly yes\nIdentityFile " + key + ".pub");
}

TEST_CASE("a user certificate logs in from a file or from ssh-agent") {
    const Scratch keys;
    const std::string authority = keys.path("authority");
    execute({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", authority});
    const Bench bench("TrustedUserCAKeys " + authority + ".pub");
    const std::string key = bench.strangeKey("key", GENERATE("ed25519", "rsa", "ecdsa"));
    REQUIRE(execute({"ssh-keygen", "-q", "-s", authority, "-I", "id", "-n", "tester", key + ".pub"})
                .status == 0);
    bench.checkBothLogIn("IdentityFile " + key);
    bench.addToAgent(key);
    bench.checkBothLogIn("");
    std::filesystem::rename(key + "-cert.pub", key + ".certificate");
    bench.checkBothLogIn("IdentitiesOnly yes\nIdentityFile " + key + "\nCertificateFile " + key +
                         ".certificate");
}

TEST_CASE("variables and tokens in the name of a key are expanded") {
    const Bench bench;
    bench.server.authorizedKey("key");
    bench.checkBothLogIn("IdentityFile ${HOME}/key");
    bench.server.authorizedKey(std::to_string(getuid()) + "-bench-tester");
    bench.checkBothLogIn("IdentityFile " + bench.scratch.path("%i-%n-%r"));
}

TEST_CASE("host keys are looked for where the configuration says, and none is no file") {
    const Bench bench;
    const std::string key = "IdentityFile " + bench.server.authorizedKey("key") + '\n';
    const std::string known = bench.scratch.path(".ssh/known_hosts");
    bench.checkBothLogIn(key + "UserKnownHostsFile /no/such/file " + known);
    bench.checkBothLogIn(key + "UserKnownHostsFile none\nGlobalKnownHostsFile " + known);
    bench.checkBothLogIn(key + "UserKnownHostsFile /dev/null\nStrictHostKeyChecking no");

    bench.configure(key + "UserKnownHostsFile none");
    CHECK(execute({"env", "-C", bench.scratch.path(""), built("latlab"), "run", "--loops", "1",
                   "--target", "bench", "--accept-new-host-key"})
              .status == 0);
    CHECK_FALSE(std::filesystem::exists(bench.scratch.path("none")));
}

TEST_CASE("the connection comes from the address that the configuration gives") {
    const Bench bench("AllowUsers tester@127.0.0.7");
    bench.checkBothLogIn("BindAddress 127.0.0.7\nAddressFamily inet", true);
    bench.configure("BindInterface lo"); // whose address is 127.0.0.1
    CHECK_THAT(Lab({"bench", "bench"}, {SshServer::password}).connect(), has("Cannot log in"));
    bench.configure("BindInterface absent0");
    CHECK_THAT(Lab({"bench", "bench"}).connect(), has("Cannot assign requested address"));
    bench.configure("AddressFamily inet6");
    CHECK_THAT(Lab({"bench", "bench"}).connect(), has("Cannot find the host"));
}

TEST_CASE("a host certificate spares the question about the host key") {
    Bench bench;
    const std::string authority = bench.strangeKey("authority");
    const std::string hostKey = bench.server.path("host_key");
    REQUIRE(execute({"ssh-keygen", "-q", "-s", authority, "-h", "-I", "id", "-n", "127.0.0.1",
                     hostKey + ".pub"})
                .status == 0);
    bench.server.stop();
    bench.scratch.write("server/config", readFile(bench.server.path("config")) +
                                             "HostCertificate " + hostKey + "-cert.pub\n");
    bench.server.start();
    const std::string key = "IdentityFile " + bench.server.authorizedKey("key");
    bench.scratch.write(".ssh/known_hosts", "@cert-authority * " + readFile(authority + ".pub"));
    bench.checkBothLogIn(key);

    bench.scratch.write(".ssh/known_hosts",
                        "@cert-authority * " + readFile(bench.strangeKey("other") + ".pub"));
    CHECK(latlabSays({"run", "--loops", "1", "--target", "bench"}).status == 3);
}

TEST_CASE("a command may give the host key, and a changed one is still refused") {
    Bench bench;
    const std::string known = bench.scratch.path(".ssh/known_hosts");
    const std::string lines = "IdentityFile " + bench.server.authorizedKey("key") +
                              "\nKnownHostsCommand /bin/cat " + known + '\n';
    bench.checkBothLogIn(lines + "UserKnownHostsFile none");
    bench.server.reflash();
    bench.configure(lines + "StrictHostKeyChecking no");
    CHECK_THAT(latlabSays({"run", "--loops", "1", "--target", "bench"}).errors, has("has changed"));
}

TEST_CASE("a shared connection that is logged in is used, and measures") {
    const Bench bench;
    const std::string shared = "ControlPath " + bench.scratch.path("shared");
    bench.configure(shared);
    const Process master({"ssh", "-F", bench.scratch.path(".ssh/config"), "-M", "-N", "-i",
                          bench.server.authorizedKey("key"), "bench"});
    REQUIRE(waitUntil([&] { return std::filesystem::exists(bench.scratch.path("shared")); }));
    bench.checkBothLogIn(shared);
    const Outcome run =
        latlabSays({"run", "--json", "--cpus", "0", "--loops", "20", "--target", "bench"});
    CAPTURE(run.errors);
    CHECK(run.json()["total"]["samples"] == 20);
}

TEST_CASE("old algorithms that the configuration allows are used") {
    Bench bench("KexAlgorithms diffie-hellman-group14-sha1\nCiphers aes128-cbc\nMACs hmac-sha1\n"
                "HostKeyAlgorithms ssh-rsa,ssh-ed25519");
    bench.server.reflash("rsa");
    bench.server.makeKnown(bench.server.port());
    bench.checkBothLogIn("IdentityFile " + bench.server.authorizedKey("key", "", "rsa") +
                         "\nKexAlgorithms +diffie-hellman-group14-sha1\nCiphers +aes128-cbc\n"
                         "HostKeyAlgorithms +ssh-rsa\nPubkeyAcceptedAlgorithms +ssh-rsa");
}

TEST_CASE("a server may ask for the password before the key") {
    const Bench bench("AuthenticationMethods password,publickey");
    bench.checkBothLogIn("IdentityFile " + bench.server.authorizedKey("key"), true);
}

TEST_CASE("a key is still tried where the password comes first and nobody can give it") {
    const Bench bench;
    bench.configure("PreferredAuthentications password,publickey\nIdentityFile " +
                    bench.server.authorizedKey("key"));
    CHECK(Lab({"bench", "bench"}).connect() == "ready");
}

TEST_CASE("every way to log in works where each of its steps is slow") {
    const Bench bench;
    FaultProxy slow(bench.server.port());
    slow.limitUpload(2);
    bench.server.makeKnown(slow.port());
    const std::string way = GENERATE("file", "passphrase", "agent", "password");
    const std::string key =
        bench.server.authorizedKey("key", way == "passphrase" ? SshServer::password : "");
    bench.crowdAgent(1);
    if (way == "agent") {
        bench.addToAgent(key);
    }
    bench.configure("Port " + std::to_string(slow.port()) +
                    (way == "file" || way == "passphrase" ? "\nIdentityFile " + key : ""));
    Lab lab({.name = "bench", .address = "bench", .timeout = 60s}, {SshServer::password});
    lab.connection.open();
    REQUIRE(waitUntil([&] { return lab.steps.size() > 3 || lab.connection.failure(); }));
    slow.limitUpload(SIZE_MAX);
    CHECK(lab.connect() == "ready");
    CHECK(lab.questions.size() == (way.starts_with("pass") ? 1U : 0U));
}

TEST_CASE("a login step may wait for a person for longer than the time-out") {
    const Scratch scratch;
    const SshServer server(scratch, "UsePAM yes\nKbdInteractiveAuthentication yes");
    scratch.write("server/pam/sshd",
                  readFile(server.path("pam/sshd")) + "auth required pam_exec.so /bin/sleep 7\n");
    Target target = server.target();
    target.timeout = 5s;
    CHECK(Lab(target, {SshServer::password}).connect() == "ready");
}

TEST_CASE("a server that falls silent after a key is given up at the time-out") {
    const Scratch scratch;
    const SshServer server(scratch, "UsePAM yes");
    scratch.write("server/pam/sshd", readFile(server.path("pam/sshd")) +
                                         "account required pam_exec.so /bin/sleep 25\n");
    Target target = server.target(server.authorizedKey("key"));
    target.timeout = 5s;
    CHECK_THAT(Lab(target).connect(), has("stopped answering"));
}

TEST_CASE("the advice on limits names the user, and limits.conf only where PAM reads it") {
    const Scratch scratch;
    const SshServer server(scratch);
    const auto adviceAfter = [&](const std::string& script) {
        server.setLoginScript("ulimit -r 0; " + script);
        const Json report = latlabSays({"check", "--json", "--target", server.address(),
                                        "--identity", scratch.path("key"), "--accept-new-host-key"})
                                .json();
        return findingIn(report, "priority").dump();
    };
    server.authorizedKey("key");
    SKIP_UNLESS(geteuid() == 0, "this user's own PAM session would be inherited");
    CHECK_THAT(adviceAfter(""), has("ulimit -r 99") && !has(">> /etc/security"));
    CHECK_THAT(adviceAfter("export XDG_SESSION_ID=1"),
               has("echo 'nobody - rtprio 99' >> /etc/security/limits.conf"));
}

TEST_CASE("the agent is uploaded through a jump host over a link of 1 Mbit/s") {
    const Bench bench;
    const SshServer gate(bench.scratch, "", "gate");
    gate.makeKnown(gate.port());
    FaultProxy slow(bench.server.port());
    slow.limitUpload(250);
    bench.server.makeKnown(slow.port());
    bench.configure("IdentityFile " + bench.server.authorizedKey("key") + "\nPort " +
                    std::to_string(slow.port()) + "\nProxyJump " + gate.address());
    bench.scratch.write(".ssh/config", readFile(bench.scratch.path(".ssh/config")) +
                                           "Host *\nIdentityFile " +
                                           gate.authorizedKey("gate.key") + '\n');
    Lab lab({"bench", "bench"});
    lab.connection.open();
    CHECK(waitUntil(
        [&] {
            return lab.connection.state() == Connection::State::Ready || lab.connection.failure();
        },
        300s));
    CHECK(lab.connect() == "ready");
}

TEST_CASE("a target whose clock races needs no longer time-out", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    // OpenSSH takes the place of the board's Dropbear.
    const Outcome packed = execute(
        {"sh", "-c",
         R"(cp "$1" "$0/sshd" && tar -chf "$0/sshd.tar" -C "$0" sshd $(ldd "$1" | grep -o '/[^ ]*\.so[^ ]*'))",
         scratch.path(""), sshdPath()});
    REQUIRE(packed.status == 0);
    board.shell("tar -x -C / && mkdir -p /run/sshd && echo sshd:x:99:99::/:/bin/false "
                ">>/etc/passwd && cat >/dev/null",
                scratch.path("sshd.tar"));
    board.shell("umask 077; cat >/host_key; kill $(cat /var/run/dropbear.pid || pidof dropbear | "
                "tr ' ' '\\n' | sort -n | head -n 1); sleep 1; "
                "/sshd -f /dev/null -h /host_key -o LoginGraceTime=0 -o StrictModes=no",
                board.target().identityFile);
    CHECK_THAT(board.shell("cat /proc/$PPID/comm"), has("sshd"));
    const Outcome outcome =
        latlabSays({"run", "--json", "--loops", "200", "--target", board.target().address,
                    "--identity", board.target().identityFile, "--accept-new-host-key"});
    CAPTURE(outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.json()["total"]["samples"] == 200);
}
