#include "core/analysis/program_findings.h"

#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/model/target_facts.h"
#include "core/util/wording.h"

#include <cmath>

namespace latlab {
namespace {

using FindingKind = ProgramFinding::Kind;

class ThreadExaminer {
public:
    ThreadExaminer(const Run& run, std::size_t position, std::vector<ProgramFinding>& findings)
        : m_run(run), m_position(position), m_thread(run.threads[position]),
          m_response(run.series.at(m_thread.series).tally.moments),
          m_name(run.series.at(m_thread.series).info.name),
          // Without a deadline, a job must at least end before the next one is released.
          m_deadlineNs(m_thread.deadlineNs > 0
                           ? m_thread.deadlineNs
                           : std::max<std::int64_t>(m_thread.shortestGapNs, 1'000'000)),
          m_isUrgent(m_thread.periodNs > 0 && !m_thread.isBackground), m_findings(findings) {}

    void examine() {
        if (m_response.samples == 0) {
            return;
        }
        for (const PartTotal& part : m_thread.parts) {
            if (m_thread.isBackground && part.misses == 0) { // it may block and fault as it likes
                continue;
            }
            switch (part.worst.state) {
            case JobState::Running:
                examineRunning(part);
                break;
            case JobState::Preempted:
                examinePreemption(part);
                break;
            case JobState::Faulting:
                examineFaults(part);
                break;
            case JobState::Locked:
                examineLock(part);
                break;
            case JobState::Blocked:
                examineBlocking(part);
                break;
            default:
                break;
            }
        }
        examineBudget();
        examinePolicy();
        examineSleep();
    }

private:
    void add(FindingKind kind, const PartTotal& part, const std::string& clause, std::string fix) {
        const std::string misses =
            part.misses == 0 ? ""
                             : " That made " + counted(part.misses, "job") + " miss the deadline.";
        m_findings.push_back(
            {kind, m_position, part, m_name + ' ' + clause + '.' + misses, std::move(fix)});
    }

    [[nodiscard]] static std::string otherOf(const JobPart& part) {
        return part.other.empty() ? "a thread that never released it"
                                  : part.other + " (" + priorityWords(part.otherPriority) + ')';
    }

    [[nodiscard]] std::string shareOfJobs(const PartTotal& part) const {
        return grouped(static_cast<std::uint64_t>(part.jobs)) + " of " +
               counted(m_response.samples, "job");
    }

    void examineRunning(const PartTotal& part) {
        const bool mayBeStolen = part.misses * 100 < part.jobs &&
                                 (m_run.wasEmulated() || !hypervisorOf(m_run.facts).empty());
        if (part.misses > 0) {
            add(FindingKind::Overrun, part,
                "needed up to " + roundedNs(part.worst.ns) + " of CPU time, with a deadline of " +
                    shortTime(Nanoseconds(m_deadlineNs)),
                std::string("Make its longest path shorter, move the slow work to a thread of "
                            "lower priority, or lengthen the period.") +
                    (mayBeStolen ? " On a virtual machine, time for which the host stopped the CPU "
                                   "also counts as CPU time."
                                 : ""));
        }
    }

    void examinePreemption(const PartTotal& part) {
        const JobPart& worst = part.worst;
        if ((!m_thread.isRealTime() && m_isUrgent) || exceedsBudget()) { // that is the finding
            return;
        }
        const std::string lost = "lost the CPU for up to " + roundedNs(worst.ns) + " to ";
        const auto other = std::ranges::find(m_run.threads, worst.otherTid, &ThreadProfile::tid);
        const bool isOwn = other != m_run.threads.end();
        if (isOwn && worst.otherPriority < m_thread.priority && other->deadlineNs > m_deadlineNs &&
            (part.threats > 0 || worst.ns >= m_deadlineNs / 2)) {
            add(FindingKind::PriorityOrder, part,
                lost + otherOf(worst) + ", whose deadline of " +
                    shortTime(Nanoseconds(other->deadlineNs)) + " is longer than that of " + m_name,
                "Give " + m_name + " a higher priority than " + worst.other +
                    ": the shorter the deadline, the higher the priority.");
        } else if (part.misses > 0 ||
                   (!isOwn && part.threats > 0 && worst.ns >= m_deadlineNs / 4)) {
            const bool isIrq = worst.way == JobPart::Way::Interrupt;
            add(FindingKind::Preempted, part,
                lost + (isIrq                 ? "the interrupt " + worst.other
                        : worst.other.empty() ? "other tasks"
                                              : otherOf(worst)),
                preemptionFix(worst, isOwn));
        }
    }

