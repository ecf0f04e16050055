// The probe test: follows the probes of users' programs as they come and go, and counts their
// cycles.
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/measure/traced.h"
#include "agent/probe/probe_events.h"
#include "agent/probe/probe_finder.h"
#include "agent/probe/probe_reader.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"

#include <algorithm>

namespace latlab::key {
constexpr Key<std::string> probes{"probes"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

enum ProbeMetric { OverwrittenCycles, ImpossibleCycles, Overdue };

/// The three series of one probe name, and the program that currently fills them.
struct FollowedProbe {
    std::string name; ///< Empty until the first probe of any name is found.
    ProbeEvents* news;
    std::int64_t samplesLeft;
    std::array<SeriesCounter*, 3> series{}; ///< Response, wake-up and work.
    FoundProbe holder{};
    std::unique_ptr<ProbeReader> reader{};
    std::int64_t worstNs = 0;
    std::int64_t aliveAtNs = 0; ///< When its program was last seen alive.
};

class ProbeFollower {
public:
    ProbeFollower(const Settings& settings, const std::vector<std::string>& names,
                  std::span<ProbeEvents> news, const SharedCounters& counters)
        : m_control(counters.control()), m_startNs(m_control.startNs),
          m_durationNs(settings.nsOf(key::duration)) {
        const std::int64_t loops = settings.get(key::loops);
        for (std::size_t i = 0; i < names.size(); ++i) {
            m_probes.push_back({names[i], &news[i], loops > 0 ? loops : INT64_MAX});
            for (std::size_t part = 0; part < 3; ++part) {
                m_probes.back().series.at(part) = &counters.series()[part * names.size() + i];
            }
        }
    }

    void run() {
        const auto isDone = [](const FollowedProbe& probe) { return probe.samplesLeft == 0; };
        for (bool last = false; !last && !std::ranges::all_of(m_probes, isDone);) {
            last = timeIsUp(m_control, m_durationNs);
            if (last || nowNs() >= m_lookAtNs) {
                look();
            }
            std::int64_t overdueNs = 0;
            for (FollowedProbe& probe : m_probes) {
                read(probe);
                if (const auto cycle = overdueAt(probe.aliveAtNs, probe)) {
                    overdueNs = std::max(overdueNs, probe.aliveAtNs - cycle->fromNs());
                }
            }
            m_control.metrics[Overdue] = overdueNs;
            sleepNs(last ? 0 : 20 * nsPerMs);
        }
        finish();
    }

private:
    /// Scanning /proc loads the target, so it is done only while a probe is missing.
    void look() {
        const std::int64_t beforeNs = nowNs(CLOCK_THREAD_CPUTIME_ID);
        const std::int64_t lookedAtNs = nowNs();
        const auto isMissing = [](const FollowedProbe& probe) {
            return !probe.reader || probe.reader->isClosed() || !probe.holder.isHeld();
        };
        if (std::ranges::any_of(m_probes, isMissing)) {
            const std::vector<FoundProbe> found = findProbes();
            for (FollowedProbe& probe : m_probes) {
                keepOrDrop(probe, found);
            }
            for (const FoundProbe& one : found) {
                offer(one);
            }
        }
        for (FollowedProbe& probe : m_probes) {
            probe.aliveAtNs = lookedAtNs;
        }
        m_lookAtNs =
            nowNs() + std::max(200 * nsPerMs, 50 * (nowNs(CLOCK_THREAD_CPUTIME_ID) - beforeNs));
    }

    void keepOrDrop(FollowedProbe& probe, const std::vector<FoundProbe>& found) {
        if (!probe.reader) {
            return;
        }
        const auto same = std::ranges::find(found, probe.holder.file, &FoundProbe::file);
        if (same != found.end() && !probe.reader->isClosed()) {
            probe.holder = *same; // a daemon's child may have taken it over
        } else {
            read(probe);
            if (auto hung = overdueAt(probe.aliveAtNs, probe)) { // perhaps until a watchdog fired
                hung->endNs = probe.aliveAtNs;
                hung->beginNs = hung->beginNs == 0 ? hung->endNs : hung->beginNs;
                count(probe, *hung);
            }
            ++(probe.reader->isClosed() ? probe.news->closed : probe.news->vanished);
            probe.reader.reset();
        }
    }

    void offer(const FoundProbe& found) {
        const auto free = std::ranges::find_if(m_probes, [&](const FollowedProbe& probe) {
            return !probe.reader && (probe.name.empty() || probe.name == found.name);
        });
        const auto hasIt = [&](const FollowedProbe& probe) {
            return probe.holder.file == found.file;
        };
        if (free == m_probes.end() || std::ranges::any_of(m_probes, hasIt)) {
            return;
        }
        free->reader = ProbeReader::of(found.open(), m_startNs);
        if (free->reader) {
            if (std::exchange(free->name, found.name).empty()) {
                found.name.copy(free->news->name.data(), free->news->name.size() - 1);
            }
            free->holder = found;
            free->news->pid = found.pid;
            free->news->thread = free->reader->thread();
            ++free->news->opened;
        }
    }

    void count(FollowedProbe& probe, const ProbeReader::Cycle& cycle) const {
        if (probe.samplesLeft == 0 || isAfterTheRun(cycle.fromNs())) {
            return;
        }
        --probe.samplesLeft;
        if (!probe.news->hasCycles.exchange(true) && !probe.news->wasOpenAtStart &&
            isLateArrival(cycle.fromNs() - m_startNs, m_durationNs)) {
            probe.news->lateByNs = cycle.fromNs() - m_startNs;
        }
        const std::int64_t atNs = cycle.endNs - m_startNs;
        probe.worstNs = std::max(probe.worstNs, cycle.endNs - cycle.fromNs());
        probe.series[0]->record(cycle.endNs - cycle.fromNs(), atNs, cycle.missedPeriods);
        if (cycle.dueNs) {
            probe.series[1]->record(cycle.beginNs - *cycle.dueNs, atNs, cycle.missedPeriods);
        }
        probe.series[2]->record(std::max<std::int64_t>(cycle.endNs - cycle.beginNs, 0), atNs,
                                cycle.missedPeriods);
    }

    void read(FollowedProbe& probe) {
        if (!probe.reader || probe.samplesLeft == 0) {
            return;
        }
        const auto losses =
            probe.reader->read([&](const ProbeReader::Cycle& cycle) { count(probe, cycle); });
        m_control.metrics[OverwrittenCycles] += losses.overwritten;
        m_control.metrics[ImpossibleCycles] += losses.impossible;
    }

    [[nodiscard]] bool isAfterTheRun(std::int64_t ns) const {
        return m_durationNs > 0 && ns - m_startNs > m_durationNs;
    }

    /// The probe's unfinished cycle, if it was already a new maximum at this time.
    [[nodiscard]] std::optional<ProbeReader::Cycle> overdueAt(std::int64_t ns,
                                                              const FollowedProbe& probe) const {
        const auto cycle =
            probe.reader && probe.samplesLeft > 0 ? probe.reader->pending() : std::nullopt;
        return cycle && !isAfterTheRun(cycle->fromNs()) && ns - cycle->fromNs() > probe.worstNs
                   ? cycle
                   : std::nullopt;
    }

    /// A loop that hangs is the worst case of all. One that is only slow gets a moment to finish.
    void finish() {
        std::map<FollowedProbe*, std::int64_t> overdue;
        for (FollowedProbe& probe : m_probes) {
            if (const auto cycle = overdueAt(nowNs(), probe)) {
                overdue[&probe] = cycle->fromNs();
            }
            read(probe);
        }
        sleepNs(overdue.empty() ? 0 : 100 * nsPerMs);
        for (const auto& [probe, fromNs] : overdue) {
            read(*probe);
            if (const auto cycle = overdueAt(nowNs(), *probe); cycle && cycle->fromNs() == fromNs) {
                probe->news->hasCycles = true;
                probe->series[0]->dueAtNs = fromNs - m_startNs;
                probe->series.at(cycle->beginNs == 0 ? 1 : 2)->dueAtNs =
                    std::max(fromNs, cycle->beginNs) - m_startNs;
            }
        }
        m_control.metrics[Overdue] = 0; // it is a sample now
    }

    SharedCounters::Control& m_control;
    std::int64_t m_startNs;
    std::int64_t m_durationNs;
    std::int64_t m_lookAtNs = 0;
    std::vector<FollowedProbe> m_probes;
};

/// What is known of a loop before the run, if its probe is open.
Settings effectiveOfLoop(const std::string& name, std::vector<FoundProbe>& open) {
    const auto found = std::ranges::find(open, name, &FoundProbe::name);
    if (found == open.end()) {
        return {};
    }
    Settings effective;
    if (const auto reader = ProbeReader::of(found->open(), nowNs())) {
        effective = loopScheduling(found->pid, reader->thread());
        effective.set(key::interval, Nanoseconds(reader->periodNs()));
    }
    open.erase(found);
    return effective;
}

void addProbeSeries(TestPlan& plan, const std::vector<std::string>& names,
                    const std::vector<Settings>& loops) {
    for (const auto& [quantity, suffix] :
         {std::pair(responseTimeQuantity, ""), {"latency", " wake-up"}, {"work_time", " work"}}) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            const CpuList cpus = parseCpuList(loops[i].get(key::cpus));
            plan.series.push_back(
                {{quantity + std::to_string(i), (names[i].empty() ? "Loop" : names[i]) + suffix,
                  quantity, cpus.size() == 1 ? std::optional(cpus[0]) : std::nullopt, loops[i]}});
        }
    }
}

