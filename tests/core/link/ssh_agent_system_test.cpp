// Installing the agent over SSH, and losing the link to it.
#include "core/link/ssh_channel.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/samples.h"
#include "tests/support/ssh_server.h"
#include "tests/support/stores.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// Makes the server's shell and uname claim another architecture.
void disguise(const Scratch& scratch, const SshServer& server, const std::string& machine,
              const std::string& elfHeader) {
    scratch.script("fake/uname", "echo " + machine);
    scratch.script("fake/dd", "cat " + scratch.write("fake/header", elfHeader.substr(0, 20)));
    server.setLoginScript("PATH=" + scratch.path("fake") + ":$PATH");
}

} // namespace

TEST_CASE("any word reaches the board's shell as itself") {
    Random random(9);
    constexpr std::string_view hazards = "a '\"\\$`;&|<>*?~#!(){}\n\t-";
    Command command{"printf", "%s/"};
    std::string expected;
    for (int i = 0; i < 300; ++i) {
        std::string word(random() % 9, ' ');
        std::ranges::generate(word, [&] { return hazards[random() % hazards.size()]; });
        command.push_back(word);
        expected += word + '/';
    }
    CHECK(execute({"sh", "-c", shellLine(command)}).output == expected);
}

TEST_CASE("the agent is uploaded only when it differs and into a private folder") {
    const Scratch scratch;
    const SshServer server(scratch);
    if (GENERATE(false, true)) { // a board without sha256sum
        scratch.script("fake/sha256sum", "exit 127");
        server.setLoginScript("PATH=" + scratch.path("fake") + ":$PATH");
    }
    const Target target = server.target(server.authorizedKey("key"));
    const std::string installed = server.path(".cache/latlab/latlab-agent");
    const auto connectAndDate = [&] {
        REQUIRE(Lab(target).connect() == "ready");
        REQUIRE(waitUntil([&] { return scratch.processes("latlab-agent").empty(); }));
        return std::filesystem::last_write_time(installed);
    };
    const auto first = connectAndDate();
    CHECK(std::filesystem::status(server.path(".cache/latlab")).permissions() ==
          std::filesystem::perms::owner_all);
    CHECK((connectAndDate() == first));
    scratch.write("server/.cache/latlab/latlab-agent", "#!/bin/sh\necho tampered\n");
    connectAndDate();
    CHECK((readFile(installed) == readFile(built("latlab-agent"))));
}

TEST_CASE("banners and chatty login scripts do no harm") {
    const Scratch scratch;
    const SshServer server(scratch, "Banner " + scratch.write("banner", "Authorised use only\n"));
    server.setLoginScript(
        R"(echo '{"type":"lost"}'; echo oops >&2; printf 'Welcome \377, no line end')");
    Lab lab(server.target(server.authorizedKey("key")));
    lab.start({{"loops", "20"}});
    CHECK(lab.finish().state == RunState::Finished);
    server.setLoginScript("echo This account is not available.; exit 1");
    CHECK_THAT(Lab(lab.connection.target()).connect(), has("no-shell") && has("not available"));
}

TEST_CASE("the agent is chosen for the userland and not for the kernel") {
    const Scratch scratch;
    const SshServer server(scratch);
    const std::string agent =
        readFile(built(GENERATE("latlab-agent-armhf", "latlab-agent-aarch64")));
    disguise(scratch, server, "aarch64", agent);
    Lab(server.target(server.authorizedKey("key"))).connect();
    CHECK((readFile(server.path(".cache/latlab/latlab-agent")) == agent));
}

