#include "core/text/cyclictest_line.h"

#include "agent/common/util/text.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;

std::string whyNoCyclictestLine(const RunPlan& plan) {
    const Settings& settings = plan.settings;
    if (!plan.traits().matchesCyclictest) {
        return "cyclictest has only the timer test.";
    }
    if (settings.nsOf(key::work) > 0 || settings.get(key::policy) == "deadline") {
        return "cyclictest has neither work in a cycle nor SCHED_DEADLINE.";
    }
    if (settings.get(key::interval) % 1us != 0ns || settings.get(key::distance) % 1us != 0ns ||
        settings.get(key::duration) % 1s != 0ns) {
        return "cyclictest takes whole microseconds, and whole seconds for the duration.";
    }
    if (!settings.get(key::pinned) && !settings.get(key::cpus).empty()) {
        return "cyclictest pins its threads whenever it is given CPUs.";
    }
    return settings.get(key::loops) > INT32_MAX
               ? "cyclictest counts no more than 2,147,483,647 loops."
               : "";
}

} // namespace

CyclictestLine cyclictestLine(const RunPlan& plan) {
    if (std::string reason = whyNoCyclictestLine(plan); !reason.empty()) {
        return {{}, std::move(reason)};
    }
    const Settings& settings = plan.settings;
    const std::string& cpus = settings.get(key::cpus);
    const std::int64_t threads = settings.get(key::threads) > 0 ? settings.get(key::threads)
                                                                : std::ssize(parseCpuList(cpus));
    const bool realTime = settings.get(key::policy) != "other";
    const bool explains = settings.valueOr(key::explain, false);
    const bool breaks = explains && settings.get(key::explainStop);
    const auto count = [&](Key<Nanoseconds> time, Nanoseconds unit) {
        return std::to_string(settings.get(time) / unit);
    };
    std::string line = "cyclictest";
    for (const auto& [wanted, words] : std::initializer_list<std::pair<bool, std::string>>{
             {settings.get(key::mlockall), "-m"},
             {settings.get(key::pinned), "-a" + cpus},
             {true, "-t" + (threads > 0 ? std::to_string(threads) : "")},
             {settings.get(key::policy) == "rr", "--policy=rr"},
             {realTime, "-p" + valueText(settings.get(key::priority))},
             {realTime && settings.get(key::prioritySpread), "--priospread"},
             {true, "-i" + count(key::interval, 1us) + " -d" + count(key::distance, 1us)},
             {settings.nsOf(key::duration) > 0, "-D" + count(key::duration, 1s)},
             {settings.get(key::loops) > 0, "-l" + valueText(settings.get(key::loops))},
             {settings.get(key::clock) == "realtime", "-c1"},
             {settings.get(key::sleep) == "relative", "-r"},
             {settings.get(key::sleep) == "posix-timer", "-x"},
             {breaks, "-b" + std::to_string(settings.nsOf(key::explainAbove) / 1000)},
             {!settings.get(key::dmaLatency), "--default-system"}}) {
        line += wanted ? ' ' + words : "";
    }
    const std::string remark =
        std::string(plan.loads.empty() ? "" : "cyclictest runs no loads. ") +
        (explains ? "cyclictest does not explain spikes. " : "") +
        (settings.get(key::pinned) ? "" : "rt-tests 2.4 may pin its threads even without -a.");
    return {line, std::string(trimmed(remark))};
}

} // namespace latlab
