#include "core/spikes/explanation.h"

#include "core/spikes/stack.h"
#include "core/spikes/timer_interrupts.h"
#include "core/util/lists.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace latlab {
namespace {

/// A gap between events up to this long is the kernel's own path from one to the next. For a longer
/// gap in which nothing should take time, the trace cannot say where the time went.
constexpr std::int64_t longestPathNs = 50'000;

/// The same for the interrupts whose work is small and known, such as the tick.
constexpr std::int64_t longestRoutineNs = 250'000;

bool isRoutine(const std::string& irq) {
    return irq == "local_timer" || irq == "arch_timer" || irq == "reschedule";
}

bool has(const TraceEvent* event, TraceEvent::Flag flag) {
    return event != nullptr && (event->flags & flag) != 0;
}

bool is(const TraceEvent* event, TraceEvent::Kind kind) {
    return event != nullptr && event->kind == kind;
}

/// A time range of the spike in which one task had to run: the waiting task, or before that the
/// thread that was to wake it.
struct WaitLink {
    TracedTask task;
    const TraceEvent* waking = nullptr; ///< Null if this CPU did not wake it during the spike.
    std::int64_t untilNs = 0;
};

class SpikeJudge {
public:
    SpikeJudge(const Spike& spike, Explanation& result)
        : m_spike(spike), m_segments(segmentsOf(spike)), m_result(result) {
        findLinks();
        findLimit();
        const TraceEvent* waking = m_links.back().waking;
        const bool byInterrupt = has(waking, TraceEvent::InIrq);
        if (const auto& late = spike.lateStack; late && late->task != 0) {
            result.stack = spike.stack;
            result.stackOwner = taskIn(spike, late->task);
            m_wasInUserSpace = spike.stack.empty();
            if (byInterrupt && isOneInterrupt(waking->atNs, late->atNs)) {
                findIrqsOff(*waking);
            }
        } else if (byInterrupt && !late) {
            result.stack = interruptedFrames(spike.stack);
            result.stackOwner = taskIn(spike, waking->task);
            m_wasInUserSpace = interruptedUserSpace(spike.stack);
            findIrqsOff(*waking);
        }
    }

    void judge() {
        for (const TraceSegment& segment : m_segments) {
            follow(segment.opening);
            const std::int64_t startNs = std::max(segment.startNs, m_spike.startNs());
            if (const std::int64_t ns = std::min(segment.endNs, m_spike.atNs) - startNs; ns > 0) {
                m_result.lostEvents = m_result.lostEvents || segment.opening == nullptr;
                judge(segment, ns);
            }
        }
    }

private:
    [[nodiscard]] const TraceEvent* firstWaking(int task, std::int64_t untilNs) const {
        const auto found = std::ranges::find_if(m_spike.events, [&](const TraceEvent& event) {
            return event.kind == TraceEvent::Kind::Waking && event.id == task &&
                   event.atNs >= m_spike.startNs() && event.atNs <= untilNs;
        });
        return found == m_spike.events.end() ? nullptr : &*found;
    }

    [[nodiscard]] bool isOneInterrupt(std::int64_t oneNs, std::int64_t otherNs) const {
        return std::ranges::none_of(m_spike.events, [&](const TraceEvent& event) {
            return event.kind == TraceEvent::Kind::IrqEntry &&
                   event.atNs > std::min(oneNs, otherNs) && event.atNs <= std::max(oneNs, otherNs);
        });
    }

    void findLinks() {
        m_links = {{m_result.waiter, firstWaking(m_spike.task, m_spike.atNs), m_spike.atNs}};
        for (const TraceEvent* waking = m_links.front().waking;
             m_links.size() < 4 && waking != nullptr && waking->task != 0 &&
             !has(waking, TraceEvent::InIrq);
             waking = m_links.front().waking) {
            const TraceEvent* earlier = firstWaking(waking->task, waking->atNs);
            if (earlier == nullptr && has(waking, TraceEvent::InSoftirq)) {
                break; // the softirq only borrowed that task's stack
            }
            m_links.insert(m_links.begin(), {taskIn(m_spike, waking->task), earlier, waking->atNs});
        }
    }

