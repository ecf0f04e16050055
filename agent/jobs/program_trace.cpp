#include "agent/jobs/program_trace.h"

#include "agent/common/catalog/availability.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"

namespace latlab::agent {

ProgramTrace::ProgramTrace(Tracing& tracing)
    : m_cpus(onlineCpus()), m_all(tracing.addInstance("")), m_own(tracing.addInstance("-program")) {
    m_all.prepareBuffers(m_cpus, 8192);
    m_own.prepareBuffers(m_cpus, 8192);
    m_own.set("options/event-fork", "1");
    try {
        sampleFaults();
    } catch (const Failure& failure) {
        m_faultProblem = failure.message + ' ' + failure.fix;
    }
}

/// The first event fires as a fault begins, and one of the others as it ends. They take the faults
/// of all tasks, because events that belong to a task would add to each of its context switches.
void ProgramTrace::sampleFaults() {
    constexpr unsigned fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    const auto beginning =
        softwareEvent(PERF_COUNT_SW_PAGE_FAULTS, fields | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, 1);
    for (const int cpu : m_cpus) {
        const PerfRing& ring =
            m_faultRings
                .try_emplace(cpu, openPerfEvent(beginning, cpu), m_cpus.size() <= 8 ? 1024 : 256)
                .first->second;
        for (const perf_sw_ids end :
             {PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ}) {
            ring.attach(
                m_faultEvents.emplace_back(openPerfEvent(softwareEvent(end, fields, 1), cpu)));
        }
    }
}

void ProgramTrace::follow(const std::set<int>& tids) const {
    for (const int tid : tids) {
        if (const int error = appendText(m_own.path() + "/set_event_pid", std::to_string(tid));
            error != 0) {
            throw tracerRefused("following a task", error);
        }
    }
}

void ProgramTrace::followChildrenOf(int tid) {
    m_ignored = tid;
    follow({tid});
}

void ProgramTrace::enableEvents() {
    if (!m_own.has("raw_syscalls/sys_enter")) {
        throw lacksKernelOption("tracepoints for system calls", "an architecture that has them");
    }
    m_kernel.emplace(m_all, KernelEvents::Choice{.wakingsIn = &m_own});
    m_enter = m_own.enable("raw_syscalls/sys_enter", systemCallFilter());
    m_leaveType = m_own.enable("raw_syscalls/sys_exit", systemCallFilter()).type();
    m_timer = m_own.enable("timer/hrtimer_start");
    m_exitType = m_own.enable("sched/sched_process_exit").type();
    m_number = m_enter.field("id");
    m_arguments = {m_enter.field("args").offset, m_number.size};
    m_timerId = m_timer.field("hrtimer");
    m_timerDue = m_timer.field("softexpires");
    m_merger.add(m_all, m_cpus);
    m_merger.add(m_own, m_cpus);
}

void ProgramTrace::setRecording(bool on) const {
    m_all.set("tracing_on", on ? "1" : "0");
    m_own.set("tracing_on", on ? "1" : "0");
}

void ProgramTrace::readFaults(bool areNeeded) {
    for (auto& [cpu, ring] : m_faultRings) {
        const bool isComplete = ring.drain([this, cpu = cpu](std::string_view fields) {
            // The fields are the instruction, the process, the thread, the time and the address.
            const bool isEnd = fields.size() == 16;
            const std::size_t at = isEnd ? 0 : 8;
            m_faults.push_back({{valueAt<std::int64_t>(fields, at + 8), cpu,
                                 valueAt<std::int32_t>(fields, at + 4)},
                                isEnd,
                                valueAt<std::uint64_t>(fields, 0),
                                valueAt<std::uint64_t>(fields, 24)});
        });
        if (!isComplete && areNeeded) {
            m_faultProblem = "The target took them faster than they could be read.";
        }
    }
    std::ranges::stable_sort(m_faults, {}, [](const Fault& fault) { return fault.origin.atNs; });
}

void ProgramTrace::takeOwn(const TraceRecord& record, int cpu, ProgramFollower& follower) const {
    const ProgramFollower::Origin origin{record.timeNs, cpu, record.task()};
    const int type = record.type();
    if (type == m_enter.type()) {
        std::array<std::uint64_t, 3> arguments{};
        TraceField field = m_arguments;
        for (std::uint64_t& argument : arguments) {
            argument = static_cast<std::uint64_t>(record.number(field));
            field.offset += field.size;
        }
        follower.enterCall(origin, record.number(m_number), arguments);
    } else if (type == m_leaveType) {
        follower.leaveCall(origin);
    } else if (type == m_exitType) {
        follower.endThread(origin);
    } else if (type == m_timer.type() &&
               (record.flags() & (TraceEvent::InIrq | TraceEvent::InSoftirq)) == 0) {
        follower.setTimer(origin, record.number(m_timerId), record.number(m_timerDue));
    }
}

std::int64_t ProgramTrace::read(std::int64_t untilNs, ProgramFollower& follower) {
    readFaults(follower.hasJobs());
    auto fault = m_faults.begin();
    const auto takeFaultsUntil = [&](std::int64_t ns) {
        for (; fault != m_faults.end() && fault->origin.atNs <= ns; ++fault) {
            if (fault->isEnd) {
                follower.endFault(fault->origin);
            } else {
                follower.beginFault(fault->origin, fault->instruction, fault->address);
            }
        }
    };
    const auto entries = m_merger.take(untilNs);
    m_wasBusy = entries.size() + m_faults.size() > 2000 * m_cpus.size();
    for (const TraceMerger::Entry& entry : entries) {
        takeFaultsUntil(entry.timeNs());
        if (entry.record.bytes.empty()) {
            follower.lose(entry.lostUntilNs);
        } else if (!m_kernel->decode(
                       entry.record,
                       [&](const KernelEvent& event) { follower.take(event, entry.cpu); }) &&
                   entry.record.task() != m_ignored) {
            takeOwn(entry.record, entry.cpu, follower);
        }
    }
    takeFaultsUntil(untilNs);
    m_faults.erase(m_faults.begin(), fault);
    return m_merger.takeLost(0);
}

} // namespace latlab::agent
