// Explaining and recording on this computer, in a tracefs instance of the agent's own.
#include "agent/system/files.h"
#include "agent/trace/tracing.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/planting.h"
#include "tests/support/scratch.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome runHere(const Words& arguments) {
    return latlabSays(Words{"run", "--json"} + arguments);
}

std::size_t instancesOf(int supervisor) {
    return agent::pathsMatching("/sys/kernel/tracing/instances/latlab-" +
                                std::to_string(supervisor) + "-*")
        .size();
}

} // namespace

TEST_CASE("tasks of higher and of equal priority are named on this computer") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Score score = plantAndScore(runHere, {{"higher", 45'000}, {"equal", 45'000}}, 3);
    INFO(score.misses);
    CHECK(score.right >= 4); // a virtual machine's host can outdo a plant
}

TEST_CASE("a run goes on past its spikes, always has its maximum among them, and is marked") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const std::string test = GENERATE("timer", "jitter", "noise", "thread-switch", "pendulum");
    const Json run = runHere({"--test", test, "--duration", "1s", "--explain-above", "auto",
                              "--load", "stall:length=2ms,period=9ms,delay=0"})
                         .json();
    CAPTURE(test);
    CHECK(run["state"] == "finished");
    CHECK_FALSE(warningIn(run, "traced").empty());
    CHECK(run["spikes"].size() <= maxSpikes);
    CHECK(run["spikes"][0]["latency_ns"] == run["total"]["max_ns"]);
    CHECK(run["spikes"][0]["task"].get<std::string>().starts_with("latlab-"));
    CHECK(latlabSays({"show", run["id"].dump(), "--json"}).json()["spikes"] == run["spikes"]);
}

TEST_CASE("a culprit's name may hold spaces, brackets and markup") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const std::string name = "<b>a] [0 ==> x";
    std::filesystem::copy_file(built("stall"), scratch.path(name));
    Lab lab;
    lab.start({{"cpus", "0"}, {"explain_above", "15ms"}},
              {parseLoad("command:run='" + scratch.path(name) + "'")});
    lab.awaitEvent(Event::Kind::LoadDied);
    const std::string id = std::to_string(lab.stop().id);
    CHECK_THAT(latlabSays({"show", id}).output, has("Task " + name));
    CHECK_THAT(latlabSays({"export", id, "--format", "html", "-o", "-"}).output,
               has("&lt;b&gt;a] [0") && !has(name));
}

TEST_CASE("the instances go with a supervisor that is killed") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    Lab lab;
    lab.start({{"explain", "on"}}, {parseLoad("cpu:percent=5")});
    lab.awaitSamples(10);
    const int supervisor = scratch.processes("latlab-run").at(0);
    CHECK(instancesOf(supervisor) >= 1);
    CHECK(statField(scratch.processes("latlab-load").at(0), 19) >=
          0); // it has not inherited a niceness
    kill(supervisor, SIGKILL);
    CHECK(lab.finish().state == RunState::Interrupted);
    CHECK(waitUntil([&] { return instancesOf(supervisor) == 0; }));
}

TEST_CASE("a recording that could not be read in time counts what it lost") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    Lab lab;
    lab.startTest("wakeup", {{"tasks", "latlab-load"}, {"ordinary", "on"}},
                  {parseLoad("interrupts:workers=1")});
    lab.awaitSamples(100);
    const int reader = scratch.processes("latlab-worker").at(0);
    const std::string stats = "/sys/kernel/tracing/instances/latlab-" +
                              std::to_string(scratch.processes("latlab-run").at(0)) +
                              "/per_cpu/cpu*/stats";
    kill(reader, SIGSTOP);
    CHECK(waitUntil([&] {
        return std::ranges::any_of(agent::pathsMatching(stats), [](const std::string& file) {
            return agent::readText(file).value_or("").find("\noverrun: 0") == std::string::npos;
        });
    }));
    kill(reader, SIGCONT);
    lab.awaitSamples(100);
    const Run run = lab.stop();
    CHECK(run.metrics.at("lost_events") > 0);
    CHECK(run.maxIsLowerBound());
    CHECK_THAT(latlabSays({"show", std::to_string(run.id)}).output,
               has("kernel lost") && has("samples-lost"));
}

TEST_CASE("without rights to trace, a spike has hints and no cause") {
    const Scratch scratch;
    for (const char* program : {"latlab", "latlab-agent"}) { // the build may be closed to that user
        std::filesystem::copy_file(built(program), scratch.path(program));
    }
    const Words run =
        asOrdinaryUser() + Words{scratch.path("latlab"), "run", "--json", "--duration", "500ms"};
    const Json hinted = execute(run + Words{"--explain-above", "auto"}).json();
    CHECK(hinted["in_force"]["explained_by"] == "counters");
    CHECK_THAT(warningIn(hinted, "hints-only"), has("no cause"));
    CHECK(hinted["spikes"][0]["cause"]["kind"] == "unknown");
    CHECK_THAT(hinted["spikes"][0]["hints"].dump(),
               has("faults") && has("switches") && has("steal_ns"));
    const Json many = execute(run + Words{"--explain-above", "1us"}).json();
    REQUIRE_FALSE(many.at("spikes").empty());
    CHECK(std::ranges::none_of(many["spikes"],
                               [](const Json& spike) { return spike["hints"].empty(); }));
    CHECK(execute(run + Words{"--test", "wakeup"}).status == 3);
}

TEST_CASE("a traced sleep shows how this kernel reports task states") {
    const Scratch scratch;
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    agent::Tracing tracing;
    const agent::TraceInstance instance = tracing.addInstance("");
    instance.prepareBuffers({0}, 64);
    CHECK_THAT(agent::traceOfSleep(instance), has("prev_state=S"));
    CHECK(agent::readText(instance.path() + "/tracing_on") == "0");
    CHECK(agent::readText(instance.path() + "/events/sched/sched_switch/filter") == "none");
    CHECK_THAT(agent::readText(instance.path() + "/trace").value(), !has("prev_state"));
}
