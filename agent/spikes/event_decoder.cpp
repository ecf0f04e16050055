#include "agent/spikes/event_decoder.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <array>

namespace latlab::agent {

using EventKind = TraceEvent::Kind;

EventDecoder::EventDecoder(const TraceInstance& instance, const KernelSymbols& symbols,
                           bool withCalls) {
    const auto addNamed = [&](const EventFormat& format, EventKind kind, const char* field) {
        add(format, kind,
            [&symbols, address = format.field(field)](const TraceRecord& record,
                                                      TraceEvent& event) {
                event.name = symbols.nameAt(static_cast<std::uint64_t>(record.number(address)));
            });
    };
    addScheduler(instance);
    addInterrupts(instance);
    addCpusOwn(instance);
    addIdle(instance);
    addNamed(instance.enable("timer/hrtimer_expire_entry"), EventKind::Timer, "function");
    if (withCalls) {
        addNamed(instance.format("ftrace/function"), EventKind::Call, "ip");
        instance.set("current_tracer", "function");
    }
}

void EventDecoder::add(const EventFormat& format, EventKind kind, const Filler& fill) {
    m_readers[format.type()] = [=](const TraceRecord& record, TraceEvent event,
                                   std::vector<TraceEvent>& events) {
        event.kind = kind;
        if (fill) {
            fill(record, event);
        }
        events.push_back(std::move(event));
    };
}

void EventDecoder::addScheduler(const TraceInstance& instance) {
    const auto taskIn = [](const EventFormat& format, const std::string& prefix) -> Filler {
        return
            [id = format.field(prefix + "pid"), priority = format.field(prefix + "prio"),
             name = format.field(prefix + "comm")](const TraceRecord& record, TraceEvent& event) {
                event.id = record.small(id);
                event.value = record.small(priority);
                event.name = printable(record.text(name));
            };
    };
    const std::int64_t sleeping = sleepingStates(instance);
    const EventFormat waking = instance.enable(wakingEventOf(instance));
    add(waking, EventKind::Waking, taskIn(waking, ""));
    const EventFormat change = instance.enable("sched/sched_switch");
    m_readers[change.type()] =
        [previous = taskIn(change, "prev_"), next = taskIn(change, "next_"), sleeping,
         state = change.field("prev_state")](const TraceRecord& record, TraceEvent event,
                                             std::vector<TraceEvent>& events) {
            event.kind = EventKind::SwitchOut;
            previous(record, event);
            event.id = (record.number(state) & sleeping) == 0 ? 1 : 0;
            events.push_back(event);
            event.kind = EventKind::SwitchIn;
            next(record, event);
            events.push_back(std::move(event));
        };
}

void EventDecoder::addInterrupts(const TraceInstance& instance) {
    const EventFormat entry = instance.enable("irq/irq_handler_entry");
    add(entry, EventKind::IrqEntry,
        [number = entry.field("irq"), name = entry.field("name")](const TraceRecord& record,
                                                                  TraceEvent& event) {
            event.id = record.small(number);
            event.name = printable(record.text(name), 60);
        });
    add(instance.enable("irq/irq_handler_exit"), EventKind::IrqExit);
    for (const auto& [name, kind] : {std::pair("irq/softirq_entry", EventKind::SoftirqEntry),
                                     {"irq/softirq_exit", EventKind::SoftirqExit}}) {
        const EventFormat format = instance.enable(name);
        add(format, kind,
            [vector = format.field("vec")](const TraceRecord& record, TraceEvent& event) {
                static constexpr std::array names{"HI",      "TIMER",    "NET_TX",  "NET_RX",
                                                  "BLOCK",   "IRQ_POLL", "TASKLET", "SCHED",
                                                  "HRTIMER", "RCU"};
                event.id = record.small(vector);
                event.name = static_cast<std::size_t>(event.id) < names.size()
                                 ? names.at(event.id)
                                 : std::to_string(event.id);
            });
    }
}

/// The interrupts that have no handler in the usual sense: x86's vectors, Arm's IPIs, and NMIs.
void EventDecoder::addCpusOwn(const TraceInstance& instance) {
    for (const std::string name : {"irq_vectors/local_timer", "irq_vectors/reschedule",
                                   "irq_vectors/call_function", "irq_vectors/call_function_single",
                                   "irq_vectors/irq_work", "irq_vectors/thermal_apic", "ipi/ipi"}) {
        // Some kernels list an event that cannot be enabled.
        if (instance.has(name + "_entry") &&
            writeText(instance.path() + "/events/" + name + "_exit/enable", "1") == 0) {
            add(instance.format(name + "_exit"), EventKind::IrqExit);
            add(instance.enable(name + "_entry"), EventKind::IrqEntry,
                [name](const TraceRecord& /*record*/, TraceEvent& event) {
                    event.id = -1;
                    event.name = name.substr(name.find('/') + 1);
                });
        }
    }
    if (instance.has("nmi/nmi_handler")) { // it is written afterwards, with its length
        const EventFormat format = instance.enable("nmi/nmi_handler");
        m_readers[format.type()] =
            [length = format.field("delta_ns")](const TraceRecord& record, TraceEvent event,
                                                std::vector<TraceEvent>& events) {
                events.push_back({event.atNs - record.number(length), EventKind::IrqEntry,
                                  event.flags, event.task, -1, 0, "NMI"});
                event.kind = EventKind::IrqExit;
                events.push_back(std::move(event));
            };
    }
}

void EventDecoder::addIdle(const TraceInstance& instance) {
    if (!instance.has("power/cpu_idle")) {
        return;
    }
    const EventFormat format = instance.enable("power/cpu_idle");
    add(format, EventKind::IdleEntry,
        [state = format.field("state")](const TraceRecord& record, TraceEvent& event) {
            event.id = record.small(state);
            event.kind = event.id < 0 ? EventKind::IdleExit : EventKind::IdleEntry;
        });
}

void EventDecoder::decode(const TraceRecord& record, std::vector<TraceEvent>& events) const {
    constexpr unsigned keptFlags =
        TraceEvent::NeedsResched | TraceEvent::InIrq | TraceEvent::InSoftirq;
    if (record.bytes.empty()) {
        events.push_back({record.timeNs, EventKind::Lost});
    } else if (const auto reader = m_readers.find(record.type()); reader != m_readers.end()) {
        reader->second(record,
                       {record.timeNs, EventKind::Lost,
                        static_cast<std::uint16_t>(record.flags() & keptFlags), record.task()},
                       events);
    }
}

} // namespace latlab::agent