    [[nodiscard]] std::string preemptionFix(const JobPart& part, bool isOwn) const {
        if (part.way == JobPart::Way::Interrupt &&
            (part.other.ends_with("timer") || part.other.ends_with("TIMER"))) {
            return "Each CPU has its own timer interrupt. Move the tasks that set many timers to "
                   "another CPU.";
        }
        if (part.way == JobPart::Way::Interrupt) {
            return "Move that interrupt to another CPU, or pin " + m_name +
                   " to a CPU that does not take it.";
        }
        if (part.way == JobPart::Way::LateTimer) {
            return "Its timer is served by the kernel's timer thread, which had to wait. Sleep "
                   "with clock_nanosleep, "
                   "or raise the priority of ktimers (ksoftirqd on older kernels).";
        }
        if (part.otherPriority > m_thread.priority) {
            return "That task has a lower priority, so the kernel could not preempt it, or "
                   "real-time throttling held " +
                   m_name +
                   " back. Check the preemption model and the throttling in the checklist.";
        }
        return isOwn ? "Shorten the jobs of " + part.other + ", or give it another CPU."
                     : "Move that task to another CPU, or give it a lower priority than " + m_name +
                           '.';
    }

    void examineFaults(const PartTotal& part) {
        constexpr std::int64_t repeatedly = 5; // fewer may be the first use of a rare path
        if (part.jobs >= repeatedly || part.worst.ns >= m_deadlineNs / 10) {
            add(FindingKind::PageFaults, part,
                "took " + counted(part.count, "page fault") + " in " + shareOfJobs(part) +
                    ", which cost one job " + roundedNs(part.worst.ns) +
                    (part.worst.place.empty()
                         ? ""
                         : ". That job's first fault was in " + part.worst.place),
                "Call mlockall(MCL_CURRENT | MCL_FUTURE) at the start, and allocate and touch all "
                "memory before the loop.");
        }
    }

    void examineLock(const PartTotal& part) {
        const JobPart& worst = part.worst;
        const std::string waited = "waited up to " + roundedNs(worst.ns);
        if (worst.way == JobPart::Way::NoInheritance && worst.otherTid != 0 &&
            m_thread.isRealTime() && worst.otherPriority > m_thread.priority &&
            (part.threats > 0 || worst.ns >= m_deadlineNs / 5)) {
            add(FindingKind::PriorityInversion, part,
                waited + " for a lock held by " + otherOf(worst) +
                    ", which did not inherit the priority of " + m_name,
                "Use a mutex with the protocol PTHREAD_PRIO_INHERIT, and hold it only briefly. A "
                "semaphore, a std::mutex "
                "and a read-write lock cannot inherit.");
        } else if (part.threats > 0 && worst.way == JobPart::Way::Plain) {
            add(FindingKind::LockWait, part,
                waited +
                    (worst.call.empty() ? " in the kernel, or was stopped"
                                        : " for a lock in the kernel, in " + worst.call) +
                    (worst.other.empty() ? "" : ", until " + worst.other + " woke it"),
                worst.call.empty() ? "Look for a stop signal or a debugger. Otherwise look for a "
                                     "system call that waits in the kernel."
                                   : "Keep system calls that map memory or start threads out of "
                                     "the loop, and out of "
                                     "the program's other threads while it runs.");
        } else if (part.threats > 0) {
            const bool inherits = worst.way == JobPart::Way::Inheritance && !worst.other.empty() &&
                                  worst.otherPriority >= m_thread.priority;
            add(FindingKind::LockWait, part,
                waited +
                    (worst.way == JobPart::Way::Barrier ? " in " + worst.call + " for "
                                                        : " for a lock held by ") +
                    (inherits ? worst.other + ", which inherited the priority of " + m_name
                              : otherOf(worst)),
                "Shorten the time for which the other thread holds it, or pass the data through a "
                "queue that needs no lock.");
        }
    }

