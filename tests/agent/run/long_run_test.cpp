// What the agent keeps of a long run, and what it tells of it.
#include "agent/common/wire/wire.h"
#include "agent/monitor/exposition.h"
#include "agent/run/reporter.h"
#include "agent/system/login.h"
#include "core/session/detaching.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/samples.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::agent;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// Applies what the log sends after this cursor, acknowledging as it goes.
void readLog(UpdateLog& log, Run& run) {
    REQUIRE(log.resume(run.cursor));
    while (const std::string* line = log.next()) {
        run.apply(std::get<Update>(decodeMessage(*line)));
        log.acknowledge(run.cursor);
    }
}

Update updateWith(std::int64_t endNs, const std::vector<std::int64_t>& samples) {
    Update update;
    update.endNs = endNs;
    update.slices = {tallyOf(samples)};
    return update;
}

} // namespace

TEST_CASE("a log stays within its size however long the run and loses no sample") {
    Random random(GENERATE(1U, 2U, 3U));
    constexpr std::size_t limit = 150'000;
    UpdateLog log(true, {.bytes = limit, .fewest = 4});
    Run expected = emptyRun(2);
    Run early = expected;
    Peaks peaks;
    for (Update& update : randomUpdates(random, 1200, 2, 10'000'000'000)) {
        update.notePeaks({expected.series[0].info, expected.series[1].info});
        for (const auto& [window, maxNs] : update.peaks) {
            peaks[window] = std::max(peaks[window], maxNs);
        }
        expected.apply(update);
        log.append(update);
        REQUIRE(log.bytes() <= limit + limit / 8);
        if (update.to < 600 && random() % 200 == 0) { // a reader that comes and goes
            readLog(log, early);
        }
    }
    Run late = emptyRun(2);
    readLog(log, early);
    readLog(log, late);
    for (const Run& run : {early, late}) {
        CHECK(run.total() == expected.total());
        CHECK(run.events == expected.events);
        CHECK(std::ranges::max(run.totalSeries().timeline, {}, &TimelinePoint::maxNs).maxAtNs ==
              expected.total().moments.maxAtNs);
    }
    CHECK(log.entries().size() < 600);
    Update all = std::get<Update>(decodeMessage(log.entries().front().line));
    for (std::size_t i = 1; i < log.entries().size(); ++i) {
        all.absorb(std::get<Update>(decodeMessage(log.entries()[i].line)));
    }
    CHECK(all.peaks == peaks);
    CHECK_FALSE(log.resume(log.last() + 1));
}

TEST_CASE("merged readings keep their mean over time and their extremes") {
    std::vector<Reading> readings{{"temperature", 0, 10, 40},
                                  {"frequency", 0, 10, 1},
                                  {"temperature", 10, 40, 80},
                                  {"temperature", 50, 60, 7},
                                  {"temperature", 60, 70, 9}};
    mergeReadings(readings, 60);
    CHECK(readings == std::vector<Reading>{{"temperature", 0, 40, 70, std::pair(40, 80)},
                                           {"frequency", 0, 10, 1},
                                           {"temperature", 50, 60, 7},
                                           {"temperature", 60, 70, 9}});
    Update update;
    update.endNs = 70;
    update.to = 1;
    update.readings = readings;
    CHECK(std::get<Update>(decodeMessage(encodeMessage(update))).readings == readings);
}

TEST_CASE("a record that is cut anywhere gives the updates before the cut") {
    const Scratch scratch;
    Random random(4);
    const Run run = emptyRun(1);
    RunRecord record(run.uuid, "");
    record.create({.facts = Facts(),
                   .setup = RunSetup{{run.series[0].info}, {}, {}},
                   .start = Start{run.plan, {run.uuid, "", "", "", {}, true, ""}}});
    UpdateLog log(true);
    for (const Update& update : randomUpdates(random, 30, 1)) {
        record.add(log.append(update), log);
    }
    const std::string name = "state/" + run.uuid + ".record";
    const std::string whole = readFile(scratch.path(name));
    REQUIRE(record.read().value().log.last() == 30);
    for (int round = 0; round < 30; ++round) {
        const std::size_t size = random() % whole.size();
        scratch.write(name, whole.substr(0, size));
        const auto lines = std::ranges::count(whole.substr(0, size + 1), '\n');
        const auto contents = record.read();
        CHECK((contents ? contents->log.last() : -1) == std::max<std::int64_t>(lines - 2, -1));
    }
    record.erase();
    CHECK(std::filesystem::is_empty(scratch.path("state")));
}

TEST_CASE("a run's name on the target cannot lead out of its folder") {
    for (const char* uuid : {"", "../../../../../../../../../../etc/pa", "busy"}) {
        CHECK(failureOf([&] {
                  decodeRequest(encodeRequest({1, Attach{uuid, ""}}));
              }).id == "protocol-error");
    }
}

TEST_CASE("what a logout ends follows systemd's rules") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    constexpr const char* session = "/user.slice/user-1000.slice/session-4.scope";
    constexpr const char* own = "/user.slice/user-1000.slice/user@1000.service/app.slice/a.scope";
    constexpr const char* socket = "/system.slice/system-sshd.slice/sshd@3-a:22.service";
    constexpr const char* logind = "/etc/systemd/logind.conf";
    const auto [group, file, text, ended] =
        GENERATE_COPY(table<const char*, const char*, const char*, std::string>(
            {{session, logind, "#KillUserProcesses=no", ""},
             {session, logind, "#KillUserProcesses=yes", "session"},
             {session, logind, "#KillUserProcesses=no\nKillUserProcesses = true", "session"},
             {session, logind, "KillUserProcesses=yes\nKillExcludeUsers=a pi", ""},
             {session, logind, "KillUserProcesses=no\nKillOnlyUsers=pi", "session"},
             {session, "/lib/systemd/logind.conf.d/a.conf", "KillUserProcesses=off", ""},
             {"/user.slice/user-0.slice/session-1.scope", logind, "KillUserProcesses=yes", ""},
             {own, logind, "", "user"},
             {own, "/var/lib/systemd/linger/pi", "", ""},
             {socket, "/lib/systemd/system/sshd@.service", "[Service]", "sshd@.service"},
             {socket, "/lib/systemd/system/sshd@.service", "KillMode=process", ""},
             {"/", logind, "KillUserProcesses=yes", ""}}));
    CAPTURE(group, text);
    system.write("/etc/passwd", "root:x:0:0::/:\npi:x:1000:1000::/:");
    system.write("/proc/thread-self/cgroup", std::string("0::") + group);
    system.write(file, text);
    CHECK(endedAtLogout() == ended);
    CHECK(logoutWarning({{"ended_at_logout", ended}}).has_value() == !ended.empty());
}

