// Spikes and jobs in the JSON form of the Trace Event Format, which Perfetto opens. Each CPU of a
// run, or each thread of a program, is a process. Each row of the schedule is a thread in it.
#include "agent/common/wire/json.h"
#include "core/export/data.h"
#include "core/spikes/schedule.h"
#include "core/text/spike_text.h"

#include <algorithm>

namespace latlab {
namespace {

class SpikeTrace {
public:
    /// The spikes are keyed by their end times.
    void addProcess(const Run& run, const std::string& name,
                    const std::multimap<std::int64_t, const Spike*>& spikes) {
        ++m_process;
        m_tracks.clear();
        add({{"ph", "M"},
             {"name", "process_name"},
             {"args", {{"name", "Run " + std::to_string(run.id) + name}}}});
        for (const auto& [atNs, spike] : spikes) {
            addSpike(run, *spike);
        }
        std::int64_t drawnNs = 0; // neighbours share events, and a time cannot be negative
        for (const auto& [atNs, spike] : spikes) {
            const Schedule schedule =
                scheduleOf(*spike, run.deadline.value_or(Nanoseconds(0)).count());
            addRows(schedule, drawnNs);
            addMarks(*spike, schedule, drawnNs);
            drawnNs = std::max(drawnNs, schedule.toNs);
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

    void addBar(int track, const ScheduleBar& bar, Json details) {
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

    /// The spike's parts are nested under it. Jobs that are behind overlap, so each starts at its
    /// turn.
    void addSpike(const Run& run, const Spike& spike) {
        const Explanation explanation = explain(spike);
        const int own = track((spike.job ? "Worst jobs of " : "Spikes of ") +
                                  run.series.at(spike.series).info.name,
                              spike.task);
        const auto behind = std::ranges::find(explanation.parts, Blame::Behind, &SpikePart::blame);
        addBar(own,
               {spike.startNs() + (behind == explanation.parts.end() ? 0 : behind->ns), spike.atNs,
                spikeSentence(spike, explanation)},
               {{"cause", blameName(explanation.cause.blame)},
                {"remark", spikeRemark(run, spike, explanation)},
                {"stack", explanation.stack}});
        std::int64_t atNs = spike.startNs();
        for (const SpikePart& part : explanation.course) {
            addBar(own, {atNs, atNs + part.ns, partText(part)}, {{"kind", blameName(part.blame)}});
            atNs += part.ns;
        }
    }

    /// States that overlap the running bars get tracks of their own, since bars on one must nest.
    void addRows(const Schedule& schedule, std::int64_t fromNs) {
        for (const ScheduleRow& row : schedule.rows) {
            for (ScheduleBar bar : row.bars) {
                const char* suffix = bar.kind == ScheduleBar::Kind::Faulting ? " faults"
                                     : bar.kind >= ScheduleBar::Kind::Ready  ? " waits"
                                                                             : "";
                bar.startNs = std::max(bar.startNs, fromNs);
                addBar(track(row.title + suffix, row.task.id), bar,
                       row.task.id == 0
                           ? Json::object()
                           : Json{{"tid", row.task.id}, {"priority", row.task.priorityText()}});
            }
        }
    }

    void addMarks(const Spike& spike, const Schedule& schedule, std::int64_t fromNs) {
        using Kind = TraceEvent::Kind;
        const auto mark = [&](const std::string& title, int task, const std::string& name,
                              std::int64_t atNs) {
            if (atNs >= fromNs) {
                add({{"ph", "i"},
                     {"s", "t"},
                     {"tid", track(title, task)},
                     {"name", name},
                     {"ts", microseconds(atNs)}});
            }
        };
        for (const TraceEvent& event : spike.events) {
            if (event.kind == Kind::Waking || event.kind == Kind::Timer ||
                event.kind == Kind::Call) {
                mark(event.kind == Kind::Waking  ? "Wake-ups"
                     : event.kind == Kind::Timer ? "Timers"
                                                 : "Calls",
                     0, event.name, event.atNs);
            }
        }
        for (const auto& [atNs, task, deadlineNs] : schedule.releases) {
            if (const ScheduleRow* row = schedule.rowOf(task); row != nullptr && atNs >= fromNs) {
                mark(row->title + " releases", task, "release", atNs);
                mark(row->title + " releases", task, "deadline",
                     deadlineNs > 0 ? atNs + deadlineNs : -1);
            }
        }
        for (const JobTrace::Wake& wake : schedule.wakes) {
            const ScheduleRow* from = schedule.wakerOf(wake);
            const ScheduleRow* to = schedule.rowOf(wake.woken);
            if (from == nullptr || to == nullptr || wake.atNs < fromNs) {
                continue;
            }
            ++m_lastFlow; // its end binds to the next bar of the woken thread
            for (const auto& [phase, row] : {std::pair("s", from), {"f", to}}) {
                add({{"ph", phase},
                     {"id", m_lastFlow},
                     {"cat", "wake-up"},
                     {"name", "wake-up"},
                     {"tid", track(row->title, row->task.id)},
                     {"ts", microseconds(wake.atNs)}});
            }
        }
    }

    std::string m_events;
    std::map<std::pair<std::string, int>, int> m_tracks;
    int m_process = 0;
    int m_lastFlow = 0;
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
        std::map<std::string, std::multimap<std::int64_t, const Spike*>> groups;
        for (const Spike& spike : run.spikes) {
            groups[spike.job       ? ", " + run.series.at(spike.series).info.name
                   : spike.cpu < 0 ? ""
                                   : ", CPU " + std::to_string(spike.cpu)]
                .emplace(spike.atNs, &spike);
        }
        for (const auto& [name, spikes] : groups) {
            trace.addProcess(run, name, spikes);
        }
    }
    return trace.text();
}

} // namespace latlab