TestPlan planProbe(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.metrics = {overwrittenCyclesMetric, impossibleCyclesMetric, overdueMetric};
    plan.stalledWords = "finished";
    plan.drainsBuffer = true;
    std::vector<FoundProbe> open = findProbes();
    std::vector<std::string> names = itemsOf(settings.get(key::probes));
    if (names.empty()) {
        if (open.size() > maxProbes) {
            throw usageFailure("too-many-probes", "More than 16 probes are open on the target.",
                               "Name those that matter in the setting probes.");
        }
        std::ranges::transform(open, std::back_inserter(names), &FoundProbe::name);
        names.resize(std::max<std::size_t>(names.size(), 1));
    }
    std::vector<Settings> loops;
    CpuList used;
    const auto news = std::make_shared<SharedArray<ProbeEvents>>(names.size());
    for (const std::string& name : names) {
        (*news)[loops.size()].wasOpenAtStart =
            std::ranges::count(open, name, &FoundProbe::name) > 0;
        Settings& loop = loops.emplace_back(effectiveOfLoop(name, open));
        if (!settings.get(key::cpus).empty() || loop.valueOr(key::cpus, "").empty()) {
            loop.set(key::cpus, formatCpuList(cpus));
        }
        used = together(used, parseCpuList(loop.get(key::cpus)));
    }
    keepOff(used);
    addProbeSeries(plan, names, loops);
    const auto prepare = [&settings, names, news]() -> Loop {
        runAheadOfLoads(); // or the ring would be overwritten
        return [&settings, names, news](const SharedCounters& counters) {
            ProbeFollower(settings, names, news->items(), counters).run();
        };
    };
    plan.tasks.push_back({"latlab-probe", std::nullopt, prepare});
    plan.noteEvents = ProbeReporter(names, news);
    plan.whyIncomplete = [names, news] { return silentProbes(names, news->items()); };
    return plan;
}

