// The pendulum test with the real agent on this computer.
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/scheduling.h"
#include "core/pendulum/demonstration.h"
#include "core/pendulum/playback.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>
#include <sched.h>

using namespace latlab;
using namespace latlab::test;

namespace {

struct Controller {
    int pid = 0;
    int tid = 0;
};

/// In the order of the series, in which they are started.
std::vector<Controller> controllersIn(const Scratch& scratch) {
    std::vector<Controller> found;
    for (const int pid : scratch.processes("latlab-worker")) {
        for (const auto& task :
             std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/task")) {
            if (readFile(task.path() / "comm") == "latlab-pendulum\n") {
                found.push_back({pid, std::stoi(task.path().filename())});
            }
        }
    }
    std::ranges::sort(found, {}, [](const Controller& one) {
        return std::pair(statField(one.pid, 22), one.pid);
    });
    return found;
}

bool hasLockedMemory(int pid) {
    return !contains(readFile("/proc/" + std::to_string(pid) + "/status"), "VmLck:\t       0 kB");
}

} // namespace

TEST_CASE("a pendulum run is stored with its falls and its limit") {
    const Scratch scratch;
    const Outcome outcome =
        latlabSays({"run", "--json", "--test", "pendulum", "--set", "pole=2000", "--interval",
                    "2ms", "--loops", "200", "--policy", "other"});
    REQUIRE(outcome.status == 0);
    const Json run = outcome.json();
    REQUIRE(run["series"].size() == 1);
    CHECK(run["series"][0]["in_force"]["policy"] == "other");
    CHECK(run["total"]["samples"] == 200);
    CHECK(run["metrics"]["page_faults"] == 0);
    CHECK(run["metrics"]["stall_limit_ns"] == 190'000'000);
    CHECK((run["metrics"]["falls"] == 0 || run["total"]["missed_periods"] > 90));
    CHECK(latlabSays({"show", "1", "--json"}).json() == run);
    CHECK_THAT(latlabSays({"show", "1"}).output, has("190 ms"));
    CHECK(scratch.runEnds());
}