    /// The timer that ends the throttling shows which limit caused it.
    void findLimit() {
        const bool isOrdinary = m_result.waiter.priority >= firstNormalPriority;
        for (const TraceEvent& event : m_spike.events) {
            if (event.kind != TraceEvent::Kind::Timer || event.atNs > m_spike.atNs) {
                continue;
            }
            const bool during = event.atNs >= m_spike.startNs();
            m_timerFired = m_timerFired || during;
            if (!isOrdinary && during && event.name == "sched_rt_period_timer") {
                m_limit = "real-time throttling";
            } else if (isOrdinary && event.name == "sched_cfs_period_timer" &&
                       m_spike.atNs - event.atNs < m_spike.latencyNs / 10) { // not another cgroup's
                m_limit = "a cgroup's CPU quota";
            } else if (!isOrdinary && event.name == "dl_task_timer" && m_limit.empty() &&
                       (m_spike.pinned || m_result.waiter.priority < 0)) {
                m_limit = m_result.waiter.priority < 0 ? "its deadline budget" : "the fair server";
            }
        }
    }

    /// A blocked interrupt fires as soon as interrupts are enabled again. So the long gap before it
    /// was an interrupts-off section, if the stack shows that it fired at exactly that place.
    void findIrqsOff(const TraceEvent& waking) {
        std::int64_t longestNs = 0;
        std::int64_t sinceNs = 0;
        for (const TraceSegment& segment : m_segments) {
            const std::int64_t ns = segment.endNs - std::max(segment.startNs, m_spike.startNs());
            if (ns <= 0 || segment.endNs > waking.atNs || !segment.irq.empty()) {
                continue;
            }
            if (ns > longestNs && segment.opening != nullptr && segment.task.id == waking.task &&
                has(segment.closing, TraceEvent::InIrq) && segment.softirq.empty()) {
                m_irqsOff = &segment;
                longestNs = ns;
                sinceNs = 0;
            } else if (segment.softirq.empty()) {
                sinceNs += ns;
            }
        }
        if (!endsIrqsOff(m_result.stack) || sinceNs > longestNs / 4) {
            m_irqsOff = nullptr;
        }
    }

    /// A task can raise its priority while it runs, as under a priority-ceiling mutex, and no event
    /// shows that. The only sign is that the wake-up does not request a reschedule.
    void followRank(const TraceEvent* event) {
        if (event == nullptr || is(event, TraceEvent::Kind::SwitchIn)) {
            m_wasWoken = false;
            m_outranks = false;
        } else if (event == m_links.back().waking) {
            m_wasWoken = m_spike.pinned && event->task != 0 && has(event, TraceEvent::InIrq);
        } else if (is(event, TraceEvent::Kind::IrqExit) && std::exchange(m_wasWoken, false)) {
            m_outranks = !has(event, TraceEvent::NeedsResched);
        }
    }

    void follow(const TraceEvent* event) {
        followRank(event);
        if (is(event, TraceEvent::Kind::SwitchOut) && event->id == 0) {
            m_readySinceNs.erase(event->task);
        } else if (is(event, TraceEvent::Kind::SwitchOut)) {
            m_readySinceNs[event->task] = event->atNs;
        } else if (is(event, TraceEvent::Kind::Waking)) {
            m_readySinceNs[event->id] = event->atNs;
        }
    }

    void add(SpikePart part, std::int64_t ns) {
        std::vector<SpikePart>& course = m_result.course;
        if (course.empty() || !course.back().isSameAs(part)) {
            course.push_back(std::move(part));
        }
        course.back().ns += ns;
    }

    void judge(const TraceSegment& segment, std::int64_t ns) {
        const WaitLink& link = *std::ranges::find_if(m_links, [&](const WaitLink& one) {
            return one.untilNs >= std::min(segment.endNs, m_spike.atNs);
        });
        const TracedTask& task = segment.task;
        const bool asleep = link.waking != nullptr && segment.endNs <= link.waking->atNs &&
                            !m_readySinceNs.contains(link.task.id);
        // A task that is not pinned may have waited on another CPU until this one became free.
        const bool mayBeElsewhere = !m_spike.pinned && link.waking == nullptr &&
                                    task.id != link.task.id &&
                                    !m_readySinceNs.contains(link.task.id) &&
                                    !has(segment.opening, TraceEvent::NeedsResched);
        if (segment.opening == nullptr || mayBeElsewhere ||
            (isRoutine(segment.irq) && ns > longestRoutineNs)) {
            add({}, ns);
        } else if (!segment.irq.empty()) {
            add({Blame::Irq, segment.irq}, ns);
        } else if (&segment == m_irqsOff) {
            add({Blame::IrqsOff, task.name, task}, ns);
        } else if (!segment.softirq.empty() && (!asleep || ns <= longestPathNs)) {
            add({Blame::Softirq, segment.softirq}, ns); // a softirq does not delay a timer IRQ
        } else if (task.id == m_spike.task) {
            add({ns <= longestPathNs ? Blame::Own : Blame::Unknown}, ns);
        } else if (task.id == link.task.id) {
            add({task.isIrqThread() ? Blame::Irq : Blame::Task, task.name, task}, ns);
        } else if (isWaitingForDevice(segment, link)) {
            add({Blame::Device}, ns);
        } else if (asleep || (segment.sleep != nullptr && link.waking == nullptr)) {
            judgeBeforeWaking(segment, ns);
        } else {
            judgeWaiting(segment, link, ns);
        }
    }

