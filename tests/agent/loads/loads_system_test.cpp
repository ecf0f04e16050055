// The loads, with the real agent on this computer.
#include "agent/common/util/descriptor.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/datagrams.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/made_up_system.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>
#include <netinet/in.h>

using namespace latlab;
using namespace latlab::test;

namespace {

/// It leaves a daemon that ignores SIGTERM, and a grandchild.
constexpr const char* stubbornCommand =
    "command:run=(trap '' TERM; setsid sleep 600 &); sh -c 'sleep 600; true'";

std::vector<std::string> outputOf(const Run& run) {
    std::vector<std::string> lines;
    for (const Event& event : run.events) {
        if (event.kind == Event::Kind::Output) {
            lines.push_back(event.subject);
        }
    }
    return lines;
}

/// The processes that hold a file in the folder open.
std::vector<int> usersOf(const Scratch& scratch, const std::string& folder) {
    std::vector<int> users = scratch.processes("latlab-load");
    std::erase_if(users, [&](int pid) {
        return !contains(execute({"ls", "-l", "/proc/" + std::to_string(pid) + "/fd"}).output,
                         folder);
    });
    return users;
}

} // namespace

TEST_CASE("no load leaves anything behind whichever process is killed") {
    const Scratch scratch;
    const std::string victim =
        GENERATE("latlab-agent", "latlab-run", "latlab-worker", "latlab-load", "the keeper");
    CAPTURE(victim);
    const std::string folder = scratch.path("disk");
    std::filesystem::create_directory(folder);
    Lab lab;
    lab.start({{"interval", "10ms"}},
              {parseLoad("cpu:workers=1,percent=1"), parseLoad("scheduler:groups=1,pairs=1"),
               parseLoad("process:workers=1,percent=1"),
               parseLoad("memory:workers=1,size=1,percent=1"),
               parseLoad("cache:workers=1,size=1,percent=1"),
               parseLoad("disk:size=1,percent=1,folder=" + folder), parseLoad("network:rate=1"),
               parseLoad("interrupts:workers=1,rate=100"), parseLoad(stubbornCommand)});
    REQUIRE(waitUntil([&] {
        return scratch.processes("sleep").size() == 2 && usersOf(scratch, folder).size() == 1;
    }));
    if (victim == "the keeper") {
        const int daemonsParent =
            static_cast<int>(std::min(statField(scratch.processes("sleep").at(0), 4),
                                      statField(scratch.processes("sleep").at(1), 4)));
        kill(daemonsParent, SIGKILL);
        CHECK(lab.awaitEvent(Event::Kind::LoadDied).subject == "command");
        CHECK(waitUntil([&] { return scratch.processes("sleep").empty(); }));
        lab.stop();
    } else {
        for (const int pid : scratch.processes(victim)) {
            kill(pid, SIGKILL);
        }
    }
    CHECK(waitUntil([&] {
        return scratch.processes("latlab-load").empty() && scratch.processes("sleep").empty();
    }));
    CHECK(std::filesystem::is_empty(folder));
}

TEST_CASE("a command's first and last lines are kept and it is asked to end before it is killed") {
    const Scratch scratch;
    Lab lab;
    lab.start({}, {parseLoad("command:run=trap 'echo summary; exit' TERM; printf 'a\\033b\\n'; "
                             "seq 100000; touch ready; while :; do sleep 0.05; done 2>/dev/null")});
    REQUIRE(waitUntil(
        [&] { return std::filesystem::exists(std::getenv("HOME") + std::string("/ready")); }));
    lab.awaitSamples(1);
    const Run run = lab.stop();
    const auto lines = outputOf(run);
    REQUIRE(lines.size() == 201);
    CHECK(lines.front() == "a b");
    CHECK_THAT(lines.at(150), has("99802 lines are left out"));
    CHECK(lines.back() == "summary");
    CHECK(std::ranges::count(run.warnings, "load-died", &Warning::id) == 0);
}

