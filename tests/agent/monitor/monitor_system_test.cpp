// latlab-agent monitor, alone and under Debian's Prometheus and node_exporter.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

constexpr const char* monitorFiles = LATLAB_SOURCE_DIR "/packaging/monitor/";

/// The value on the first line that begins so, or -1.
double metricIn(const std::string& file, const std::string& start) {
    for (const std::string& line : split(readFile(file), '\n')) {
        if (line.starts_with(start)) {
            return Json::parse(line.substr(line.rfind(' ')));
        }
    }
    return -1;
}

std::string debianProgram(const std::string& package, const std::string& name) {
    const Outcome unpacked = execute({LATLAB_SOURCE_DIR "/packaging/unpack", package});
    CAPTURE(unpacked.errors);
    REQUIRE(unpacked.status == 0);
    return std::string(trimmed(unpacked.output)) + "/usr/bin/" + name;
}

/// The command of the supplied unit, with this agent and this folder.
Words unitCommand(const Scratch& scratch, const Words& options) {
    for (const std::string& line :
         split(readFile(std::string(monitorFiles) + "latlab-monitor.service"), '\n')) {
        if (line.starts_with("ExecStart=")) {
            Words words = wordsOf(line);
            words.front() = built("latlab-agent");
            std::ranges::replace(words, std::string("${OUTPUT}"), scratch.path("latlab.prom"));
            REQUIRE(std::erase(words, "$OPTIONS") == 1);
            return words + options;
        }
    }
    return {};
}

} // namespace

TEST_CASE("the monitor keeps its file and holds the target until it is told to end") {
    const Scratch scratch;
    const std::string file = scratch.path("latlab.prom");
    Process monitor(
        unitCommand(scratch, {"--every", "1s", "--window", "1h", "--set", "threads=1"}));
    REQUIRE(waitUntil([&] { return metricIn(file, "latlab_latency_seconds_count") > 0; }));
    CHECK_THAT(latlabSays({"run", "--timeout", "2s"}).errors, has("running the monitor"));
    holdWorker(scratch.processes("latlab-worker").at(0), 300ms);
    CHECK(waitUntil([&] { return metricIn(file, "latlab_latency_window_max_seconds") > 0.298; }));
    CHECK(metricIn(file, "latlab_missed_periods_total") >= 298);
    const bool killed = GENERATE(false, true);
    kill(killed ? scratch.processes("latlab-worker").at(0) : monitor.id(),
         killed ? SIGKILL : SIGTERM);
    CHECK(monitor.finish().status == (killed ? 4 : 0));
    CHECK(metricIn(file, "latlab_monitor_running") == (killed ? 1 : 0));
    CHECK(scratch.runEnds());
}

TEST_CASE("the monitor refuses at once a file that it cannot write") {
    const Scratch scratch;
    const Outcome outcome =
        execute({built("latlab-agent"), "monitor", "-o", scratch.path("no/a.prom")});
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.errors, has("no/a.prom") && has("No such file"));
}

TEST_CASE("Prometheus scrapes the monitor and a planted spike raises its alert", "[long]") {
    const std::string promtool = debianProgram("prometheus", "promtool");
    const std::string exporter =
        debianProgram("prometheus-node-exporter", "prometheus-node-exporter");
    const Scratch scratch;
    const std::string rules = std::string(monitorFiles) + "latlab.rules.yml";
    const std::string node = "127.0.0.1:" + std::to_string(freePort());
    const Process monitor(
        unitCommand(scratch, {"--every", "1s", "--deadline", "2s", "--cpus", "0"}));
    Process textfiles({exporter, "--web.listen-address", node, "--collector.disable-defaults",
                       "--collector.textfile", "--collector.textfile.directory", scratch.path("")});
    REQUIRE(textfiles.prints("Listening on"));
    const std::string server = "127.0.0.1:" + std::to_string(freePort());
    const Json config{{"global", {{"scrape_interval", "1s"}, {"evaluation_interval", "1s"}}},
                      {"rule_files", {rules}},
                      {"scrape_configs",
                       Json::array({{{"job_name", "node"},
                                     {"static_configs", Json::array({{{"targets", {node}}}})}}})}};
    const Process prometheus({debianProgram("prometheus", "prometheus"), "--web.listen-address",
                              server, "--config.file",
                              scratch.write("prometheus.yml", config.dump()), "--storage.tsdb.path",
                              scratch.path("tsdb")});
    const auto answers = [&](const std::string& query) {
        const Outcome outcome =
            execute({promtool, "query", "instant", "-o", "json", "http://" + server, query});
        return outcome.status == 0 && !outcome.json().empty();
    };
    REQUIRE(waitUntil([&] { return answers("latlab_latency_seconds_count > 0"); }));
    CHECK(answers("node_textfile_scrape_error == 0"));
    CHECK(answers("absent(latlab_latency_window_max_seconds > 2)"));
    CHECK(answers("absent(ALERTS{alertstate='firing'})"));

    holdWorker(scratch.processes("latlab-worker").at(0), 2500ms);
    CHECK(waitUntil([&] { return answers("latlab_latency_window_max_seconds{cpu='0'} > 2.498"); }));
    CHECK(answers("latlab_missed_periods_total >= 2498"));
    CHECK(answers("histogram_quantile(0.5, latlab_latency_seconds_bucket) < 0.5"));
    CHECK(waitUntil(
        [&] { return answers("ALERTS{alertname='LatlabDeadlineMissed',alertstate='firing'}"); }));

    for (const Words& check :
         {Words{"sh", "-c", R"("$0" check metrics <"$1")", promtool, scratch.path("latlab.prom")},
          Words{promtool, "check", "rules", rules},
          Words{promtool, "test", "rules", LATLAB_SOURCE_DIR "/tests/agent/monitor/alerts.yml"}}) {
        const Outcome outcome = execute(check);
        CAPTURE(outcome.output, outcome.errors);
        CHECK(outcome.status == 0);
    }
}