TEST_CASE("the monitor's buckets count exactly and its window forgets") {
    const auto options =
        parseMonitorOptions({"-o", "a.prom", "--window=10s", "--deadline", "50us"});
    Exposition statistics(options, {{{"t\"0", "", "latency", 3, {}}}, {}, {}});
    const std::string labels = R"({test="timer",quantity="latency",series="t\"0",cpu="3")";
    Random random(5);
    std::vector<std::int64_t> samples = randomSamples(random, 3000, 100, 4e8);
    samples.insert(samples.end(), {999, 1000, 49'999, 50'000, 1'500'000'001});
    statistics.take(updateWith(1'000'000'000, samples));
    for (const auto& [edge, ns] : {std::pair("0.000001", 1000),
                                   {"0.00005", 50'000},
                                   {"0.002", 2'000'000},
                                   {"0.5", 500'000'000}}) {
        const auto below = std::ranges::count_if(samples, [ns = ns](auto one) { return one < ns; });
        CHECK_THAT(statistics.text(),
                   has(labels + ",le=\"" + edge + "\"} " + std::to_string(below) + '\n'));
    }
    statistics.take(updateWith(11'000'000'000, {7000}));
    CHECK_THAT(statistics.text(), has("window_max_seconds" + labels + "} 1.500000001\n"));
    statistics.take(updateWith(12'000'000'000, {6000}));
    CHECK_THAT(statistics.text(), has("window_max_seconds" + labels + "} 0.000007\n") &&
                                      has("latency_max_seconds" + labels + "} 1.500000001\n") &&
                                      has("_count" + labels + "} 3007\n") && has("} 0.00005\n"));
}

TEST_CASE("the monitor names what is wrong with its options") {
    const auto [words, cause] =
        GENERATE(table<const char*, const char*>({{"", ".prom"},
                                                  {"-o a.txt", ".prom"},
                                                  {"-o a.prom --test jitter", "timer or wakeup"},
                                                  {"-o a.prom --window 1s", "shorter"},
                                                  {"-o a.prom --every 1h", "from 1 s"},
                                                  {"-o a.prom --priority 200", "from 1 to 99"},
                                                  {"-o a.prom --cpus", "needs a value"},
                                                  {"-o a.prom --load cpu", "no option"},
                                                  {"-o a.prom --cpus 0 --set cpus=1", "twice"}}));
    CHECK_THAT(failureOf([words = words] { parseMonitorOptions(wordsOf(words)); }).message,
               has(cause));
}