TEST_CASE("a command that fails marks the run with its status and its words") {
    const Scratch scratch;
    Lab lab;
    lab.start({}, {parseLoad("command:run=no-such-program --vm 2")});
    lab.awaitEvent(Event::Kind::LoadDied);
    const Run run = lab.stop();
    CHECK_THAT(run.warnings.back().message, has("status 127"));
    CHECK_THAT(outputOf(run).at(0), has("no-such-program"));
}

TEST_CASE(
    "the disk load syncs a bounded file and takes no device and no more than half the space") {
    const Scratch scratch;
    Lab lab;
    lab.start({}, {parseLoad("disk:size=1,percent=20,folder=" + scratch.path(""))});
    lab.awaitReading("load:disk");
    const std::string process = "/proc/" + std::to_string(scratch.processes("latlab-load").at(0));
    const auto written = [&] {
        return std::stoll(fieldIn(readFile(process + "/io"), "wchar").value());
    };
    CHECK(waitUntil([&] { return written() > 3 << 20; }));
    CHECK(execute({"sh", "-c", "stat -Lc '%h %s' $0/fd/* | grep -v ' 0$'", process}).output ==
          "0 1048576\n");
    lab.stop();
    CHECK_THAT(latlabSays({"run", "--load", "disk:folder=/dev/null"}).errors,
               has("Not a directory"));
    CHECK_THAT(latlabSays({"run", "--load", "disk:size=1048576"}).errors,
               has("more than half of the free space"));
}

TEST_CASE("loads size themselves to a small board's memory") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/proc/meminfo", "MemTotal: 65536 kB\nMemAvailable: 32768 kB");
    const std::string load = GENERATE("memory", "cache");
    const Json run =
        latlabSays({"run", "--json", "--loops", "5", "--load", load + ":workers=2"}).json();
    CHECK(run["events"][0]["settings"]["size"] == 4);
    CHECK_THAT(latlabSays({"run", "--load", load + ":workers=2,size=9"}).errors,
               has("needs 18 MiB"));
    CHECK_THAT(latlabSays({"run", "--load", "scheduler:groups=32"}).errors, has("640 processes"));
}

TEST_CASE("the network load answers no stranger and closes its port when it is off") {
    const Scratch scratch;
    Lab lab;
    lab.start({}, {parseLoad("network:rate=1,direction=out")});
    const Settings reported = lab.awaitEvent(Event::Kind::LoadOn).settings;
    lab.awaitReading("load:network");
    const Descriptor stranger(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0));
    const sockaddr_in address{AF_INET,
                              htons(static_cast<std::uint16_t>(reported.get(key::port))),
                              {htonl(INADDR_LOOPBACK)},
                              {}};
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);
    for (const std::int64_t token : {reported.get(key::token) + 1, reported.get(key::token)}) {
        const std::string greeting = makeDatagram(token, DatagramKind::Greeting);
        REQUIRE(sendto(stranger.get(), greeting.data(), greeting.size(), 0, generic,
                       sizeof address) > 0);
    }
    lab.awaitSamples(500);
    char byte = 0;
    CHECK(recv(stranger.get(), &byte, 1, 0) < 0);
    const Descriptor successor(socket(AF_INET, SOCK_DGRAM, 0));
    CHECK(bind(successor.get(), generic, sizeof address) != 0);
    lab.controller->switchLoad({"network", {}}, false);
    lab.awaitEvent(Event::Kind::LoadOff);
    CHECK(bind(successor.get(), generic, sizeof address) == 0);
}

TEST_CASE("a network load that nothing reaches dies and says where to look") {
    const Scratch scratch;
    const SshServer server(scratch);
    Target target = server.target(server.authorizedKey("key"));
    target.timeout = std::chrono::seconds(5);
    Lab lab(target);
    lab.start({{"interval", "10ms"}}, {parseLoad("network:rate=1,loopback=on,address=127.0.0.2")});
    lab.awaitEvent(Event::Kind::LoadDied);
    CHECK_THAT(lab.controller->run()->warnings.back().message,
               has("No datagram") && has("firewall"));
    lab.controller->switchLoad(parseLoad("network:rate=1,loopback=on"), true);
    CHECK(lab.awaitReading("load:network") > 0);
}