    /// A waking on another CPU is not in the trace, so a task that outranks the waiter may be to
    /// blame.
    [[nodiscard]] bool isWaitingForDevice(const TraceSegment& segment, const WaitLink& link) const {
        const bool outranks = segment.task.id != 0 && segment.task.priority <= link.task.priority;
        return m_spike.awaitsAnswer && !m_readySinceNs.contains(link.task.id) &&
               !has(segment.opening, TraceEvent::NeedsResched) &&
               (link.waking != nullptr || !outranks);
    }

    void judgeBeforeWaking(const TraceSegment& segment, std::int64_t ns) {
        const SpikePart late{m_timerFired ? Blame::TimerLate : Blame::Unknown};
        if (segment.sleep == nullptr) {
            return add(late, ns);
        }
        // Accept up to twice an idle state's stated latency: firmware tables are often optimistic.
        const std::int64_t claimedNs = std::int64_t{std::max(segment.sleep->value, 0)} * 1000;
        const std::int64_t wakingNs = ns <= 2 * claimedNs ? ns : claimedNs;
        if (wakingNs < ns) {
            add(late, ns - wakingNs);
        }
        if (wakingNs > 0) {
            add({Blame::IdleExit, segment.sleep->name}, wakingNs);
        }
    }

    /// Such a task is preempted on its return to user space, so it cannot have held the CPU.
    [[nodiscard]] bool wasInUserSpace(const TracedTask& task) const {
        return task.id == m_result.stackOwner.id && m_wasInUserSpace;
    }

    void judgeWaiting(const TraceSegment& segment, const WaitLink& link, std::int64_t ns) {
        const TracedTask& task = segment.task;
        const auto ready = m_readySinceNs.find(link.task.id);
        const bool isReady = ready != m_readySinceNs.end();
        const int needed = link.task.priority.value_or(firstNormalPriority);
        const bool isOrdinary = needed >= firstNormalPriority;
        const bool ranks = task.id != 0 && task.priority && link.task.priority;
        // The need-resched flag asks a task to leave the CPU, and stays set until schedule() runs.
        const bool toldToLeave = has(segment.opening, TraceEvent::NeedsResched) &&
                                 (!is(segment.closing, TraceEvent::Kind::IrqEntry) ||
                                  has(segment.closing, TraceEvent::NeedsResched));
        if (!isReady && !toldToLeave && link.waking != nullptr) {
            add({}, ns); // it has gone to sleep again, as for a lock
            return;
        }
        if (isOrdinary && link.task.id == m_spike.task && isReady && !m_limit.empty()) {
            add({Blame::Throttling, m_limit}, ns);
        } else if (ranks && (*task.priority <= needed || isOrdinary)) {
            add({task.isIrqThread() ? Blame::Irq : Blame::Task, task.name, task}, ns);
        } else if (m_outranks && !toldToLeave && !isOrdinary) {
            add({Blame::Task, task.name, {task.id, task.name}}, ns);
        } else if (task.id == 0 && ns <= longestPathNs) {
            add({Blame::IdleExit, "idle loop"}, ns);
        } else if (toldToLeave && ranks && (ns <= longestPathNs || !wasInUserSpace(task))) {
            add({Blame::KernelSection, task.name, task}, ns);
        } else if (const bool passedOver = m_spike.pinned && isReady &&
                                           segment.switchedInNs > ready->second && !isOrdinary;
                   !toldToLeave && isReady && (passedOver || !m_limit.empty())) {
            add({Blame::Throttling, m_limit.empty() ? "a limit on real-time work" : m_limit}, ns);
        } else {
            add({}, ns);
        }
    }

