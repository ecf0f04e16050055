// The real agent's journal, on a made-up system.
#include "core/session/agent_call.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <csignal>
#include <filesystem>
#include <random>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr const char* statInterval = "/proc/sys/vm/stat_interval";

Reply replyTo(Lab& lab, Request::Body request) {
    std::optional<Reply> reply;
    callAgent(
        lab.connection, &lab.connection, std::move(request), [&](const Reply& got) { reply = got; },
        [&](const Failure& failure) {
            reply = Reply{0, failure};
        });
    REQUIRE(waitUntil([&] { return reply.has_value(); }));
    return *reply;
}

Apply writing(const std::string& path, const std::string& value, const std::string& check = "a",
              bool keep = false) {
    return {{{.subject = path, .value = value, .check = check}}, keep};
}

} // namespace

TEST_CASE("a trial ends with its connection and a kept change does not") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    Lab lab;
    replyTo(lab, writing(statInterval, "10", "a", true));
    replyTo(lab, writing(statInterval, "20"));
    replyTo(lab, writing("/sys/kernel/mm/ksm/run", "0", "b"));
    replyTo(lab, Keep{{"b"}});
    CHECK(latlabSays({"tune", "undo", "swap"}).status == 0); // another connection leaves it alone
    CHECK(system.read(statInterval) == "20");
    if (GENERATE(false, true)) {
        lab.connection.close();
    } else {
        kill(scratch.processes("latlab-agent").at(0), SIGKILL);
    }
    CHECK(waitUntil([&] { return system.read(statInterval) == "10"; }));
    CHECK(waitUntil([&] { return scratch.processes("latlab-guard").empty(); }));
    CHECK(system.read("/sys/kernel/mm/ksm/run") == "0");
}

TEST_CASE("connecting undoes the trials of an agent that died with its guard") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    Lab lab;
    replyTo(lab, writing(statInterval, "10"));
    kill(scratch.processes("latlab-guard").at(0), SIGKILL);
    kill(scratch.processes("latlab-agent").at(0), SIGKILL);
    REQUIRE(waitUntil([&] { return lab.connection.failure().has_value(); }));
    CHECK(system.read(statInterval) == "10");
    REQUIRE(lab.connect() == "ready");
    CHECK(system.read(statInterval) == "1");
}

TEST_CASE("changes undone in any order leave the newest that stays and at last the first value") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const std::vector<std::string> paths{statInterval, "/proc/sys/kernel/sched_rt_runtime_us"};
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    Lab lab;
    std::vector<Change> stack;
    for (int step = 0; step < 40; ++step) {
        const std::string check(1, static_cast<char>('a' + random() % 3));
        if (random() % 3 == 0) {
            replyTo(lab, Undo{{check}});
            std::erase_if(stack, [&](const Change& change) { return change.check == check; });
        } else {
            const Apply apply =
                writing(paths[random() % 2], std::to_string(step + 2), check, random() % 2 == 0);
            replyTo(lab, apply);
            stack.push_back(apply.changes[0]);
        }
        Facts expected = before;
        for (const Change& change : stack) {
            expected[change.subject] = change.value;
        }
        REQUIRE(system.state() == expected);
    }
    replyTo(lab, Undo{});
    CHECK(system.state() == before);
}

TEST_CASE("the agent writes only to the files that are for tuning") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    Lab lab;
    const Apply apply{
        {{.subject = "/proc/cmdline", .value = "x"},
         {.subject = "/sys/devices/system/cpu/cpu0/../cpu1/cpufreq/scaling_governor", .value = "x"},
         {Change::Kind::Irq, "../irq/30", "0"},
         {Change::Kind::Schedule, "1", "fifo 1"},
         {Change::Kind::Shield, "", "1"},
         {Change::Kind::FreeCpus, "", "1"}}};
    const auto outcomes = replyTo(lab, apply).outcomes.value();
    CHECK(std::ranges::count(outcomes, ChangeRecord::State::Refused, &ChangeRecord::state) == 6);
    CHECK(system.state() == before);
}

TEST_CASE("a change is read back and one that did not take is reported") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    std::filesystem::remove(scratch.path("system") + statInterval);
    std::filesystem::create_symlink("/dev/null", scratch.path("system") + statInterval);
    const Outcome outcome = [&] {
        Lab lab;
        CHECK_THAT(replyTo(lab, writing(statInterval, "10")).outcomes->at(0).note,
                   has("the file reads"));
        return latlabSays({"tune", "apply", "--yes", "--json", "affinity", "ksm"});
    }();
    CHECK(outcome.status == 3);
    CHECK_THAT(findingIn(outcome.json(), "affinity")["found"].get<std::string>(), has("Refused"));
    CHECK(system.read("/sys/kernel/mm/ksm/run") == "0"); // the rest went on
}

