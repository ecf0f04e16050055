#include "core/formats/cyclictest_line.h"

#include "agent/protocol/text.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;

std::string whyNoCyclictestLine(const RunPlan& plan) {
    const Settings& settings = plan.settings;
    if (plan.test != "timer") {
        return "cyclictest has only the timer test.";
    }
    if (settings.nsOf("work") > 0 || settings.text("policy") == "deadline") {
        return "cyclictest has neither work in a cycle nor the deadline policy.";
    }
    if (settings.time("interval") % 1us != 0ns || settings.time("distance") % 1us != 0ns ||
        settings.time("duration") % 1s != 0ns) {
        return "cyclictest takes whole microseconds, and whole seconds for the duration.";
    }
    if (!settings.flag("pinned") && !settings.text("cpus").empty()) {
        return "cyclictest pins its threads whenever it is given CPUs.";
    }
    return settings.number("loops") > INT32_MAX
               ? "cyclictest counts no more than 2,147,483,647 loops."
               : "";
}

} // namespace

CyclictestLine cyclictestLine(const RunPlan& plan) {
    if (std::string reason = whyNoCyclictestLine(plan); !reason.empty()) {
        return {{}, std::move(reason)};
    }
    const Settings& settings = plan.settings;
    const std::string& cpus = settings.text("cpus");
    const std::int64_t threads = settings.number("threads") > 0 ? settings.number("threads")
                                                                : std::ssize(parseCpuList(cpus));
    const bool realTime = settings.text("policy") != "other";
    const bool explains = settings.valueOr("explain", false);
    const bool breaks = explains && settings.flag("explain_stop");
    const auto count = [&](const char* name, Nanoseconds unit) {
        return std::to_string(settings.time(name) / unit);
    };
    std::string line = "cyclictest";
    for (const auto& [wanted, words] : std::initializer_list<std::pair<bool, std::string>>{
             {settings.flag("mlockall"), "-m"},
             {settings.flag("pinned"), "-a" + cpus},
             {true, "-t" + (threads > 0 ? std::to_string(threads) : "")},
             {settings.text("policy") == "rr", "--policy=rr"},
             {realTime, "-p" + valueText(settings.number("priority"))},
             {realTime && settings.flag("priority_spread"), "--priospread"},
             {true, "-i" + count("interval", 1us) + " -d" + count("distance", 1us)},
             {settings.nsOf("duration") > 0, "-D" + count("duration", 1s)},
             {settings.number("loops") > 0, "-l" + valueText(settings.number("loops"))},
             {settings.text("clock") == "realtime", "-c1"},
             {settings.text("sleep") == "relative", "-r"},
             {settings.text("sleep") == "posix-timer", "-x"},
             {breaks, "-b" + std::to_string(settings.nsOf("explain_above") / 1000)},
             {!settings.flag("dma_latency"), "--default-system"}}) {
        line += wanted ? ' ' + words : "";
    }
    const std::string remark =
        std::string(plan.loads.empty() ? "" : "cyclictest runs no loads. ") +
        (explains ? "cyclictest does not explain spikes. " : "") +
        (settings.flag("pinned") ? "" : "rt-tests 2.4 may pin its threads even without -a.");
    return {line, std::string(trimmed(remark))};
}

} // namespace latlab
