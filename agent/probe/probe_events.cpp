#include "agent/probe/probe_events.h"

#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

namespace latlab::agent {

Settings loopScheduling(int pid, int thread) {
    if (thread <= 0 || !exists(threadFolder(pid, thread))) {
        return {};
    }
    const Scheduling scheduling = currentScheduling(thread);
    return {{{"policy", policyName(scheduling.policy)},
             {"priority", scheduling.priority},
             {"cpus", formatCpuList(affinity(thread))}}};
}

std::optional<Failure> silentProbes(const std::vector<std::string>& names,
                                    std::span<const ProbeEvents> news) {
    const auto silent =
        std::ranges::find_if(news, [](const ProbeEvents& one) { return !one.hasCycles; });
    if (silent == news.end()) {
        return std::nullopt;
    }
    const std::string& name = names.at(static_cast<std::size_t>(silent - news.begin()));
    const std::string probe = name.empty() ? "a probe" : "the probe " + inQuotes(name);
    if (silent->opened > 0) {
        return brokenFailure("probe-silent", "No valid cycle came from " + probe + ".",
                             "Each cycle needs latlab_probe_begin, with a due time that has "
                             "passed, and latlab_probe_end.");
    }
    return brokenFailure(
        "probe-silent", "No program had " + probe + " open.",
        geteuid() == 0 ? "Check its name, and that the program runs."
                       : "Check its name, and that the program runs as this user. To read another "
                         "user's, the agent must be root.");
}

void ProbeReporter::operator()(Update& update) {
    for (std::size_t i = 0; i < m_names.size(); ++i) {
        tell(i, update);
    }
    if (update.metrics[overwrittenCyclesMetric] > 0) {
        m_warnings.add(update, "samples-lost",
                       "The program overwrote cycles before the agent could read them, so the true "
                       "maximum may be higher. Leave the agent a CPU, or raise "
                       "LATLAB_PROBE_CYCLES.");
    }
    if (update.metrics[impossibleCyclesMetric] > 0) {
        m_warnings.add(update, "probe-garbled",
                       "Cycles with impossible times were left out, so the true maximum may be "
                       "higher. A due time must be on CLOCK_MONOTONIC and have passed, and only "
                       "one thread may use a probe.");
    }
}

void ProbeReporter::note(Update& update, const std::string& text, const Settings& settings) {
    constexpr int maxEvents = 1000;
    if (m_events < maxEvents) {
        ++m_events;
        update.events.push_back({update.endNs, Event::Kind::Program, text, settings});
    }
}

void ProbeReporter::tell(std::size_t probe, Update& update) {
    const ProbeEvents& news = (*m_news)[probe];
    Told& told = m_told[probe];
    if (const std::int64_t lateNs = news.lateByNs; lateNs > 0) {
        m_warnings.add(update, "probe-late",
                       "A probe gave its first cycle only after " +
                           roundedTime(static_cast<double>(lateNs)) +
                           ". Start the program before the run.");
    }
    // A program ends only after it was found, and before the next program is found.
    while (told.opened < news.opened || told.ended < news.closed + news.vanished) {
        const std::string name =
            m_names[probe].empty() ? printable(news.name.data()) : m_names[probe];
        if (told.opened == told.ended) {
            ++told.opened;
            const Settings scheduling = loopScheduling(news.pid, news.thread);
            note(update, name + " found in process " + std::to_string(news.pid), scheduling);
            if (scheduling.valueOr(key::policy, "") == "other") {
                m_warnings.add(
                    update, "not-realtime",
                    "The thread that opened " + name +
                        " is a normal thread. Give it a real-time policy, as with chrt.");
            }
        } else if (++told.ended; told.vanished < news.vanished) {
            ++told.vanished;
            note(update, name + " vanished");
            m_warnings.add(
                update, "program-ended",
                "The program ended without closing " + name +
                    ", as if it had crashed or been killed, so the true maximum may be higher.");
        } else {
            note(update, name + std::string(probeClosedSuffix));
        }
    }
}

} // namespace latlab::agent
