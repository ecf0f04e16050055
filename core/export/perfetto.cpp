// Spikes in the JSON form of the Trace Event Format, which Perfetto opens. Each CPU of a run is a
// process, and each of its lanes a thread.
#include "agent/common/wire/json.h"
#include "core/export/data.h"
#include "core/spikes/lanes.h"
#include "core/text/spike_text.h"

#include <algorithm>

namespace latlab {
namespace {

class SpikeTrace {
public:
    /// The spikes are those of this CPU, keyed by their end times.
    void addCpu(const Run& run, int cpu, const std::multimap<std::int64_t, const Spike*>& spikes) {
        ++m_process;
        m_tracks.clear();
        add({{"ph", "M"},
             {"name", "process_name"},
             {"args",
              {{"name", "Run " + std::to_string(run.id) +
                            (cpu < 0 ? "" : ", CPU " + std::to_string(cpu))}}}});
        for (const auto& [atNs, spike] : spikes) {
            addSpike(run, *spike);
        }
        std::int64_t drawnNs = 0; // neighbours share events, and a time cannot be negative
        for (const auto& [atNs, spike] : spikes) {
            if (!spike->events.empty()) {
                addLanes(*spike, std::max(drawnNs, spike->events.front().atNs));
                drawnNs = std::max({drawnNs, atNs, spike->events.back().atNs + 1});
            }
        }
    }

    [[nodiscard]] std::string text() const {
        return R"({"displayTimeUnit":"ns","traceEvents":[)" + m_events + "\n]}\n";
    }

private:
    static double microseconds(std::int64_t ns) { return static_cast<double>(ns) / 1e3; }

    void add(Json event) {
        event["pid"] = m_process;
        m_events += (m_events.empty() ? "\n" : ",\n") + dumped(event);
    }

    /// Threads with the same name get separate tracks.
    int track(const std::string& title, int task = 0) {
        const auto [found, isNew] = m_tracks.try_emplace({title, task}, m_lastTrack + 1);
        if (isNew) {
            add({{"ph", "M"},
                 {"name", "thread_name"},
                 {"tid", ++m_lastTrack},
                 {"args", {{"name", title}}}});
        }
        return found->second;
    }

    void addBar(int track, const LaneBar& bar, Json details) {
        if (const std::int64_t startNs = std::max<std::int64_t>(bar.startNs, 0);
            bar.endNs > startNs) {
            add({{"ph", "X"},
                 {"tid", track},
                 {"name", bar.name},
                 {"ts", microseconds(startNs)},
                 {"dur", microseconds(bar.endNs - startNs)},
                 {"args", std::move(details)}});
        }
    }

    /// The spike's parts are nested under it.
    void addSpike(const Run& run, const Spike& spike) {
        const Explanation explanation = explain(spike);
        const int own = track("Spikes of " + run.series.at(spike.series).info.name, spike.task);
        addBar(own, {spike.startNs(), spike.atNs, spikeSentence(spike, explanation)},
               {{"cause", blameName(explanation.cause.blame)},
                {"remark", spikeRemark(run, spike, explanation)},
                {"stack", explanation.stack}});
        std::int64_t atNs = spike.startNs();
        for (const SpikePart& part : explanation.course) {
            addBar(own, {atNs, atNs + part.ns, partText(part)}, {{"kind", blameName(part.blame)}});
            atNs += part.ns;
        }
    }

    void addLanes(const Spike& spike, std::int64_t fromNs) {
        using Kind = TraceEvent::Kind;
        for (const Lane& lane : lanesOf(spike, fromNs, INT64_MAX)) {
            for (const LaneBar& bar : lane.bars) {
                if (lane.kind == Lane::Kind::Lost && bar.endNs <= spike.startNs()) {
                    continue;
                }
                const int own = track(lane.title, lane.task.id);
                addBar(own, bar,
                       lane.task.id == 0
                           ? Json::object()
                           : Json{{"tid", lane.task.id}, {"priority", lane.task.priorityText()}});
            }
        }
        for (const TraceEvent& event : spike.events) {
            const char* title = event.kind == Kind::Waking  ? "Wake-ups"
                                : event.kind == Kind::Timer ? "Timers"
                                : event.kind == Kind::Call  ? "Calls"
                                                            : nullptr;
            if (title != nullptr && event.atNs >= fromNs) {
                add({{"ph", "i"},
                     {"s", "t"},
                     {"tid", track(title)},
                     {"name", event.name},
                     {"ts", microseconds(event.atNs)}});
            }
        }
    }

    std::string m_events;
    std::map<std::pair<std::string, int>, int> m_tracks;
    int m_process = 0;
    int m_lastTrack = 100'000; ///< Starts high, to avoid the numbers of the processes.
};

} // namespace

void requireSpikes(const Run& run) {
    if (run.spikes.empty()) {
        throw usageFailure("cannot-export",
                           "Run " + std::to_string(run.id) + " has no explained spike.",
                           "Measure with Explain spikes (--explain-above), and a threshold that at "
                           "least one sample exceeds.");
    }
}

std::string perfettoTraceOf(std::span<const Run> runs) {
    SpikeTrace trace;
    for (const Run& run : runs) {
        requireSpikes(run);
        std::map<int, std::multimap<std::int64_t, const Spike*>> byCpu;
        for (const Spike& spike : run.spikes) {
            byCpu[spike.cpu].emplace(spike.atNs, &spike);
        }
        for (const auto& [cpu, spikes] : byCpu) {
            trace.addCpu(run, cpu, spikes);
        }
    }
    return trace.text();
}

} // namespace latlab
