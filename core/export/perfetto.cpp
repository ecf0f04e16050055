// Spikes in the JSON form of the Trace Event Format, which Perfetto opens. Each spike is a process,
// and each of its lanes a thread.
#include "agent/protocol/json.h"
#include "core/export/data.h"
#include "core/spikes/lanes.h"
#include "core/spikes/spike_text.h"

namespace latlab {
namespace {

class SpikeTrace {
public:
    void addSpike(const Run& run, const Spike& spike, std::size_t rank) {
        const Explanation explanation = explain(spike);
        const std::int64_t firstNs = spike.events.empty() ? 0 : spike.events.front().atNs;
        ++m_process;
        m_thread = 0;
        name("process_name", "Run " + std::to_string(run.id) + ", spike " + std::to_string(rank) +
                                 ", " + spikePlace(spike));
        addTrack("Spike");
        addBar(spikeSentence(spike, explanation), spike.startNs(), spike.atNs,
               {{"cause", blameName(explanation.cause.blame)},
                {"remark", spikeRemark(run, spike, explanation)},
                {"stack", explanation.stack}});
        addTrack("Its parts");
        std::int64_t atNs = spike.startNs();
        for (const SpikePart& part : explanation.course) {
            addBar(partText(part), atNs, atNs + part.ns, {{"kind", blameName(part.blame)}});
            atNs += part.ns;
        }
        for (const Lane& lane :
             spike.events.empty() ? std::vector<Lane>() : lanesOf(spike, firstNs, INT64_MAX)) {
            addTrack(lane.title);
            for (const LaneBar& bar : lane.bars) {
                addBar(bar.name, bar.startNs, bar.endNs,
                       lane.task.id == 0
                           ? Json::object()
                           : Json{{"tid", lane.task.id}, {"priority", lane.task.priorityText()}});
            }
        }
        addInstants(spike);
    }

    [[nodiscard]] std::string text() const {
        return R"({"displayTimeUnit":"ns","traceEvents":[)" + m_events + "\n]}\n";
    }

private:
    void add(Json event) {
        event["pid"] = m_process;
        event["tid"] = m_process * 10'000 + m_thread; // Perfetto wants them unique across processes
        m_events += (m_events.empty() ? "\n" : ",\n") + dumped(event);
    }

    void name(const char* what, const std::string& text) {
        add({{"ph", "M"}, {"name", what}, {"args", {{"name", text}}}});
    }

    void addTrack(const std::string& title) {
        ++m_thread;
        name("thread_name", title);
    }

    /// In microseconds. What came before the run began is cut off, since a time cannot be negative.
    static double timeOf(std::int64_t ns) {
        return static_cast<double>(std::max<std::int64_t>(ns, 0)) / 1e3;
    }

    void addBar(const std::string& text, std::int64_t startNs, std::int64_t endNs, Json details) {
        if (endNs > 0) {
            add({{"ph", "X"},
                 {"name", text},
                 {"ts", timeOf(startNs)},
                 {"dur", timeOf(endNs - std::max<std::int64_t>(startNs, 0))},
                 {"args", std::move(details)}});
        }
    }

    void addInstants(const Spike& spike) {
        using Kind = TraceEvent::Kind;
        for (const auto& [kind, title] : {std::pair(Kind::Waking, "Wake-ups"),
                                          {Kind::Timer, "Timers"},
                                          {Kind::Call, "Calls"}}) {
            bool begun = false;
            for (const TraceEvent& event : spike.events) {
                if (event.kind != kind || event.atNs < 0) {
                    continue;
                }
                if (!std::exchange(begun, true)) {
                    addTrack(title);
                }
                add({{"ph", "i"}, {"s", "t"}, {"name", event.name}, {"ts", timeOf(event.atNs)}});
            }
        }
    }

    std::string m_events;
    std::int64_t m_process = 0;
    std::int64_t m_thread = 0;
};

} // namespace

void requireSpikes(const Run& run) {
    if (run.spikes.empty()) {
        throw usageFailure("cannot-export",
                           "Run " + std::to_string(run.id) + " has no explained spike.",
                           "Measure with Explain spikes (--explain-above), and a threshold that "
                           "some sample passes.");
    }
}

std::string perfettoTraceOf(std::span<const Run> runs) {
    SpikeTrace trace;
    for (const Run& run : runs) {
        requireSpikes(run);
        for (std::size_t i = 0; i < run.spikes.size(); ++i) {
            trace.addSpike(run, run.spikes[i], i + 1);
        }
    }
    return trace.text();
}

} // namespace latlab
