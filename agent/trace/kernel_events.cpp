#include "agent/trace/kernel_events.h"

#include "agent/system/files.h"
#include <array>

namespace latlab::agent {

using EventKind = TraceEvent::Kind;

KernelEvents::KernelEvents(const TraceInstance& instance, const Choice& choice)
    : m_sleepingStates(sleepingStates(instance)) {
    addScheduler(instance, choice.wakingsIn != nullptr ? *choice.wakingsIn : instance);
    addInterrupts(instance);
    addCpusOwn(instance, choice);
    if (choice.idleStates && instance.has("power/cpu_idle")) {
        const EventFormat idle = instance.enable("power/cpu_idle");
        add(idle, {EventKind::IdleEntry, idle.field("state")});
    }
    const EventFormat timer = instance.enable("timer/hrtimer_expire_entry");
    add(timer, {.kind = EventKind::Timer,
                .function = timer.field("function"),
                .timer = timer.field("hrtimer"),
                .timerNow = timer.field("now")});
    if (choice.calls) {
        const EventFormat call = instance.format("ftrace/function");
        add(call, {.kind = EventKind::Call, .function = call.field("ip")});
        instance.set("current_tracer", "function");
    }
}

void KernelEvents::add(const EventFormat& format, const Layout& layout) {
    const auto type = static_cast<std::uint16_t>(format.type());
    m_layouts.push_back(layout);
    m_positions.resize(std::max<std::size_t>(m_positions.size(), type + 1));
    m_positions[type] = static_cast<std::uint8_t>(m_layouts.size());
}

void KernelEvents::addScheduler(const TraceInstance& instance, const TraceInstance& wakingsIn) {
    const EventFormat waking = wakingsIn.enable(wakingEventOf(wakingsIn));
    add(waking,
        {EventKind::Waking, waking.field("pid"), waking.field("prio"), waking.field("comm")});
    const EventFormat change = instance.enable("sched/sched_switch");
    add(change, {.kind = EventKind::SwitchOut,
                 .id = change.field("prev_state"),
                 .value = change.field("prev_prio"),
                 .name = change.field("prev_comm"),
                 .hasSecond = true});
    m_layouts.push_back({EventKind::SwitchIn, change.field("next_pid"), change.field("next_prio"),
                         change.field("next_comm")});
}

void KernelEvents::addInterrupts(const TraceInstance& instance) {
    const EventFormat entry = instance.enable("irq/irq_handler_entry");
    add(entry,
        {.kind = EventKind::IrqEntry, .id = entry.field("irq"), .name = entry.field("name")});
    add(instance.enable("irq/irq_handler_exit"), {EventKind::IrqExit});
    for (const auto& [name, kind] : {std::pair("irq/softirq_entry", EventKind::SoftirqEntry),
                                     {"irq/softirq_exit", EventKind::SoftirqExit}}) {
        const EventFormat format = instance.enable(name);
        add(format, {kind, format.field("vec")});
    }
}

/// The interrupts that have no handler in the usual sense: x86's vectors, Arm's IPIs, and NMIs.
void KernelEvents::addCpusOwn(const TraceInstance& instance, const Choice& choice) {
    for (const std::string_view path :
         {"irq_vectors/local_timer", "irq_vectors/reschedule", "irq_vectors/call_function",
          "irq_vectors/call_function_single", "irq_vectors/irq_work", "irq_vectors/thermal_apic",
          "ipi/ipi"}) {
        const std::string event(path);
        const std::string_view name = path.substr(path.find('/') + 1);
        const bool isTimer = name == "local_timer";
        // Some kernels list an event that cannot be enabled.
        if ((choice.timerExit || !isTimer) && instance.has(event + "_entry") &&
            writeText(instance.path() + "/events/" + event + "_exit/enable", "1") == 0) {
            add(instance.format(event + "_exit"), {.kind = EventKind::IrqExit, .fixedName = name});
            if (choice.timerEntry || !isTimer) {
                add(instance.enable(event + "_entry"),
                    {.kind = EventKind::IrqEntry, .fixedName = name});
            }
        }
    }
    if (instance.has("nmi/nmi_handler")) { // it is written afterwards, with its length
        const EventFormat format = instance.enable("nmi/nmi_handler");
        add(format, {.kind = EventKind::IrqEntry,
                     .earlierBy = format.field("delta_ns"),
                     .fixedName = "NMI",
                     .hasSecond = true});
        m_layouts.push_back({EventKind::IrqExit});
    }
}

KernelEvent KernelEvents::read(const TraceRecord& record, const Layout& layout) const {
    static constexpr std::array softirqs{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                         "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    constexpr unsigned keptFlags =
        TraceEvent::NeedsResched | TraceEvent::InIrq | TraceEvent::InSoftirq;
    KernelEvent event{record.timeNs, layout.kind,
                      static_cast<std::uint16_t>(record.flags() & keptFlags), record.task()};
    switch (layout.kind) {
    case EventKind::SwitchOut:
    case EventKind::SwitchIn:
    case EventKind::Waking:
        event.id = valueAt<std::int32_t>(record.bytes, layout.id.offset);
        event.id = layout.kind != EventKind::SwitchOut  ? event.id
                   : (event.id & m_sleepingStates) == 0 ? 1
                                                        : 0;
        event.value = valueAt<std::int32_t>(record.bytes, layout.value.offset);
        event.name = record.room(layout.name);
        break;
    case EventKind::IrqEntry:
        event.id = layout.fixedName.empty() ? record.small(layout.id) : -1;
        event.name = layout.fixedName.empty() ? record.room(layout.name) : layout.fixedName;
        event.atNs -= record.number(layout.earlierBy);
        break;
    case EventKind::IrqExit:
        event.name = layout.fixedName;
        break;
    case EventKind::SoftirqEntry:
    case EventKind::SoftirqExit:
        event.id = record.small(layout.id);
        event.name = static_cast<std::size_t>(event.id) < softirqs.size() ? softirqs.at(event.id)
                                                                          : "unknown";
        break;
    case EventKind::Timer:
    case EventKind::Call:
        event.function = static_cast<std::uint64_t>(record.number(layout.function));
        event.timer = record.number(layout.timer);
        event.timerNowNs = record.number(layout.timerNow);
        event.id = static_cast<int>(event.timerNowNs & INT32_MAX);
        break;
    case EventKind::IdleEntry:
        event.id = record.small(layout.id);
        event.kind = event.id < 0 ? EventKind::IdleExit : EventKind::IdleEntry;
        break;
    default:
        break;
    }
    return event;
}

} // namespace latlab::agent
