// Reaching, identifying and logging in to a real OpenSSH server.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("a key logs in and the steps come in order and the host key is asked about once") {
    const Scratch scratch;
    const SshServer server(scratch);
    const Target target =
        server.target(server.authorizedKey("key", "", GENERATE("ed25519", "rsa", "ecdsa")));
    Lab lab(target);
    REQUIRE(lab.connect() == "ready");
    CHECK(lab.steps ==
          std::vector{Step::Reach, Step::Identify, Step::LogIn, Step::Install, Step::Handshake});
    REQUIRE(lab.questions.size() == 1);
    CHECK(lab.questions[0].fingerprint == server.fingerprint());
    Lab again(target);
    CHECK(again.connect() == "ready");
    CHECK(again.questions.empty());
}

TEST_CASE("an encrypted key asks for its passphrase until it is right") {
    const Scratch scratch;
    const SshServer server(scratch);
    const Target target = server.target(server.authorizedKey("key", "open sesame"));
    CHECK_THAT(Lab(target, {"wrong"}).connect(), has("passphrase") && has("was wrong"));
    CHECK(Lab(target, {"wrong", "open sesame"}).connect() == "ready");
}

TEST_CASE("ssh-agent logs in without a question") {
    const Scratch scratch;
    const SshServer server(scratch);
    Process agent({"ssh-agent", "-D", "-a", scratch.path("agent.socket")});
    REQUIRE(waitUntil([&] { return std::filesystem::exists(scratch.path("agent.socket")); }));
    CHECK_THAT(Lab(server.target()).connect(), has("login-failed"));
    setenv("SSH_AUTH_SOCK", scratch.path("agent.socket").c_str(), 1);
    CHECK(execute({"ssh-add", server.authorizedKey("key")}).status == 0);
    CHECK(Lab(server.target()).connect() == "ready");
    agent.signal(SIGSTOP);
    Target shortTimeout = server.target();
    shortTimeout.timeout = 2s;
    CHECK_THAT(Lab(shortTimeout).connect(), has("ssh-agent did not answer"));
    unsetenv("SSH_AUTH_SOCK");
}

TEST_CASE("a password logs in directly or through keyboard-interactive") {
    const Scratch scratch;
    const SshServer server(scratch, GENERATE("PasswordAuthentication yes",
                                             "UsePAM yes\nKbdInteractiveAuthentication yes"));
    CHECK_THAT(Lab(server.target()).connect(), has("wants a password"));
    CHECK_THAT(Lab(server.target(), {"a", "b", "c"}).connect(), has("the password was wrong"));
    Lab lab(server.target(), {"a", SshServer::password});
    CHECK(lab.connect() == "ready");
    CHECK_THAT(lab.questions.back().text, has("That was wrong") && has("Password"));
}

TEST_CASE("a server that wants a key and a password gets both") {
    const Scratch scratch;
    const SshServer server(scratch,
                           "PasswordAuthentication yes\nAuthenticationMethods publickey,password");
    CHECK(Lab(server.target(server.authorizedKey("key")), {SshServer::password}).connect() ==
          "ready");
}

TEST_CASE("a file that is no private key is named") {
    const Scratch scratch;
    const SshServer server(scratch);
    CHECK_THAT(Lab(server.target(server.authorizedKey("key") + ".pub")).connect(),
               has("not a private key"));
    CHECK_THAT(Lab(server.target(scratch.path("absent"))).connect(), has("No such file"));
}

TEST_CASE("an alias in the ssh config is reached through its jump hosts") {
    const Scratch scratch;
    const SshServer outer(scratch, "PasswordAuthentication yes", "outer");
    const SshServer inner(scratch, "", "inner");
    const SshServer board(scratch);
    const auto host = [&](const std::string& alias, const SshServer& server) {
        return "Host " + alias + "\n HostName 127.0.0.1\n User tester\n Port " +
               std::to_string(server.port()) + "\n IdentityFile " +
               server.authorizedKey(alias + ".key") + '\n';
    };
    scratch.write(".ssh/config", host("gate", inner) + host("bench", board) + " ProxyJump " +
                                     outer.address() + ",gate\n");
    Lab lab({"bench", "bench"}, {SshServer::password});
    REQUIRE(lab.connect() == "ready");
    REQUIRE(lab.questions.size() == 4);
    CHECK(lab.questions[0].fingerprint == outer.fingerprint());
    CHECK(lab.questions[2].fingerprint == inner.fingerprint());
    CHECK(lab.questions[3].fingerprint == board.fingerprint());
    lab.start({{"loops", "200"}, {"threads", "1"}});
    CHECK(lab.finish().total().moments.samples == 200);
}