TEST_CASE("nothing is changed without a sound journal or during a run") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    Lab lab;
    lab.start({{"threads", "1"}});
    lab.awaitSamples(1);
    CHECK(replyTo(lab, writing(statInterval, "10")).failure.value().id == "busy");
    lab.controller->stop();
    lab.finish();
    scratch.write("state/journal", "{\"boot_id\":\"first\",\"version\":2}");
    CHECK(replyTo(lab, writing(statInterval, "10")).failure.value().id == "journal-unusable");
    CHECK(system.read(statInterval) == "1");
    CHECK_THAT(readFile(scratch.path("state/journal")), has("\"version\":2"));
}

TEST_CASE("the journal of an earlier boot is not replayed") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    REQUIRE(latlabSays({"tune", "apply", "--yes", "housekeeping"}).status == 0);
    system.write("/proc/sys/kernel/random/boot_id", "second");
    system.write(statInterval, "5");
    CHECK(latlabSays({"tune", "undo", "--json"}).json()["changes"].empty());
    CHECK(system.read(statInterval) == "5");
}

TEST_CASE("a made-up system has a journal of its own") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const auto latlab = [](const Words& words) {
        return execute(Words{"env", "-u", "LATLAB_STATE_DIR", built("latlab")} + words).status;
    };
    REQUIRE(latlab({"tune", "apply", "--yes", "ksm"}) == 0);
    CHECK_THAT(system.read("/latlab-state-" + std::to_string(geteuid()) + "/journal"), has("ksm"));
    REQUIRE(latlab({"tune", "undo"}) == 0);
    CHECK(system.read("/sys/kernel/mm/ksm/run") == "1");
}

TEST_CASE("a journal of release 0.1 is undone, or replaced by a tuning for other CPUs") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const std::string journal = readFile(LATLAB_SOURCE_DIR "/tests/data/release-0.1/journal");
    const Json entries = Json::parse(journal)["entries"];
    for (const Json& entry : entries) {
        const std::string subject = entry["subject"];
        if (entry["state"] == "in-force") {
            system.write(entry["kind"] == "irq" ? "/proc/irq/" + subject + "/smp_affinity_list"
                                                : subject,
                         entry["value"]);
        }
    }
    scratch.write("state/journal", journal);
    REQUIRE(system.read("/proc/sys/kernel/sched_rt_runtime_us") == "-1");
    if (GENERATE(false, true)) {
        CHECK(latlabSays({"tune", "apply", "--yes", "--cpus", "0", "workqueues"}).status == 0);
        CHECK(system.read("/sys/devices/virtual/workqueue/cpumask") == "2");
        CHECK(system.read("/proc/irq/30/smp_affinity_list") == "0-1");
    }
    CHECK(latlabSays({"tune", "undo"}).status == 0);
    CHECK(system.state() == before);
}

TEST_CASE("any series of tunings ends as the last one alone would") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, stockSnapshot(4));
    const auto tune = [&](const std::string& cpus) {
        REQUIRE(latlabSays({"tune", "apply", "--yes", "--cpus", cpus, "irq-affinity", "workqueues",
                            "governor", "idle-states", "ksm"})
                    .status == 0);
        return system.state();
    };
    const std::vector<std::string> lists{"0", "1", "3", "2-3", "1-3", "0,2"};
    std::mt19937 random(GENERATE(1U, 2U));
    tune(lists[random() % lists.size()]);
    tune(lists[random() % lists.size()]);
    const std::string& last = lists[random() % lists.size()];
    const Facts after = tune(last);
    REQUIRE(latlabSays({"tune", "undo"}).status == 0);
    CHECK(after == tune(last));
}

TEST_CASE("undoing a governor brings back what the kernel rewrote with it") {
    const Scratch scratch;
    Snapshot snapshot = stockSnapshot(2);
    const Facts own{{cpuFile(1, "cpufreq/energy_performance_preference"), "balance_power"},
                    {"/sys/devices/system/cpu/cpufreq/ondemand/up_threshold", "40"}};
    snapshot.files.insert(own.begin(), own.end());
    const MadeUpSystem system(scratch, snapshot);
    const Facts before = system.state();
    REQUIRE(latlabSays({"tune", "apply", "--yes", "governor"}).status == 0);
    for (const auto& [path, value] : own) {
        system.write(path, "the driver's own");
    }
    REQUIRE(latlabSays({"tune", "undo"}).status == 0);
    CHECK(system.state() == before);
}

TEST_CASE("an interrupt whose controller takes no affinity is unmovable, not refused") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string error = GENERATE("EINVAL", "ENOSYS", "EIO");
    const auto agent = scratch.script(
        "agent", "exec strace -f -o /dev/null -e trace=write -e inject=write:error=" + error +
                     " -P " + scratch.path("system/proc/irq/30/smp_affinity_list") + ' ' +
                     built("latlab-agent"));
    const Outcome outcome =
        latlabSays({"tune", "apply", "--yes", "--json", "--agent", agent, "irq-affinity"});
    CHECK(outcome.status == 0);
    CHECK(outcome.json()["changes"][1]["subject"] == "30");
    CHECK(outcome.json()["changes"][1]["state"] == "unmovable");
}
