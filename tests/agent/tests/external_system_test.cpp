// The external test, with two real agents on this computer.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/lab.h"
#include "tests/support/relay.h"
#include "tests/support/samples.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <mutex>
#include <termios.h>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

Outcome external(const Words& settings, const Words& more = {}) {
    Words words{"run", "--json", "--test", "external"};
    for (const std::string& setting : settings) {
        words = words + Words{"--set", setting};
    }
    return latlabSays(words + more);
}

Words over(const NullModem& cable) {
    return {"link=serial", "device=" + cable.target.path, "peer_device=" + cable.peer.path};
}

Words over(const UdpRelay& relay) {
    return {"listen=127.0.0.2", "port=" + std::to_string(relay.port())};
}

/// Of the answers, it drops one, holds one until the next, repeats one and adds two strangers.
Spoiler fourMishaps() {
    return [count = 0,
            held = std::string()](const std::string& answer) mutable -> std::vector<std::string> {
        switch (++count) {
        case 20:
            return {};
        case 30:
            held = answer;
            return {};
        case 31:
            return {held, answer};
        case 40:
            return {answer, answer};
        case 50:
            return {"x", "y", answer};
        default:
            return {answer};
        }
    };
}

int workerWithThread(const Scratch& scratch, const std::string& name) {
    for (const int pid : scratch.processes("latlab-worker")) {
        if (contains(execute({"sh", "-c", "cat /proc/$0/task/*/comm", std::to_string(pid)}).output,
                     name)) {
            return pid;
        }
    }
    throw std::runtime_error("no worker has the thread " + name);
}

} // namespace

TEST_CASE("a delay in the responder appears at its size") {
    const Scratch scratch;
    const NullModem cable;
    const Words link = GENERATE(true, false) ? over(cable) : Words{};
    const Outcome outcome =
        external(link + Words{"delay=30ms", "loops=40"}, {"--deadline", "10ms"});
    const Json run = outcome.json();
    CHECK(outcome.status == 1);
    CHECK(run["total"]["samples"] == 40);
    CHECK(run["total"]["min_ns"] >= 30'000'000);
    CHECK(run["total"]["min_ns"] < 32'000'000);
    CHECK(run["metrics"]["page_faults"] == 0);
    CHECK(run["peer"]["name"] == "local");
    CHECK_THAT(warningIn(run, "delay-planted"), has("30 ms"));
    CHECK_THAT(warningIn(run, "one-machine"), has("not an external measurement"));
    CHECK(latlabSays({"show", "1", "--json"}).json() == run);
    CHECK(scratch.runEnds());
    termios after{};
    tcgetattr(cable.target.slave.get(), &after);
    CHECK((after.c_lflag & ICANON) != 0);
}

TEST_CASE("spoilt answers are counted and not timed and a missing one is a miss") {
    const Scratch scratch;
    const NullModem cable(fourMishaps());
    const UdpRelay relay(fourMishaps());
    const Outcome outcome = external((GENERATE(true, false) ? over(cable) : over(relay)) +
                                         Words{"loops=100", "timeout=1500ms"},
                                     {"--deadline", "1h"});
    const Json run = outcome.json();
    CHECK(outcome.status == 1);
    CHECK(run["verdict"] == "missed");
    for (const auto& [name, count] : {std::pair("lost", 1),
                                      {"late", 1},
                                      {"duplicated", 1},
                                      {"foreign", 2},
                                      {"page_faults", 0}}) {
        CHECK(run["metrics"][name] == count);
    }
    CHECK(run["metrics"]["misses_in_a_row"] >= 1);
    CHECK(run["total"]["samples"] == 98);
    CHECK(run["total"]["max_ns"] < 1'500'000'000);
    CHECK(run["total"]["max_is_lower_bound"] == true);
    CHECK_THAT(latlabSays({"runs"}).output, has("missed"));
    CHECK_THAT(latlabSays({"show", "1"}).output, has("2 answers never came in time"));
    for (const std::string format : {"latlab", "json"}) { // the verdict travels with the run
        const std::string file = scratch.path("run." + format);
        REQUIRE(latlabSays({"export", "1", "-o", file}).status == 0);
        const Json copy = latlabSays({"import", file, "--json", "--db", file + ".db"}).json().at(0);
        CHECK(copy["verdict"] == "missed");
        CHECK((format == "json" || copy["peer"] == run["peer"]));
    }
    const Outcome again = latlabSays(
        {"run", "--again", "1", "--target", "local", "--db", scratch.path("run.latlab.db")});
    CHECK_THAT(again.errors, has("trust its peer"));
}

TEST_CASE("a responder listens on one address during the run and answers only its peer") {
    const Scratch scratch;
    std::mutex mutex;
    std::vector<std::string> overheard;
    const UdpRelay relay([](const std::string& answer) { return std::vector{answer}; },
                         [&](const std::string& bytes) {
                             const std::scoped_lock lock(mutex);
                             overheard.push_back(bytes);
                         });
    Lab lab;
    lab.startTest(
        "external",
        {{"listen", "127.0.0.2"}, {"port", std::to_string(relay.port())}, {"timeout", "10s"}});
    lab.awaitSamples(10);
    CHECK_THROWS(UdpPort("127.0.0.2", relay.port()));
    CHECK_NOTHROW(UdpPort("127.0.0.3", relay.port()));
    const UdpPort stranger;
    {
        const std::scoped_lock lock(mutex);
        for (const std::string& bytes :
             {overheard.front(), overheard.back(), std::string("hello")}) {
            stranger.send(bytes, "127.0.0.2", relay.port()); // the peer's own greeting and stimulus
        }
    }
    REQUIRE(waitUntil([&] { return lab.controller->run()->metrics.at("foreign") == 3; }));
    lab.awaitSamples(10);
    const Run run = lab.stop();
    CHECK(run.state == RunState::Stopped);
    CHECK_FALSE(run.hasUnanswered());
    CHECK(stranger.take().empty());
    CHECK_NOTHROW(UdpPort("127.0.0.2", relay.port()));
}

TEST_CASE("a responder that hangs until the end is a miss and a dead end fails the run") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("external", {{"timeout", "10s"}});
    lab.awaitSamples(10);
    SECTION("hangs") {
        holdWorker(workerWithThread(scratch, "latlab-respond"), 200ms);
        lab.awaitSamples(10);
        kill(workerWithThread(scratch, "latlab-respond"), SIGSTOP);
        idleFor(200ms);
        const Run run = lab.stop();
        CHECK(run.total().moments.maxNs >= 150'000'000);
        CHECK(run.metrics.at("lost") == 1);
    }
    SECTION("dies") {
        const std::string thread = GENERATE("latlab-respond", "latlab-box");
        kill(workerWithThread(scratch, thread), SIGKILL);
        const Run run = lab.finish();
        CHECK(run.state == RunState::Failed);
        CHECK(run.failure.value().message.starts_with("On the peer") == (thread == "latlab-box"));
    }
    CHECK(scratch.runEnds());
}

