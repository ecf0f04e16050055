// The ladder's moves, and the exported files.
#include "core/experiment/switches.h"
#include "core/model/check_texts.h"
#include "core/text/tuning_export.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a move on the ladder passes the next thread and stays within 1 to 99") {
    const auto ranking = judged(stockSnapshot()).ranking; // 99, 50 and 1
    CHECK(priorityPast(ranking, 1, true) == 51);
    CHECK(priorityPast(ranking, 99, false) == 49);
    CHECK_FALSE(priorityPast(ranking, 50, true));
    CHECK_FALSE(priorityPast(ranking, 50, false));
    auto shared = ranking;
    shared.push_back(ranking[1]);
    CHECK(priorityPast(shared, 50, true) == 51);
    CHECK(priorityPast(shared, 50, false) == 49);
}

TEST_CASE("wrong settings for a thread are refused by name") {
    const auto [key, value, cause] =
        GENERATE(table<const char*, const char*, const char*>({{"priority", "100", "99"},
                                                               {"policy", "deadline", "deadline"},
                                                               {"policy", "rr", "needs a priority"},
                                                               {"cpus", "", "at least one"},
                                                               {"cpus", "9", "no online CPU 9"},
                                                               {"nice", "5", "nice"}}));
    const TypedSettings typed{{key, value}};
    const Failure failure = failureOf([&] {
        threadChanges(stockSnapshot().threads[0], typed, {0, 1});
    });
    CHECK_THAT(failure.message + failure.fix, has(cause));
}

TEST_CASE("names from the target reach an exported script only as words") {
    const Scratch scratch;
    const std::string name = "a'$(touch x)`;\"";
    const Report report = judged(stockSnapshot());
    const auto files = exportTuning(report, {scheduleChange({.tid = 5, .name = name}, "rr", 7)}, {},
                                    TuningFormat::Script);
    // Only the calls are run, with the functions replaced, so that nothing is tuned here.
    const std::string calls = files[0].text.substr(files[0].text.find("# The tuning of"));
    const auto script = scratch.script(
        "calls", "each_thread() { printf '%s|' \"$@\"; }; finish() { :; }\n" + calls);
    CHECK(execute({script}).output == name + "|chrt|-r|-p|7|");
    CHECK(execute({"sh", "-n", scratch.write("all", asOneFile(files))}).status == 0);
}

TEST_CASE("an exported script changes no more than the lab did") {
    Snapshot snapshot = stockSnapshot();
    snapshot.threads.push_back({2, 1, "init"});
    const Report report = judged(snapshot);
    const auto scriptOf = [&](const std::vector<Change>& changes) {
        return exportTuning(report, changes, {}, TuningFormat::Script).at(0).text;
    };
    CHECK_THAT(
        scriptOf({{.kind = Change::Kind::Irq, .subject = "24", .value = "3", .needed = true}}),
        has("\nkeep_irq 24 3\n"));
    CHECK_THAT(scriptOf({scheduleChange(snapshot.threads[0], "fifo", 9)}),
               has("Several threads") && !has("\neach_thread init"));
    const auto raised = [&](int priority) {
        return scheduleChange(snapshot.threads[2], "fifo", priority);
    };
    CHECK_THAT(scriptOf({raised(70), raised(60), raised(70)}), has("eth0 -f 70") && !has("-f 60"));
    snapshot.journal = {{{Change::Kind::Irq, "30", "0-1,3", "eth0", 0, "irq-affinity"}}};
    CHECK(failureOf([&] { exportTuning(judged(snapshot), {}, {}, TuningFormat::Script); }).id ==
          "other-cpus");
}

TEST_CASE("a tuned profile has the files in its own sections and the rest in its script") {
    const Report report = judged(stockSnapshot());
    const auto files = exportTuning(report, chosenTuning(report, {}), {}, TuningFormat::Tuned);
    CHECK_THAT(files.at(0).text,
               has("[sysctl]\nvm.stat_interval=10\n") &&
                   has("\n/sys/devices/system/cpu/cpu3/cpufreq/scaling_governor=performance\n"));
    CHECK_THAT(files.at(1).text,
               has("\nfree_cpus 3\n") && has("\nmove_irqs 3 0-2\n") && !has("stat_interval"));
    CHECK_THAT(files.at(2).text, has("isolcpus=managed_irq,domain,3"));
}

TEST_CASE("an export never overwrites what the user wrote") {
    const Scratch scratch;
    const Report report = judged(stockSnapshot());
    const auto files =
        exportTuning(report, {}, {}, GENERATE(TuningFormat::Script, TuningFormat::Tuned));
    writeExport(files, scratch.path("out"));
    writeExport(files, scratch.path("out"));
    CHECK(readFile(scratch.path("out/" + files[0].name)) == files[0].text);
    CHECK(writeExport(files, scratch.path("out")).empty());
    for (const std::string number : {"1", "2"}) {
        scratch.write("out/realtime_thread.c", files[3].text + number);
        CHECK_THAT(writeExport(files, scratch.path("out")), has("realtime_thread.c.old" + number));
    }
    CHECK(readFile(scratch.path("out/realtime_thread.c.old1")) == files[3].text + '1');
}

TEST_CASE("a fix with a risk is made, exported or tried only when it is named") {
    Snapshot snapshot = stockSnapshot();
    snapshot.files.insert({{"/proc/cgroups", "cpuset 0 1 1"},
                           {"/proc/sys/kernel/watchdog", "1"},
                           {"/proc/sys/kernel/nmi_watchdog", "1"}});
    const Report report = judged(snapshot);
    const std::string id = GENERATE("rt-throttling", "watchdogs", "cpuset");
    const auto isAmong = [&](const std::vector<Change>& changes) {
        return std::ranges::count(changes, id, &Change::check) > 0;
    };
    const auto switched = [&](const std::string& factor) {
        return switchesFor({.factors = {{factor, {"off", "on"}}}}, report).fixes.at(factor);
    };
    CHECK_FALSE(isAmong(report.changesFor({})));
    CHECK_FALSE(isAmong(chosenTuning(report, {})));
    CHECK_FALSE(isAmong(switched(allFixes)));
    CHECK(std::ranges::count(usualFixes(report), id) == 0);
    CHECK(isAmong(report.changesFor({id})));
    CHECK(isAmong(switched(id)));
    CHECK_THAT(exportTuning(report, chosenTuning(report, {id}), {id}, TuningFormat::Script)[0].text,
               has("# Risk: " + textOfCheck(id).risk));
}