    const Spike& m_spike;
    std::vector<TraceSegment> m_segments;
    Explanation& m_result;
    std::vector<WaitLink> m_links; ///< In the order of time.
    std::map<int, std::int64_t> m_readySinceNs;
    const TraceSegment* m_irqsOff = nullptr;
    std::string m_limit;
    bool m_wasInUserSpace = false; ///< The owner of the stack.
    bool m_timerFired = false;
    bool m_wasWoken = false;
    bool m_outranks = false; ///< The running task outranks the waiter, whatever its events say.
};

SpikePart spikePartOf(const JobPart& part) {
    const TracedTask other{part.otherTid, part.other, part.otherPriority};
    switch (part.state) {
    case JobState::Running:
        return {Blame::Running, {}, {}, part.ns};
    case JobState::Waking:
        return {Blame::Waking, {}, {}, part.ns};
    case JobState::Faulting:
        return {Blame::Faulting, part.place, {}, part.ns};
    case JobState::Locked:
        return {Blame::Lock, part.other, other, part.ns};
    case JobState::Blocked:
        return {Blame::Blocked,
                part.call + (part.place.empty() ? "" : " on " + part.place),
                {},
                part.ns};
    case JobState::Behind:
        return {Blame::Behind, {}, {}, part.ns};
    case JobState::Preempted:
        break;
    }
    const bool isSoftirq =
        part.other.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos &&
        part.other != "NMI";
    return part.way == JobPart::Way::Interrupt
               ? SpikePart{isSoftirq ? Blame::Softirq : Blame::Irq, part.other, {}, part.ns}
               : SpikePart{Blame::Task, part.other.empty() ? "(several)" : part.other, other,
                           part.ns};
}

/// The agent has already split a job into its parts.
Explanation explainJob(const Spike& spike, const JobTrace& job) {
    Explanation result;
    result.parts = transformed(job.parts, spikePartOf);
    std::ranges::stable_sort(result.parts, std::greater(), &SpikePart::ns);
    result.cause = result.parts.at(0);
    result.waiter = {spike.task, job.name, job.priority};
    return result;
}

} // namespace

Explanation explain(const Spike& spike) {
    if (spike.job) {
        return explainJob(spike, *spike.job);
    }
    Explanation result;
    if (spike.task != 0) {
        result.waiter = taskIn(spike, spike.task);
        const Spike whole = withTimerInterrupts(spike);
        SpikeJudge(whole, result).judge();
    } else {
        result.course = {{.ns = spike.latencyNs}};
    }
    std::int64_t unknownNs = 0;
    for (const SpikePart& piece : result.course) {
        const auto same = std::ranges::find_if(
            result.parts, [&](const SpikePart& part) { return part.isSameAs(piece); });
        if (same == result.parts.end()) {
            result.parts.push_back(piece);
        } else {
            same->task = piece.ns > same->ns ? piece.task : same->task; // keep the busier task
            same->ns += piece.ns;
        }
        unknownNs += piece.isCause() ? 0 : piece.ns;
    }
    std::ranges::stable_sort(result.parts, std::greater(), &SpikePart::ns);
    const auto largest = std::ranges::find_if(result.parts, &SpikePart::isCause);
    result.cause = largest != result.parts.end() && 2 * unknownNs < spike.latencyNs
                       ? *largest
                       : SpikePart{.ns = unknownNs};
    const bool wasLate = !result.cause.isCause() && result.parts.front().blame == Blame::TimerLate;
    if (result.cause.task.id != result.stackOwner.id && !wasLate) { // an unrelated task's stack
        result.stack.clear();
    }
    return result;
}

std::string blameName(Blame blame) {
    constexpr std::array names{"task",      "kernel-section", "irq",     "softirq", "irqs-off",
                               "idle-exit", "throttling",     "running", "waking",  "faulting",
                               "lock",      "blocked",        "behind",  "device",  "timer-late",
                               "own",       "unknown"};
    return names.at(static_cast<std::size_t>(blame));
}

std::vector<Explanation> explainAll(std::span<const Spike> spikes) {
    return transformed(spikes, explain);
}

std::vector<RankedCause> rankCauses(std::span<const Explanation> explanations) {
    std::vector<RankedCause> ranking;
    for (std::size_t i = 0; i < explanations.size(); ++i) {
        const SpikePart& cause = explanations[i].cause;
        const auto same = std::ranges::find_if(
            ranking, [&](const RankedCause& ranked) { return ranked.cause.isSameAs(cause); });
        if (same == ranking.end()) {
            ranking.push_back({cause, 1, i});
        } else {
            same->cause.ns += cause.ns;
            ++same->spikes;
        }
    }
    return ranking;
}

} // namespace latlab