    void examineBlocking(const PartTotal& part) {
        const JobPart& worst = part.worst;
        if (part.threats > 0 || worst.ns >= m_deadlineNs / 10) {
            const bool isSleep = worst.call.ends_with("sleep");
            add(FindingKind::BlockingIo, part,
                "slept for up to " + roundedNs(worst.ns) +
                    (worst.call.empty() ? "" : " in " + worst.call) +
                    (worst.place.empty() ? "" : " on " + worst.place) + ", inside " +
                    shareOfJobs(part),
                isSleep ? "Take that sleep out of the job, and look again in the next period."
                        : "Leave the I/O to a normal thread, and pass it the data through a queue "
                          "that never blocks.");
        }
    }

    /// The part that took one job longest, among those in these states.
    [[nodiscard]] PartTotal worstOf(std::initializer_list<JobState> states) const {
        PartTotal worst;
        for (const PartTotal& part : m_thread.parts) {
            if (std::ranges::count(states, part.worst.state) > 0 &&
                part.worst.ns > worst.worst.ns) {
                worst = part;
            }
        }
        return worst;
    }

    [[nodiscard]] bool exceedsBudget() const {
        const Moments& execution = m_run.series.at(m_thread.series + 1).tally.moments;
        return m_thread.runtimeNs > 0 && m_thread.misses > 0 &&
               execution.maxNs > m_thread.runtimeNs;
    }

    void examineBudget() {
        if (PartTotal part = worstOf({JobState::Running}); exceedsBudget() && part.misses == 0) {
            part.misses = m_thread.misses;
            add(FindingKind::Overrun, part,
                "needed up to " + roundedNs(part.worst.ns) +
                    " of CPU time, and the kernel stopped it after its SCHED_DEADLINE runtime of " +
                    shortTime(Nanoseconds(m_thread.runtimeNs)),
                "Give it a longer sched_runtime, or make its longest path shorter.");
        }
    }

    void examinePolicy() {
        if (m_isUrgent && !m_thread.isRealTime()) {
            const PartTotal part = worstOf({JobState::Waking, JobState::Preempted});
            add(FindingKind::NotRealTime, part,
                "has a period of " + roundedNs(m_thread.periodNs) +
                    " and the policy SCHED_OTHER. It waited up to " + roundedNs(part.worst.ns) +
                    (part.worst.other.empty() ? " for the CPU"
                                              : " while " + part.worst.other + " ran"),
                "Give it SCHED_FIFO with pthread_setschedparam, or try that first with: chrt -f -p "
                "80 " +
                    std::to_string(m_thread.tid));
        }
    }

    void examineSleep() {
        if (!m_isUrgent || m_thread.sleepNs == 0) {
            return;
        }
        // After a fixed sleep, a cycle is too long by its job's whole response time. A sleep that
        // is no round number may be computed to make up for the work, but not for the late wake-up.
        constexpr std::int64_t roundNs = 50'000;
        const bool isFixed = (m_thread.sleepNs + 5000) % roundNs < 6000;
        const auto cycles = static_cast<std::int64_t>(m_response.samples);
        PartTotal drift = isFixed ? PartTotal{{.ns = m_response.maxNs},
                                              m_response.maxAtNs,
                                              std::llround(m_response.sum.toDouble()),
                                              cycles,
                                              cycles}
                                  : worstOf({JobState::Waking});
        drift.worst.call = m_thread.waitsIn;
        drift.misses = 0;
        add(FindingKind::RelativeSleep, drift,
            "sleeps for " + roundedNs(m_thread.sleepNs) + " in " + m_thread.waitsIn +
                ", which is a relative sleep. Its work and its late wake-ups come on top of that, "
                "and added " +
                (isFixed ? "" : "at least ") + roundedNs(drift.totalNs) + " to " +
                counted(cycles, "cycle"),
            "Add the period to a due time, and sleep until that with "
            "clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME).");
    }

