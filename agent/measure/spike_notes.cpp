#include "agent/measure/spike_notes.h"

#include <algorithm>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <tuple>
#include <unistd.h>

namespace latlab::agent {

void SpikeNotes::setAlarm(std::int64_t sleepNs) {
    const auto cpu = static_cast<std::size_t>(sched_getcpu());
    const std::int64_t periodNs = std::max<std::int64_t>(sleepNs, 0) + alarmAfterNs;
    m_alarm = cpu < alarms.size() ? alarms[cpu] : -1;
    ioctl(m_alarm, PERF_EVENT_IOC_PERIOD, &periodNs);
}

void SpikeNotes::clearAlarm() const {
    ioctl(m_alarm, PERF_EVENT_IOC_PERIOD, &alarmOffNs);
}

void SpikeNotes::add(std::int64_t latencyNs, std::int64_t atNs, int task) {
    const int cpu = sched_getcpu();
    if (stop != nullptr) {
        for (const int file : switches) {
            std::ignore = write(file, "0", 1);
        }
        stop->store(1);
    }
    // The last quarter of the slots is reserved for samples worse than all that are queued.
    const std::uint32_t added = m_added.load(std::memory_order_relaxed);
    const std::uint32_t waiting = added - m_taken.load();
    if (waiting == m_notes.size() ||
        (waiting >= m_notes.size() / 4 * 3 && latencyNs <= m_worstWaitingNs)) {
        return;
    }
    m_worstWaitingNs = waiting == 0 ? latencyNs : std::max(m_worstWaitingNs, latencyNs);
    m_notes[added % m_notes.size()] = {latencyNs, atNs, cpu, task};
    m_added.store(added + 1);
}

std::vector<SpikeNote> SpikeNotes::take() {
    std::vector<SpikeNote> notes;
    const std::uint32_t added = m_added.load();
    for (std::uint32_t i = m_taken.load(); i != added; ++i) {
        notes.push_back(m_notes[i % m_notes.size()]);
    }
    m_taken.store(added);
    return notes;
}

} // namespace latlab::agent