void checkProbe(const Settings& settings) {
    checkCycles(settings);
    const std::vector<std::string> names = itemsOf(settings.get(key::probes));
    const auto isTooLong = [](const std::string& name) { return name.size() > 31; };
    if (names.size() > maxProbes || std::ranges::any_of(names, isTooLong)) {
        throw settingFailure("A run reads at most 16 probes, whose names have at most 31 bytes.",
                             "Give the names that the program passes to latlab_probe_open.");
    }
}

TestDescription describeProbe() {
    // Deep sleep stays allowed, to measure the application under its usual conditions.
    return {
        {"probe", "Your own loop",
         "Your program times its own main loop, with the header latlab_probe.h, and the lab "
         "reads the recorded times. It may start before the run or during it. The deadline "
         "applies to the end of each cycle's work.",
         Parameters{
             prominent(line(key::probes, "Probes", "all that are open",
                            "The names that the program gave its probes, with commas between "
                            "them. The run waits for a probe that is not open yet.")),
             prominent(cpuList("those of the loop", "The CPUs on which the loop runs. The agent "
                                                    "avoids them, and the checklist checks them.")),
             runDuration(), loopCount()} +
             surroundings(false),
         checkProbe},
        {"response time",
         "the cycle's due time",
         {"latlab_probe_begin: the wake-up ends, and the work begins"},
         "latlab_probe_end"},
        {.sampling = Sampling::Probed, .summary = Summary::LoopStages}};
}

const RegisteredTest probeTest(120, describeProbe(), planProbe);

} // namespace
} // namespace latlab::agent