TEST_CASE("an installed lab chooses among the agents of its package") {
    const Scratch scratch;
    const SshServer server(scratch);
    const auto agentLike = [](const char* model, char machine, const std::string& name) {
        return readFile(built(model)).substr(0, 64).replace(18, 1, 1, machine) + name;
    };
    const std::map<std::string, std::string> agents{
        {"i686", agentLike("latlab-agent-armhf", 3, "i686")},
        {"armel", agentLike("latlab-agent-armhf", 40, "armel")},
        {"armhf", agentLike("latlab-agent-armhf", 40, "armhf")},
        {"riscv64", agentLike("latlab-agent-aarch64", static_cast<char>(243), "riscv64")}};
    for (const auto& [name, bytes] : agents) {
        scratch.write("usr/libexec/latlab/latlab-agent-" + name, bytes);
    }
    std::filesystem::create_directory(scratch.path("usr/bin"));
    std::filesystem::copy(built("latlab"), scratch.path("usr/bin"));
    const std::string key = server.authorizedKey("key");
    for (const auto& [machine, name] : {std::pair("x86_64", "i686"),
                                        {"armv5tejl", "armel"},
                                        {"armv6l", "armel"},
                                        {"armv7l", "armhf"},
                                        {"riscv64", "riscv64"}}) {
        INFO(machine);
        disguise(scratch, server, machine, agents.at(name));
        execute({scratch.path("usr/bin/latlab"), "run", "--loops", "1", "--target",
                 server.address(), "--identity", key, "--accept-new-host-key"});
        CHECK((readFile(server.path(".cache/latlab/latlab-agent")) == agents.at(name)));
    }
}

TEST_CASE("an unknown architecture is named and the user's own agent is taken for it") {
    const Scratch scratch;
    const SshServer server(scratch);
    Target target = server.target(server.authorizedKey("key"));
    disguise(scratch, server, "armv6l", readFile(built("latlab-agent-armhf")));
    CHECK_THAT(Lab(target).connect(), has("unknown-architecture") && has("armv6l"));

    std::string riscv = readFile(built("latlab-agent-aarch64")).substr(0, 64);
    riscv[18] = static_cast<char>(243);
    disguise(scratch, server, "riscv64", riscv);
    CHECK_THAT(Lab(target).connect(), has("unknown-architecture") && has("64-bit RISC-V"));
    target.agentFile = built("latlab-agent-armhf");
    CHECK_THAT(Lab(target).connect(), has("is built for 32-bit ARM"));
    target.agentFile = scratch.write("own-agent", riscv);
    CHECK_THAT(Lab(target).connect(), has("agent-failed"));
    CHECK((readFile(server.path(".cache/latlab/latlab-agent")) == riscv));
}

TEST_CASE("a link that is closed or falls silent ends the run on both sides") {
    const Scratch scratch;
    const SshServer server(scratch);
    Target target = server.target(server.authorizedKey("key"));
    target.timeout = 5s;
    Lab lab(target);
    lab.start({}, {parseLoad("cpu:percent=5")});
    lab.awaitSamples(100);
    int session = scratch.processes("latlab-agent").at(0);
    while (readFile("/proc/" + std::to_string(session) + "/comm").rfind("sshd", 0) != 0) {
        session = static_cast<int>(statField(session, 4));
    }
    const auto [signal, id] =
        GENERATE(table<int, const char*>({{SIGKILL, "link-lost"}, {SIGSTOP, "link-silent"}}));
    kill(session, signal);
    const Run run = lab.finish();
    CHECK(scratch.runEnds());
    if (signal == SIGSTOP) {
        kill(session, SIGKILL);
    }
    CHECK(run.state == RunState::Interrupted);
    CHECK(run.failure.value().id == id);
    CHECK(Stores(defaultDatabasePath()).loadRun(run.id).series == run.series);

    lab.start({{"loops", "5"}}); // connects again by itself
    CHECK(lab.finish().state == RunState::Finished);
}

TEST_CASE("an agent that is killed on a board is told from a lost link") {
    const Scratch scratch;
    const SshServer server(scratch);
    Lab lab(server.target(server.authorizedKey("key")));
    lab.start({});
    lab.awaitSamples(10);
    kill(scratch.processes("latlab-agent").at(0), SIGKILL);
    CHECK(lab.finish().failure.value().id == "agent-died");
}

TEST_CASE("the command line finds a saved target by its name") {
    const Scratch scratch;
    const SshServer server(scratch);
    Target target = server.target(server.authorizedKey("key"));
    target.name = "my board";
    Stores(defaultDatabasePath()).saveTarget(target);
    const Json run = latlabSays({"run", "--json", "--loops", "5", "--target", "my board",
                                 "--accept-new-host-key"})
                         .json();
    CHECK(run["target"] == "my board");
    CHECK(run["state"] == "finished");
}