TEST_CASE("a jump host or a proxy command that fails is named") {
    const Scratch scratch;
    const SshServer gate(scratch, "AllowTcpForwarding no");
    const Target target{"bench", "127.0.0.1:" + std::to_string(freePort()),
                        gate.authorizedKey("key")};
    scratch.write(".ssh/config", "Match !user tester\n ProxyJump " + gate.address() + '\n');
    CHECK_THAT(Lab(target).connect(), has("The jump host cannot reach"));
    scratch.write(".ssh/config",
                  "ProxyCommand " + scratch.script("proxy", "echo no way to $1 >&2") + " %h\n");
    CHECK_THAT(Lab(target).connect(), has("no way to 127.0.0.1"));
    scratch.write(".ssh/config", "Nonsense yes\n");
    CHECK_THAT(Lab(target).connect(), has("bad-ssh-config") && has("nonsense"));
}

TEST_CASE("a changed host key is refused until it is replaced by its fingerprint") {
    const Scratch scratch;
    SshServer server(scratch);
    server.authorizedKey("key");
    const std::string bystander =
        "other " + std::string(trimmed(readFile(scratch.path("key.pub"))));
    const std::string hosts = scratch.write("hosts", bystander);
    const Words run{"run",           "--json",
                    "--loops",       "5",
                    "--target",      server.address(),
                    "--identity",    scratch.path("key"),
                    "--known-hosts", hosts};
    const auto errorOf = [&](const Words& more) {
        const Outcome outcome = latlabSays(run + more);
        return outcome.status == 3 ? outcome.json()["error"]["id"] : Json(outcome.status);
    };
    CHECK(errorOf({}) == "host-key-unknown");
    CHECK(errorOf({"--accept-new-host-key"}) == 0);
    const std::string oldFingerprint = server.fingerprint();
    execute({"ssh-keygen", "-H", "-f", hosts});

    scratch.write(".ssh/config", "StrictHostKeyChecking no\n"); // which must not weaken the check
    server.reflash(GENERATE("ed25519", "ecdsa"));
    CHECK(errorOf({"--accept-new-host-key"}) == "host-key-changed");
    CHECK(errorOf({"--replace-host-key", oldFingerprint}) == "host-key-changed");
    CHECK(errorOf({"--replace-host-key", server.fingerprint()}) == 0);
    CHECK(errorOf({}) == 0);
    CHECK(execute({"ssh-keygen", "-F", "other", "-f", hosts}).status == 0);
    CHECK_THAT(execute({"ssh-keygen", "-lf", hosts}).output, !has(oldFingerprint));

    scratch.write("hosts", readFile(hosts) + "@revoked * " + readFile(server.path("host_key.pub")));
    CHECK(errorOf({}) == "host-key-revoked");
}

TEST_CASE("a host is recognised by a name with an underscore and by its less preferred key") {
    const Scratch scratch;
    const std::string second = scratch.path("second_key");
    execute({"ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", second});
    std::filesystem::permissions(second,
                                 static_cast<std::filesystem::perms>(geteuid() == 0 ? 0644 : 0600));
    const SshServer server(scratch, "HostKey " + second);
    scratch.write(".ssh/config", "HostKeyAlias my_board\n");
    scratch.write(".ssh/known_hosts", "my_board " + readFile(second + ".pub"));
    Lab lab(server.target(server.authorizedKey("key")));
    CHECK(lab.connect() == "ready");
    CHECK(lab.questions.empty());
}

TEST_CASE("a server with only ssh-rsa needs the target's consent") {
    const Scratch scratch;
    SshServer server(scratch, "HostKeyAlgorithms ssh-rsa,ssh-ed25519");
    server.reflash("rsa");
    Target target = server.target(server.authorizedKey("key", "", "rsa"));
    CHECK_THAT(Lab(target).connect(), has("old-ssh-server"));
    target.allowSshRsa = true;
    CHECK(Lab(target).connect() == "ready");
}

TEST_CASE("a closed port and a mute server are unreachable and waiting can be cancelled") {
    const Scratch scratch;
    Target target{"board", "127.0.0.1:" + std::to_string(freePort())};
    CHECK_THAT(Lab(target).connect(), has("unreachable") && has("Connection refused"));

    scratch.write(".ssh/config", "ProxyCommand sleep 600\n");
    target.timeout = 2s;
    CHECK_THAT(Lab(target).connect(), has("No SSH server answers"));
    target.timeout = 1h; // so the test would time out if leaving waited for it
    {
        Lab lab(target);
        lab.connection.open();
        REQUIRE(waitUntil([&] { return !scratch.processes("sleep").empty(); }));
    }
    CHECK(waitUntil([&] { return scratch.processes("sleep").empty(); }));
}