TEST_CASE("a controller that is stopped drops its pole even if it never wakes again") {
    const Scratch scratch;
    const bool wakes = GENERATE(true, false);
    Lab lab;
    lab.startTest("pendulum", {{"pole", "200"}});
    std::optional<PendulumPlayback> show;
    QObject::connect(lab.controller.get(), &RunController::updated, [&](const Update& update) {
        (show ? *show : show.emplace(lab.controller->run())).take(update, 0);
    });
    lab.awaitSamples(50);
    const int worker = controllersIn(scratch).at(0).pid;
    kill(worker, SIGSTOP);
    const std::int64_t stoppedNs = lab.controller->run()->elapsedNs;
    REQUIRE(waitUntil(
        [&] { return show->sequence().poseAt(0, show->knownNs()).stalledNs > 1'000'000'000; }));
    CHECK(show->sequence().poseAt(0, show->knownNs()).state.isDown());
    if (wakes) {
        kill(worker, SIGCONT);
        lab.awaitEvent(Event::Kind::Fall);
    }
    const Run run = lab.stop();
    CHECK(run.metrics.at("falls") >= 1);
    const auto fall = std::ranges::find(run.events, Event::Kind::Fall, &Event::kind);
    REQUIRE(fall != run.events.end());
    if (fall->atNs > stoppedNs) { // and not by this machine's own noise
        CHECK(fall->settings.nsOf(key::stall) > show->limitNs());
    }
    REQUIRE(show->falls().back().clip);
    CHECK(show->fallsBy(0, show->knownNs()) == run.metrics.at("falls"));
}

TEST_CASE("each switch acts on its own pendulum at once") {
    SKIP_UNLESS(agent::tryScheduling({SCHED_FIFO, 99}) == 0, "needs real-time rights");
    const Scratch scratch;
    Lab lab;
    lab.startTest("pendulum", {{"twin", "on"}, {"pole", "100"}});
    lab.awaitSamples(20);
    const auto both = controllersIn(scratch);
    REQUIRE(both.size() == 2);
    const auto isTuned = [&](std::size_t series, bool tuned) {
        const auto [pid, tid] = both[series];
        return sched_getscheduler(tid) == (tuned ? SCHED_FIFO : SCHED_OTHER) &&
               hasLockedMemory(pid) == tuned &&
               agent::affinity(tid).size() == (tuned ? 1 : agent::usableCpus().size());
    };
    const auto tune = [&](std::size_t series, bool tuned) {
        lab.controller->steer(Adjust{
            series,
            {{{"policy", tuned ? "fifo" : "other"}, {"mlockall", tuned}, {"pinned", tuned}}}});
        return waitUntil([&] { return isTuned(series, tuned); });
    };
    CHECK((isTuned(0, true) && isTuned(1, false)));
    CHECK((tune(1, true) && isTuned(0, true)));
    CHECK((tune(0, false) && isTuned(1, true)));
    lab.controller->switchLoad(topplingStall(40'000'000), true);
    lab.awaitEvent(Event::Kind::LoadDone);
    const Run run = lab.stop();
    CHECK(std::ranges::count(run.events, Event::Kind::Setting, &Event::kind) == 6);
    CHECK(std::ranges::count(run.warnings, "settings-changed", &Warning::id) == 1);
    CHECK(run.series[1].tally.moments.maxNs > 90'000'000); // no tuning helps against priority 99
    CHECK(run.metrics.at("falls") == run.metrics.at("falls_a") + run.metrics.at("falls_b"));
    CHECK(scratch.runEnds());
}

TEST_CASE("a change of mlockall that timed out does not happen later") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("pendulum", {{"mlockall", "off"}});
    lab.awaitSamples(5);
    bool refused = false;
    QObject::connect(lab.controller.get(), &RunController::loadRefused, [&] { refused = true; });
    const int worker = controllersIn(scratch).at(0).pid;
    kill(worker, SIGSTOP);
    REQUIRE(waitUntil([&] {
        return contains(readFile("/proc/" + std::to_string(worker) + "/status"), "(stopped)");
    }));
    lab.controller->steer(Adjust{0, {{{"mlockall", true}}}});
    REQUIRE(waitUntil([&] { return refused; }));
    kill(worker, SIGCONT);
    lab.awaitSamples(100);
    CHECK_FALSE(hasLockedMemory(worker));
}

TEST_CASE("what cannot be steered is refused and the run goes on") {
    const Scratch scratch;
    const auto [test, request, error] = GENERATE(table<const char*, Request::Body, const char*>(
        {{"timer", Nudge{}, "cannot be changed while it runs"},
         {"pendulum", Nudge{1}, "no such pendulum"},
         {"pendulum", Adjust{0, {{{"pole", 50}}}}, "cannot change during a run"},
         {"pendulum", Adjust{0, {{{"pinned", "perhaps"}}}}, "on or off"},
         {"pendulum", Adjust{0, {{{"policy", "deadline"}}}}, "only at the start"}}));
    Lab lab;
    lab.startTest(test, {});
    lab.awaitSamples(5);
    std::string refusal;
    QObject::connect(
        lab.controller.get(), &RunController::loadRefused,
        [&](const std::string&, const Failure& failure) { refusal = failure.message; });
    lab.controller->steer(request);
    REQUIRE(waitUntil([&] { return !refusal.empty(); }));
    CHECK_THAT(refusal, has(error));
    lab.awaitSamples(5);
    CHECK(lab.stop().state == RunState::Stopped);
}

TEST_CASE("in each scene the twin differs in one setting, and the disturbance topples it") {
    SKIP_UNLESS(agent::tryScheduling({SCHED_FIFO, 99}) == 0 && agent::usableCpus().size() > 1 &&
                    geteuid() == 0,
                "needs root and two CPUs");
    const auto [scene, setting] =
        GENERATE(table<std::string, std::string>({{"priority", "policy"},
                                                  {"memory", "mlockall"},
                                                  {"affinity", "pinned"},
                                                  {"inversion", "inherit"}}));
    CAPTURE(scene);
    const Scratch scratch;
    Lab lab;
    lab.startTest("pendulum", {{"scene", scene}, {"twin", "on"}});
    REQUIRE(waitUntil([&] {
        const auto run = lab.controller->run();
        return run && run->metrics.contains("falls_b") && run->metrics.at("falls_b") > 0;
    }));
    const Run run = lab.stop();
    const auto& [a, b] =
        std::tie(run.series.at(0).info.effective.values, run.series.at(1).info.effective.values);
    for (const std::string name : {"policy", "mlockall", "pinned", "inherit", "work", "interval"}) {
        CAPTURE(name);
        CHECK((a.contains(name) && a.at(name) != b.at(name)) == (name == setting));
    }
    CHECK(scratch.runEnds());
}

TEST_CASE("a stored fall is exported as an animation and as a strip of frames") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("pendulum", {{"twin", "on"}, {"pole", "200"}});
    lab.awaitSamples(200);
    const int worker = controllersIn(scratch).at(1).pid;
    kill(worker, SIGSTOP);
    lab.awaitSamples(400); // of A
    kill(worker, SIGCONT);
    lab.awaitEvent(Event::Kind::Fall);
    lab.stop();
    const std::string other = scratch.path("other.db");
    REQUIRE(latlabSays({"export", "1", "-o", scratch.path("run.latlab")}).status == 0);
    REQUIRE(latlabSays({"import", "--db", other, scratch.path("run.latlab")}).status == 0);
    const auto exported = [&](const std::string& name, const Words& more) {
        const Outcome outcome =
            latlabSays(Words{"export", "--db", other, "1", "-o", scratch.path(name)} + more);
        return outcome.status == 0 ? readFile(scratch.path(name)) : outcome.errors;
    };
    const std::string gif = exported("fall.gif", {});
    CHECK((gif.starts_with("GIF89a") && gif.ends_with(';')));
    CHECK(QByteArray::fromStdString(gif).count(QByteArray("\x21\xf9\x04\x04\x05\0", 6)) == 80);
    CHECK_THAT(exported("fall.svg", {"--fall", "1"}),
               has("A · ") && has("B · Not tuned") && has("Fell ") && !has("Not recorded"));
    CHECK_THAT(exported("fall.png", {"--fall", "999"}), has("no fall \"999\""));
    CHECK_THAT(exported("fall.csv", {"--fall", "1"}), has(".gif for an animation"));
    REQUIRE(latlabSays({"run", "--loops", "10"}).status == 0);
    CHECK_THAT(latlabSays({"export", "2", "-o", scratch.path("none.gif")}).errors,
               has("no fall to replay"));
}