TEST_CASE("a serial port that goes away is named and its losses are on the timeline") {
    const Scratch scratch;
    auto cable = std::make_unique<NullModem>();
    Lab lab;
    lab.startTest(
        "external",
        {{"link", "serial"}, {"device", cable->target.path}, {"peer_device", cable->peer.path}});
    lab.awaitSamples(10);
    cable.reset();
    CHECK_THAT(lab.awaitEvent(Event::Kind::Unanswered).subject, has("missing"));
    const Run run = lab.stop();
    CHECK(run.state == RunState::Stopped);
    CHECK(std::ranges::count(run.warnings, "device-gone", &Warning::id) == 2);
}

TEST_CASE("loads and marks go to the target while its peer over SSH times it") {
    const Scratch scratch;
    SshServer server(scratch, "PasswordAuthentication yes");
    Lab lab({}, {SshServer::password});
    lab.startTest("external", {{"peer", server.address()}}, {parseLoad("cpu:percent=5")});
    lab.awaitSamples(10);
    CHECK(lab.questions.size() == 2); // the peer's host key and password
    lab.controller->mark("here");
    lab.awaitEvent(Event::Kind::Mark);
    lab.awaitReading("load:cpu");
    server.stop();
    const Run run = lab.finish();
    CHECK(run.state == RunState::Interrupted);
    CHECK_THAT(run.failure.value().message, has("On the peer, tester@"));
    CHECK(run.peer.value().name == server.address());
    CHECK(loadSpans(run).size() == 1);
    CHECK_FALSE(run.checks.findings.empty());
    CHECK(scratch.runEnds());
}

TEST_CASE("an external test that cannot start says why and leaves nothing running") {
    const Scratch scratch;
    const NullModem cut([](const std::string& /*answer*/) { return std::vector<std::string>(); });
    const UdpPort taken;
    const std::string port = "port=" + std::to_string(taken.port());
    const auto refused = [&](const Words& settings, int status, const std::string& words,
                             const Words& more = {}) {
        const Outcome outcome = external(settings, more);
        CHECK(outcome.status == status);
        CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(words));
    };
    refused(over(cut), 3, "responder does not answer");
    refused({"listen=127.0.0.2", port}, 3, "Nothing answers from 127.0.0.1");
    refused({port}, 3, "cannot listen on 127.0.0.1");
    refused({"address=0.0.0.0"}, 2, "stands for all addresses");
    refused({"listen=eth0"}, 2, "is not an IP address");
    refused({"link=serial", "device=/dev/null", "peer_device=/dev/null"}, 3,
            "is not a serial port");
    refused({"link=gpio", "device=/dev/none", "peer_device=/a", "lines=0,1", "peer_lines=0,1"}, 3,
            "cannot be found");
    refused({}, 3, "On the peer, 127.0.0.1", {"--peer", "127.0.0.1:" + std::to_string(freePort())});
    refused({}, 2, "cannot be detached", {"--detach"});
    CHECK(latlabSays({"runs", "--json"}).json().empty());
    CHECK(scratch.runEnds());
}

TEST_CASE("a pair can be stopped at any moment of its start") {
    const Scratch scratch;
    Lab lab;
    for (int ms = 0; ms < 200; ms += 10) {
        lab.startTest(ms % 20 == 0 ? "external" : "stream", {});
        REQUIRE(
            waitUntil([&] { return lab.controller->phase() >= RunController::Phase::Starting; }));
        idleFor(std::chrono::milliseconds(ms));
        lab.controller->stop();
        REQUIRE(waitUntil([&] { return lab.controller->phase() == RunController::Phase::Ended; }));
        CHECK_FALSE(lab.controller->failure());
    }
    CHECK(scratch.runEnds());
}
