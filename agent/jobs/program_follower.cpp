#include "agent/jobs/program_follower.h"

namespace latlab::agent {

ProgramFollower::ProgramFollower(const ProgramJobs::Rules& rules, std::size_t cpuCount,
                                 const std::set<int>& existing)
    : m_jobs(rules, m_threads, m_around) {
    m_blindUntilNs = rules.startNs - 1; // the trace begins a little earlier
    m_around.cpus.resize(cpuCount);
    for (const int tid : existing) {
        m_unseen[tid].readySinceNs = rules.startNs;
    }
}

void ProgramFollower::followUnseen(const KernelEvent& event, int cpu) {
    using Kind = TraceEvent::Kind;
    const auto found = event.kind > Kind::Waking
                           ? m_unseen.end()
                           : m_unseen.find(event.kind == Kind::SwitchOut ? event.task : event.id);
    if (found == m_unseen.end()) {
        return;
    }
    auto& [readySinceNs, longest] = found->second;
    if (event.kind == Kind::SwitchIn && readySinceNs > m_blindUntilNs &&
        event.atNs - readySinceNs > longest.responseNs()) {
        longest = {.releasedNs = readySinceNs, .endNs = event.atNs, .cpu = cpu};
    }
    readySinceNs = event.atNs;
}

[[gnu::always_inline]] inline FollowedThread* ProgramFollower::find(int tid) {
    auto& [knownTid, known] = m_recent[static_cast<unsigned>(tid) % m_recent.size()];
    if (knownTid != tid) [[unlikely]] {
        const auto found = m_threads.find(knownTid = tid);
        known = found == m_threads.end() || m_blinded.contains(tid) ? nullptr : &found->second;
    }
    return known;
}

FollowedThread* ProgramFollower::running(const Origin& origin) {
    if (origin.atNs < m_blindUntilNs) {
        return nullptr;
    }
    if (FollowedThread* known = find(origin.task)) {
        return known;
    }
    m_recent = {};
    const StintCutter cutter(m_around, origin.task, origin.cpu, origin.atNs);
    if (m_blinded.erase(origin.task) > 0) {
        m_threads.at(origin.task).cutter = cutter;
    } else {
        const Occupant& task = m_around.cpus[origin.cpu].history.task();
        const auto before = m_unseen.extract(origin.task);
        m_threads.emplace(
            origin.task,
            FollowedThread{cutter, origin.task, origin.atNs, !before, abiOf(origin.task),
                           task.task == origin.task ? task.name : decltype(task.name)(),
                           before ? std::optional(before.mapped().longestWait) : std::nullopt});
    }
    return &m_threads.at(origin.task);
}

void ProgramFollower::fireTimer(const KernelEvent& event, int cpu) {
    OwnTimer& timer = m_around.cpus[cpu].firing.emplace();
    const auto found = m_timers.find(event.timer);
    if (found == m_timers.end() || found->second.owner == 0) {
        return;
    }
    timer = std::exchange(found->second, {});
    timer.dueNs = std::min(timer.ownDueNs + clockShiftNs(event.atNs, event.timerNowNs), event.atNs);
    if (FollowedThread* owner = find(timer.owner)) {
        owner->cutter.timerFired(timer, event, cpu);
    }
}

void ProgramFollower::take(const KernelEvent& event, int cpu) {
    using Kind = TraceEvent::Kind;
    if (event.atNs < m_blindUntilNs) {
        return;
    }
    if (!m_unseen.empty()) {
        followUnseen(event, cpu);
    }
    if (event.kind == Kind::Waking) {
        if (FollowedThread* woken = find(event.id)) {
            woken->cutter.wake(event, cpu);
        }
        return;
    }
    Surroundings::Cpu& there = m_around.cpus[cpu];
    there.history.take(event);
    if (event.kind == Kind::Timer) {
        return fireTimer(event, cpu);
    }
    // Under PREEMPT_RT, an interrupt can come while a softirq runs a timer's function.
    if (event.kind != Kind::IrqEntry &&
        (event.kind != Kind::IrqExit || (event.flags & TraceEvent::InSoftirq) == 0)) {
        there.firing.reset();
    }
    if (FollowedThread* out = event.kind == Kind::SwitchOut ? find(event.task) : nullptr) {
        out->name = Occupant::of(Occupant::Kind::Task, event.name).name;
        out->cutter.switchOut(event.atNs, event.id == 1, event.value);
    } else if (FollowedThread* in = event.kind == Kind::SwitchIn ? find(event.id) : nullptr) {
        in->cutter.switchIn(event.atNs, cpu, event.value);
    }
}

void ProgramFollower::enterCall(const Origin& origin, std::int64_t number,
                                std::span<const std::uint64_t, 3> arguments) {
    if (FollowedThread* thread = running(origin)) {
        const Wait wait = Wait::of(systemCallOf(thread->abi, number), arguments);
        if (wait.is(SystemCall::Kind::Close)) {
            m_jobs.noteClose(wait.key, origin.atNs);
        }
        if (auto stint = thread->cutter.enterCall(origin.atNs, wait)) {
            m_jobs.take(*thread, std::move(*stint));
        }
    }
}

void ProgramFollower::leaveCall(const Origin& origin) {
    if (FollowedThread* thread = running(origin)) {
        if (thread->cutter.call().is(SystemCall::Kind::Exec)) { // it is another program now
            endThread(origin);
        } else {
            thread->cutter.leaveCall();
        }
    }
}

void ProgramFollower::setTimer(const Origin& origin, std::int64_t timer, std::int64_t dueNs) {
    constexpr std::size_t maxTimers = 10'000; // most are those of threads that have ended
    if (FollowedThread* thread = find(origin.task)) {
        if (m_timers.size() > maxTimers) {
            std::erase_if(m_timers, [this](const auto& entry) {
                return !m_threads.contains(entry.second.owner);
            });
        }
        if (m_timers.size() > maxTimers) {
            m_timers.clear();
        }
        thread->cutter.setTimer(m_timers[timer] = {timer, origin.task, origin.atNs, dueNs});
    }
}

void ProgramFollower::beginFault(const Origin& origin, std::uint64_t instruction,
                                 std::uint64_t address) {
    if (FollowedThread* thread = find(origin.task)) {
        thread->cutter.beginFault(origin.atNs, instruction, address);
    }
}

void ProgramFollower::endFault(const Origin& origin) {
    if (FollowedThread* thread = find(origin.task)) {
        thread->cutter.endFault(origin.atNs);
    }
}

void ProgramFollower::endThread(const Origin& origin) {
    if (const auto found = m_threads.find(origin.task); found != m_threads.end()) {
        m_jobs.noteExit(found->second, origin.atNs);
        m_jobs.completeTraces(origin.atNs, false);
        m_threads.erase(found);
    }
    m_recent = {};
    m_unseen.erase(origin.task);
    m_blinded.erase(origin.task);
}

void ProgramFollower::lose(std::int64_t untilNs) {
    m_blindUntilNs = std::max(m_blindUntilNs, untilNs);
    m_timers.clear();
    m_recent = {};
    for (Surroundings::Cpu& cpu : m_around.cpus) {
        cpu = {};
    }
    for (auto& [tid, thread] : m_threads) {
        ProgramJobs::forget(thread);
        m_blinded.insert(tid);
    }
}

void ProgramFollower::attend(std::int64_t atNs) {
    for (auto& [tid, thread] : m_threads) {
        if (!m_blinded.contains(tid)) {
            m_jobs.attend(thread, atNs);
        }
    }
    m_jobs.completeTraces(atNs, false);
}

void ProgramFollower::finish(std::int64_t atNs) {
    for (auto& [tid, thread] : m_threads) {
        if (!m_blinded.contains(tid)) {
            m_jobs.finish(thread, atNs);
        }
    }
    m_jobs.completeTraces(atNs, true);
    m_jobs.finish(atNs);
}

} // namespace latlab::agent
