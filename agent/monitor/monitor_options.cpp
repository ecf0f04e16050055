#include "agent/monitor/monitor_options.h"

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/text.h"
#include "agent/standalone/plan_options.h"

namespace latlab::agent {
namespace {

using namespace std::chrono_literals;

Failure misuse(const std::string& message) {
    return usageFailure("usage", message, "See \"latlab-agent monitor --help\".");
}

Nanoseconds timeWithin(const std::string& option, const std::string& text, Nanoseconds least,
                       Nanoseconds most) {
    const Nanoseconds time = parseTime(text);
    if (time < least || time > most) {
        throw misuse(option + " must be from " + exactTime(least) + " to " + exactTime(most) + ".");
    }
    return time;
}

} // namespace

const char* const monitorUsage =
    "usage: latlab-agent monitor --output FILE.prom [OPTION...]\n"
    "Measures until it is told to end, and keeps Prometheus metrics in the file, for\n"
    "node_exporter's textfile collector.\n\n"
    "  -o, --output FILE    the file to keep\n"
    "  --test timer|wakeup  a timer thread on each CPU (default), or the kernel's record\n"
    "                       of the real-time tasks that are there\n"
    "  --deadline TIME      published, for the alert rule to compare with\n"
    "  --window TIME        of the windowed maximum (default: 5min)\n"
    "  --every TIME         between writes of the file (default: 10s)\n"
    "  --cpus LIST, --policy NAME, --priority N, --interval TIME, --duration TIME,\n"
    "  --set KEY=VALUE      the test's settings, as for \"latlab run\"\n";

MonitorOptions parseMonitorOptions(const std::vector<std::string>& words) {
    MonitorOptions options;
    PlanOptions given = readPlanOptions("monitor", words, {"--deadline", "--window", "--every"});
    for (const auto& [option, value] : given.others) {
        if (option == "--deadline") {
            options.deadline = timeWithin(option, value, 1ns, 100s);
        } else if (option == "--window") {
            options.window = timeWithin(option, value, 1s, 24h);
        } else {
            options.every = timeWithin(option, value, 1s, 1min); // the alert rule waits 5 minutes
        }
    }
    const std::string& test = given.test;
    options.output = given.output;
    if (!options.output.ends_with(".prom")) {
        throw misuse(
            "--output needs a file whose name ends in .prom: node_exporter reads no other.");
    }
    if (!traitsOfTest(test).canBeMonitored) {
        throw misuse("The monitor runs the test " +
                     join(testsWith(&TestTraits::canBeMonitored), " or ") + ", not " +
                     inQuotes(test) + ".");
    }
    if (options.window < options.every) {
        throw misuse("--window is shorter than --every, so a spike might not be detected.");
    }
    if (given.typed.contains("policy") && findTest(test).has(key::fallback)) {
        given.typed.emplace("fallback", "off");
    }
    options.plan = {test, parseSettings(findTest(test), given.typed), {}};
    if (options.plan.settings.valueOr(key::explain, false)) {
        throw misuse("The monitor does not explain spikes. \"latlab run\" does.");
    }
    if (allowedMissesOf(options.plan.settings).any()) {
        throw misuse("The monitor allows no misses. \"latlab run\" can.");
    }
    if (keptAboveNs(options.plan.settings)) {
        throw misuse("The monitor keeps no raw samples. \"latlab run\" does.");
    }
    return options;
}

} // namespace latlab::agent