    const Run& m_run;
    std::size_t m_position;
    const ThreadProfile& m_thread;
    const Moments& m_response;
    const std::string& m_name;
    std::int64_t m_deadlineNs;
    bool m_isUrgent;
    std::vector<ProgramFinding>& m_findings;
};

} // namespace

std::string priorityWords(int kernelPriority) {
    return kernelPriority < 0 ? "SCHED_DEADLINE"
           : kernelPriority >= firstNormalPriority
               ? "a normal thread"
               : "priority " + std::to_string(firstNormalPriority - 1 - kernelPriority);
}

std::vector<ProgramFinding> findingsOfProgram(const Run& run) {
    std::vector<ProgramFinding> findings;
    for (std::size_t i = 0; i < run.threads.size(); ++i) {
        if (run.threads[i].deadlineNs > 0 || run.threads[i].isJudged()) {
            ThreadExaminer(run, i, findings).examine();
        }
    }
    std::ranges::stable_sort(findings, std::greater(), [](const ProgramFinding& finding) {
        return finding.evidence.worst.ns;
    });
    return findings;
}

const ProgramFinding* mainFindingOf(const Run& run, const std::vector<ProgramFinding>& findings) {
    const auto worstSeries = judgementOf(run).worstSeries;
    const auto found = std::ranges::max_element(findings, {}, [&](const ProgramFinding& finding) {
        const std::int64_t misses = finding.evidence.misses;
        return std::pair(misses > 0 && run.threads.at(finding.thread).series == worstSeries,
                         misses);
    });
    return found == findings.end() ? nullptr : &*found;
}

std::string lateWakeUpsSentence(const Run& run) {
    std::int64_t misses = 0;
    std::int64_t worstNs = 0;
    for (const ThreadProfile& thread : run.threads) {
        for (const PartTotal& part : thread.parts) {
            if (part.worst.state == JobState::Waking && part.misses > 0 && thread.isRealTime() &&
                thread.runtimeNs == 0) {
                misses += part.misses;
                worstNs = std::max(worstNs, part.worst.ns);
            }
        }
    }
    return misses == 0 ? ""
                       : "The board itself made " + counted(misses, "job") +
                             " miss, by delays of up to " + roundedNs(worstNs) +
                             " in which no task ran instead. The timer test with explained spikes "
                             "can show why.";
}

std::string findingsSentence(const Run& run, bool withFix) {
    if (run.totalMoments().samples == 0 || run.threads.empty()) {
        return {};
    }
    const std::vector<ProgramFinding> findings = findingsOfProgram(run);
    const ProgramFinding* first = mainFindingOf(run, findings);
    const std::string board = lateWakeUpsSentence(run);
    return (first == nullptr
                ? "No fault was found in the program."
                : (findings.size() > 1 ? "One of " + counted(findings.size(), "finding") + ": "
                                       : "") +
                      first->summary + (withFix ? " Fix: " + first->fix : "")) +
           (board.empty() ? "" : ' ' + board);
}

std::size_t mainSpikeOf(const Run& run) {
    const auto found = std::ranges::find(run.spikes, judgementOf(run).worstSeries, &Spike::series);
    return run.followsProgram() && found != run.spikes.end()
               ? static_cast<std::size_t>(found - run.spikes.begin())
               : 0;
}

} // namespace latlab
