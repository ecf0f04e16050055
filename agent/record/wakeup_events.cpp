#include "agent/record/wakeup_events.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/spike.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/trace/symbols.h"

namespace latlab::agent {

std::string WakeupEvents::preemptedFilter() const {
    return "!(prev_state & " + std::to_string(m_sleepingStates) + ") && " + m_tasks.filter("prev_");
}

WakeupEvents::TaskFields::TaskFields(const EventFormat& format, const std::string& prefix)
    : id(format.field(prefix + "pid")), priority(format.field(prefix + "prio")),
      name(format.field(prefix + "comm")) {}

WakeupEvents::WakeupEvents(Tracing& tracing, const CpuList& cpus, const TaskChoice& tasks,
                           bool byTriggers)
    : m_tasks(tasks), m_instance(tracing.addInstance("")),
      m_sleepingStates(sleepingStates(m_instance)) {
    m_instance.prepareBuffers(cpus, 2048);
    // While tracing is off, the kernel still runs the triggers, but stamps their events in a spare
    // buffer with another clock. A wake-up from that time would be paired with a later switch.
    m_instance.set("tracing_on", "1");
    byTriggers ? enableTriggers(tracing) : enableTracepoints();
    enableTimers();
    if (m_instance.has("sched/sched_pi_setprio")) {
        const EventFormat format =
            m_instance.enable("sched/sched_pi_setprio", "oldprio < 100 && newprio >= 100");
        m_demotedType = format.type();
        m_demoted = format.field("pid");
    }
    m_completeSinceNs = nowNs();
}

void WakeupEvents::enableTimers() {
    // These are the timers that wake programs. The filter keeps the tick and the like out.
    const KernelSymbols symbols;
    std::vector<std::string> terms;
    for (const char* function :
         {"hrtimer_wakeup", "timerfd_tmrproc", "posix_timer_fn", "it_real_fn"}) {
        if (const std::uint64_t address = symbols.addressOf(function); address != 0) {
            terms.push_back("function == " + std::to_string(address));
#ifdef __arm__ // a pointer to Thumb code has bit 0 set, which kallsyms leaves out
            terms.push_back("function == " + std::to_string(address | 1U));
#endif
        }
    }
    const std::string functions =
        symbols.addressOf("hrtimer_wakeup") != 0 ? join(terms, " || ") : "function != 0";
    const std::string owners = m_tasks.runningFilter();
    const EventFormat started = m_instance.enable(
        "timer/hrtimer_start", '(' + functions + (owners.empty() ? "" : ") && (" + owners) + ')');
    const EventFormat fired = m_instance.enable("timer/hrtimer_expire_entry", functions);
    m_started = {started.type(), started.field("hrtimer"), started.field("softexpires")};
    m_fired = {fired.type(), fired.field("hrtimer"), fired.field("now")};
}

void WakeupEvents::enableTracepoints() {
    const EventFormat waking = m_instance.enable(wakingEventOf(m_instance), m_tasks.filter(""));
    const EventFormat change = m_instance.enable(
        "sched/sched_switch", '(' + m_tasks.filter("next_") + ") || (" + preemptedFilter() + ')');
    m_wakingType = waking.type();
    m_switchType = change.type();
    m_woken = {waking, ""};
    m_previous = {change, "prev_"};
    m_next = {change, "next_"};
    m_state = change.field("prev_state");
}

/// The triggers hand each pair over as one event, and keep no histogram: a table would lose the
/// time of the maximum, and printing it ten times a second would cost more than the tracing.
void WakeupEvents::enableTriggers(Tracing& tracing) {
    const std::string change = "sched/sched_switch";
    const auto pairFrom = [&](const std::string& variable, const std::string& source) {
        const std::string event = "latlab_" + variable + '_' + std::to_string(getpid());
        tracing.addSynthetic(event + " u64 delay; pid_t task_pid");
        tracing.addTrigger(m_instance, change,
                           "hist:keys=next_pid:since_" + variable + "=common_timestamp-$" +
                               variable + ":clock=mono:onmatch(sched." + source + ")." + event +
                               "($since_" + variable + ",next_pid) if " + m_tasks.filter("next_"));
        return m_instance.enable("synthetic/" + event);
    };
    tracing.addTrigger(m_instance, "sched/sched_waking",
                       "hist:keys=pid:woken=common_timestamp:clock=mono if " + m_tasks.filter(""));
    const EventFormat paired = pairFrom("woken", "sched_waking");
    // Reading the variable clears it, so this discards the wake-up of a task that never slept.
    tracing.addTrigger(m_instance, change,
                       "hist:keys=prev_pid:unused=common_timestamp-$woken:clock=mono if " +
                           preemptedFilter());
    tracing.addTrigger(m_instance, change,
                       "hist:keys=prev_pid:left=common_timestamp:clock=mono if " +
                           preemptedFilter());
    m_resumedType = pairFrom("left", "sched_switch").type();
    m_pairedType = paired.type();
    m_next.id = paired.field("task_pid");
    m_delay = paired.field("delay");
}

void WakeupEvents::addIfChosen(WakeupStep step, const TraceRecord& record, const TaskFields& fields,
                               std::vector<WakeupStep>& steps) const {
    const std::string_view name = record.text(fields.name);
    step.task = record.small(fields.id);
    step.priority = record.small(fields.priority);
    if (m_tasks.includes(step.task, step.priority, name)) {
        name.copy(step.name.data(), step.name.size() - 1);
        steps.push_back(step);
    }
}

/// Copying a field in a trigger is expensive, so the name and the priority are looked up here.
void WakeupEvents::addPaired(WakeupStep step, const TraceRecord& record,
                             std::vector<WakeupStep>& steps) {
    step.task = record.small(m_next.id);
    if (m_known.size() > 10'000) {
        m_known.clear();
    }
    KnownTask& known = m_known[step.task];
    if (step.atNs > known.untilNs) {
        // The kernel's filter has already checked the priority and, for an ended task, the name.
        if (const auto thread = readThread(step.task, step.task)) {
            known = {.isChosen = m_tasks.includes(step.task, 0, thread->name.substr(0, 15)),
                     .priority = kernelPriorityOf(*thread)};
            thread->name.copy(known.name.data(), known.name.size() - 1);
        } else if (known.untilNs == INT64_MIN) {
            known.isChosen = m_tasks.includes(step.task, 0, "") || !m_tasks.runningFilter().empty();
            ("task " + std::to_string(step.task)).copy(known.name.data(), known.name.size() - 1);
        }
        known.untilNs = step.atNs + (known.isChosen ? 2'000'000'000 : 50'000'000);
    }
    if (known.isChosen) {
        step.name = known.name;
        step.priority = known.priority;
        steps.push_back(step);
    }
}

void WakeupEvents::decode(const TraceRecord& record, int cpu, std::vector<WakeupStep>& steps) {
    using Kind = WakeupStep::Kind;
    const int type = record.type();
    const auto stepOf = [&](Kind kind, std::int64_t timeNs = 0, std::int64_t timer = 0) {
        return WakeupStep{record.timeNs, kind, record.task(), timeNs, timer, cpu};
    };
    if (type == m_started.type) {
        // A timer that an interrupt starts does not belong to the interrupted task.
        if ((record.flags() & (TraceEvent::InIrq | TraceEvent::InSoftirq)) == 0) {
            steps.push_back(stepOf(Kind::TimerStarted, record.number(m_started.time),
                                   record.number(m_started.timer)));
        }
    } else if (type == m_fired.type) {
        steps.push_back(
            stepOf(Kind::TimerFired, record.number(m_fired.time), record.number(m_fired.timer)));
    } else if (type == m_demotedType) {
        steps.push_back({record.timeNs, Kind::Demoted, record.small(m_demoted)});
    } else if (type == m_pairedType || type == m_resumedType) {
        addPaired(
            stepOf(type == m_pairedType ? Kind::RanLate : Kind::Resumed, record.number(m_delay)),
            record, steps);
    } else if (type == m_wakingType) {
        addIfChosen(stepOf(Kind::Woken), record, m_woken, steps);
    } else if (type == m_switchType) {
        if ((record.number(m_state) & m_sleepingStates) == 0) {
            addIfChosen(stepOf(Kind::Preempted), record, m_previous, steps);
        }
        addIfChosen(stepOf(Kind::Ran), record, m_next, steps);
    }
}

bool WakeupEvents::isChosen(int tid) const {
    const auto thread = readThread(tid, tid);
    return thread &&
           m_tasks.includes(tid, thread->isRealTime() ? 0 : firstNormalPriority, thread->name);
}

std::vector<int> WakeupEvents::pairedTasks() const {
    std::vector<int> tids;
    for (const auto& [tid, known] : m_known) {
        if (known.isChosen) {
            tids.push_back(tid);
        }
    }
    return tids;
}

std::int64_t WakeupEvents::dropped() const {
    const std::string table =
        m_pairedType < 0
            ? ""
            : readText(m_instance.path() + "/events/sched/sched_waking/hist", 1U << 20U)
                  .value_or("");
    const auto last = table.rfind("Dropped:");
    return last == std::string::npos
               ? 0
               : parseInteger(fieldIn(table.substr(last), "Dropped").value_or("")).value_or(0);
}

} // namespace latlab::agent
