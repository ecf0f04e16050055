#include "agent/monitor/monitor.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/util/text.h"
#include "agent/monitor/exposition.h"
#include "agent/run/busy_lock.h"
#include "agent/run/measurement.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/login.h"
#include "agent/system/state_folder.h"
#include "agent/trace/facts.h"
#include "agent/trace/tracing.h"

#include <cstdio>
#include <fcntl.h>

namespace latlab::agent {
namespace {

constexpr std::chrono::seconds startTimeout(30);

/// The folder is opened again each time, since an exporter's package may replace it.
std::optional<Failure> writeMetrics(const std::string& path, const std::string& text) {
    const std::size_t name = path.rfind('/') + 1;
    const Descriptor folder(
        open(name == 0 ? "." : path.substr(0, name).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder && writeState(folder, path.substr(name), text, Keeping::Public)) {
        return std::nullopt;
    }
    const std::string reason = errorText(errno);
    return targetFailure("output-failed",
                         "Cannot write \"" + printable(path) + "\": " + reason + ".",
                         "Check that its folder exists, has room and can be written to.");
}

void logWarnings(const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
        std::fprintf(stderr, "latlab-agent: warning: %s\n", warning.message.c_str());
    }
}

} // namespace

RunStatus monitor(const MonitorOptions& options) {
    const RunPlan& plan = options.plan;
    const CpuList measured = chosenCpus(plan.settings.get(key::cpus));
    if (const auto reason = whyUnavailable(plan.test, collectFacts(), plan.settings)) {
        throw Failure(*reason);
    }
    BusyLock lock(startTimeout);
    lock.describe("is running the monitor, with the " + plan.test + " test", "",
                  "Stop it first, as with \"systemctl stop latlab-monitor\" on the target.");
    undoAbandonedTracing();
    keepOff(measured);
    Measurement measurement(plan, startTimeout);
    Exposition statistics(options, measurement.setup());
    if (const auto failure = writeMetrics(options.output, statistics.text())) {
        throw Failure(*failure);
    }
    logWarnings(measurement.setup().warnings);
    catchTermination();
    measurement.begin();
    bool wasFailing = false;
    for (std::int64_t writtenAtNs = 0;;) {
        if (!toldToEnd()) {
            sleepNs(nsPerSecond - measurement.elapsedNs() % nsPerSecond);
        }
        const auto ending = toldToEnd() ? Ending{RunState::Stopped} : measurement.ownEnding();
        Update update;
        ending ? measurement.end(*ending, options.deadline.has_value(), update)
               : measurement.collect(update);
        statistics.take(update);
        logWarnings(update.warnings);
        if (!ending &&
            update.endNs / options.every.count() == writtenAtNs / options.every.count()) {
            continue;
        }
        writtenAtNs = update.endNs;
        const auto failure = writeMetrics(options.output, statistics.text());
        if (ending && (ending->failure || failure)) {
            const Failure& cause = ending->failure ? *ending->failure : *failure;
            throw brokenFailure(cause.id, cause.message, cause.fix);
        }
        if (ending) { // a service that is stopped on purpose has not failed
            return toldToEnd() ? RunStatus::Done : statusOf(statistics.judgement(), ending->state);
        }
        if (!std::exchange(wasFailing, failure.has_value()) && failure) { // keep counting
            logWarnings({{failure->id, failure->message}});
        }
    }
}

} // namespace latlab::agent
