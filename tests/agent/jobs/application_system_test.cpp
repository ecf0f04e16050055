// The application test on this computer, with the real agent. It is too noisy here to meet a
// deadline.
#include "tests/support/catch.h"
#include "tests/support/planting.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome follow(const std::string& setting, const Words& more = {"--duration", "2s"}) {
    return latlabSays(Words{"run", "--json", "--test", "application", "--set", setting} + more);
}

} // namespace

TEST_CASE("a program that is not found, cannot start or ends early gets a message and no verdict") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    CHECK(follow("duration=1s", {}).status == 2);
    CHECK(follow("tasks=a", {"--set", "launch=b"}).status == 2);

    const Outcome absent = follow("tasks=no-such-program");
    CHECK(absent.status == 3);
    CHECK_THAT(absent.errors, has("\"no-such-program\""));

    const Outcome unstarted = follow("launch=/no/such/program");
    CHECK(unstarted.status == 4);
    CHECK(unstarted.json()["error"]["id"] == "program-not-started");
    CHECK(unstarted.json()["verdict"].is_null());

    const Outcome early =
        follow("launch=timeout 1 " + built("faulty") + " overrun clean; echo no sensor; exit 3",
               {"--duration", "1h", "--deadline", "1h"});
    CHECK(early.status == 5);
    CHECK(early.json()["total"]["samples"] > 10);
    CHECK_THAT(warningIn(early.json(), "program-ended"), has("status 3") && has("no sensor"));

    const Outcome idle = follow("launch=sleep 100", {"--duration", "1s"});
    CHECK(idle.status == 5);
    CHECK(idle.json()["verdict_reasons"][0]["id"] == "no-jobs");
}

TEST_CASE("a launched program ends with its run, which is reported and gated like any other") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Outcome outcome = follow("launch=" + built("faulty") + " inversion # <script>");
    CHECK(outcome.status == 1);
    CHECK(scratch.processes("faulty").empty());
    CHECK_THAT(outcome.json()["findings"].dump(), has("priority-inversion"));
    CHECK(latlabSays({"show", "1", "--json"}).json()["findings"] == outcome.json()["findings"]);
    CHECK_THAT(latlabSays({"runs"}).output, has("missed"));
    const auto exported = [](const std::string& format) {
        return latlabSays({"export", "1", "--format", format, "-o", "-"}).output;
    };
    CHECK_THAT(exported("html"), has("PTHREAD_PRIO_INHERIT") &&
                                     has("estimates from observed times") && !has("<script>"));
    CHECK_THAT(exported("junit"), has("<failure") && has("held by logger"));
    CHECK_THAT(Json::parse(exported("perfetto")).dump(), has("blocked in futex"));
    CHECK_THAT(latlabSays({"export", "1", "--plot", "spike", "--format", "svg", "-o", "-"}).output,
               has("planner") && has("deadline"));

    REQUIRE(follow("launch=" + built("faulty") + " inversion clean",
                   {"--duration", "1s", "--deadline", "1h"})
                .status == 0);
    CHECK_THAT(latlabSays({"compare", "1", "2"}).output, has("response time of control"));

    // A run from a file must not start its command.
    REQUIRE(latlabSays({"export", "1", "-o", scratch.path("run.latlab")}).status == 0);
    const Words other{"--db", scratch.path("other.db")};
    REQUIRE(latlabSays(Words{"import", scratch.path("run.latlab")} + other).status == 1);
    CHECK(latlabSays(Words{"run", "--again", "1", "--target", "local", "--json"} + other)
              .json()["error"]["id"] == "not-repeatable");
}

TEST_CASE("a program is followed in a detached run, and by the agent alone") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Process program({built("faulty"), "lock-wait"});
    const std::string tasks = "tasks=" + std::to_string(program.id());
    REQUIRE(follow(tasks, {"--duration", "2s", "--detach"}).status == 0);
    const Outcome attached = latlabSays({"attach", "1", "--json"});
    CHECK(attached.status == 1);
    CHECK_THAT(attached.json()["findings"].dump(), has("lock-wait"));

    CHECK(execute({built("latlab-agent"), "run", "--test", "application", "--set", tasks,
                   "--duration", "2s", "-o", scratch.path("run.txt")})
              .status == 1);
    REQUIRE(latlabSays({"import", scratch.path("run.txt")}).status == 1);
    CHECK_THAT(latlabSays({"show", "2"}).output, has("Finding lock-wait"));
    CHECK(program.isRunning());
}
