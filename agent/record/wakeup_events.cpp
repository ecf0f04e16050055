#include "agent/record/wakeup_events.h"

#include "agent/protocol/kernel_text.h"
#include "agent/protocol/spike.h"
#include "agent/protocol/text.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/trace/symbols.h"

namespace latlab::agent {
namespace {

std::string preemptedFilter(const TaskChoice& tasks) {
    return "!(prev_state & 255) && " + tasks.filter("prev_");
}

} // namespace

WakeupEvents::TaskFields::TaskFields(const EventFormat& format, const std::string& prefix)
    : id(format.field(prefix + "pid")), priority(format.field(prefix + "prio")),
      name(format.field(prefix + "comm")) {}

WakeupEvents::WakeupEvents(Tracing& tracing, const CpuList& cpus, const TaskChoice& tasks,
                           bool byTriggers)
    : m_tasks(tasks), m_instance(tracing.addInstance("")) {
    m_instance.prepareBuffers(cpus, 2048);
    byTriggers ? enableTriggers(tracing) : enableTracepoints();
    enableTimers();
}

void WakeupEvents::enableTimers() {
    // These are the timers that wake programs. The filter keeps the tick and the like out.
    const KernelSymbols symbols;
    std::vector<std::string> terms;
    for (const char* function :
         {"hrtimer_wakeup", "timerfd_tmrproc", "posix_timer_fn", "it_real_fn"}) {
        if (const std::uint64_t address = symbols.addressOf(function); address != 0) {
            terms.push_back("function == " + std::to_string(address));
        }
    }
    m_sleeper = static_cast<std::int64_t>(symbols.addressOf("hrtimer_wakeup"));
    const std::string functions = m_sleeper != 0 ? join(terms, " || ") : "function != 0";
    const std::string owners = m_tasks.runningFilter();
    const EventFormat started = m_instance.enable(
        "timer/hrtimer_start", '(' + functions + (owners.empty() ? "" : ") && (" + owners) + ')');
    const EventFormat fired = m_instance.enable("timer/hrtimer_expire_entry", functions);
    m_started = {started.type(), started.field("hrtimer"), started.field("softexpires")};
    m_fired = {fired.type(), fired.field("hrtimer"), fired.field("now")};
    m_function = fired.field("function");
}

void WakeupEvents::enableTracepoints() {
    const EventFormat waking = m_instance.enable(wakingEventOf(m_instance), m_tasks.filter(""));
    const EventFormat change =
        m_instance.enable("sched/sched_switch", '(' + m_tasks.filter("next_") + ") || (" +
                                                    preemptedFilter(m_tasks) + ')');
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
    const std::string event = "latlab_" + std::to_string(getpid());
    const std::string elapsed = "common_timestamp-$woken:clock=mono";
    tracing.addSynthetic(event + " u64 delay; pid_t task_pid; int task_prio; char task_comm[16]");
    tracing.addTrigger(m_instance, "sched/sched_waking",
                       "hist:keys=pid:woken=common_timestamp:clock=mono if " + m_tasks.filter(""));
    tracing.addTrigger(m_instance, "sched/sched_switch",
                       "hist:keys=next_pid:waited=" + elapsed + ":onmatch(sched.sched_waking)." +
                           event + "($waited,next_pid,next_prio,next_comm) if " +
                           m_tasks.filter("next_"));
    // Reading the variable uses it up, so this forgets the wake-up of a task that never slept.
    tracing.addTrigger(m_instance, "sched/sched_switch",
                       "hist:keys=prev_pid:unused=" + elapsed + " if " + preemptedFilter(m_tasks));
    const EventFormat paired = m_instance.enable("synthetic/" + event);
    m_pairedType = paired.type();
    m_next = {paired, "task_"};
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

void WakeupEvents::decode(const TraceRecord& record, int cpu,
                          std::vector<WakeupStep>& steps) const {
    using Kind = WakeupStep::Kind;
    const int type = record.type();
    const auto stepOf = [&](Kind kind, std::int64_t timeNs = 0, std::int64_t timer = 0) {
        return WakeupStep{record.timeNs, kind, record.task(), timeNs, timer, cpu};
    };
    if (type == m_started.type) {
        // One that an interrupt starts does not belong to the task that it interrupted.
        if ((record.flags() & (TraceEvent::InIrq | TraceEvent::InSoftirq)) == 0) {
            steps.push_back(stepOf(Kind::TimerStarted, record.number(m_started.time),
                                   record.number(m_started.timer)));
        }
    } else if (type == m_fired.type) {
        steps.push_back(
            stepOf(record.number(m_function) == m_sleeper ? Kind::SleepEnded : Kind::TimerFired,
                   record.number(m_fired.time), record.number(m_fired.timer)));
    } else if (type == m_pairedType) {
        addIfChosen(stepOf(Kind::RanLate, record.number(m_delay)), record, m_next, steps);
    } else if (type == m_wakingType) {
        addIfChosen(stepOf(Kind::Woken), record, m_woken, steps);
    } else if (type == m_switchType) {
        if (stillRunnable(record.number(m_state))) {
            addIfChosen(stepOf(Kind::Preempted), record, m_previous, steps);
        }
        addIfChosen(stepOf(Kind::Ran), record, m_next, steps);
    }
}

bool WakeupEvents::isChosen(int tid) const {
    const auto thread = readThread(tid, tid);
    return thread &&
           m_tasks.includes(tid, thread->isRealTime() ? 0 : firstOrdinaryPriority, thread->name);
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
