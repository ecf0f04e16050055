#include "agent/record/sections.h"

#include "agent/measure/traced.h"
#include "agent/system/clock.h"
#include "agent/trace/ring.h"

namespace latlab::agent {
namespace {

struct SectionKind {
    int beginType = -1;
    int endType = -1;
    std::size_t firstSeries = 0;
};

/// Follows one CPU.
class SectionTimer {
public:
    SectionTimer(const TraceInstance& instance, int cpu, std::size_t position,
                 std::vector<SectionKind> kinds, const EventFormat& idle)
        : ring(instance, cpu), m_position(position), m_kinds(std::move(kinds)),
          m_idleType(idle.type()), m_idleState(idle.field("state")) {}

    void takePage(std::string_view page, const SharedCounters& counters) {
        if (PageCursor::followsLoss(page)) {
            m_beganNs = {};
        }
        PageCursor cursor(page, ring.longBytes());
        while (const auto record = cursor.next()) {
            take(*record, counters);
        }
    }

    TraceRing ring;

private:
    void take(const TraceRecord& record, const SharedCounters& counters) {
        const std::int64_t atNs = record.timeNs - counters.control().startNs;
        // An idle CPU delays no task, even if interrupts or preemption are off.
        const bool isIdle = record.type() == m_idleType;
        m_asleep = isIdle ? record.small(m_idleState) >= 0 : m_asleep;
        for (std::size_t i = 0; i < m_kinds.size(); ++i) {
            std::optional<std::int64_t>& beganNs = m_beganNs.at(i);
            if (record.type() == m_kinds[i].beginType) {
                beganNs = atNs;
            } else if (record.type() == m_kinds[i].endType || (isIdle && m_asleep)) {
                if (const auto since = std::exchange(beganNs, std::nullopt); since >= 0) {
                    counters.series()[m_kinds[i].firstSeries + m_position].record(atNs - *since,
                                                                                  atNs, 0);
                }
            }
        }
    }

    std::size_t m_position;
    std::vector<SectionKind> m_kinds;
    int m_idleType;
    TraceField m_idleState;
    std::array<std::optional<std::int64_t>, 2> m_beganNs{};
    bool m_asleep = false;
};

void readSections(std::vector<SectionTimer>& timers, const TraceInstance& instance,
                  std::size_t metric, std::int64_t durationNs, const SharedCounters& counters) {
    instance.set("tracing_on", "1");
    for (bool last = false; !last;) {
        sleepNs(10 * nsPerMs);
        last = timeIsUp(counters.control(), durationNs);
        std::int64_t lost = 0;
        for (SectionTimer& timer : timers) {
            timer.ring.drain(nowNs(),
                             [&](std::string_view page) { timer.takePage(page, counters); });
            lost += last ? timer.ring.lostEvents() : 0;
        }
        counters.control().metrics.at(metric) = lost;
    }
}

} // namespace

void addSections(TestPlan& plan, const TraceInstance& probe, const CpuList& cpus,
                 std::int64_t durationNs) {
    std::optional<TraceInstance> instance;
    std::vector<SectionKind> kinds;
    for (const auto& [event, suffix, quantity] :
         {std::tuple<std::string, const char*, const char*>("preemptirq/irq", " IRQs off",
                                                            "irqs_off"),
          {"preemptirq/preempt", " preemption off", "preemption_off"}}) {
        if (!probe.has(event + "_disable")) {
            continue;
        }
        if (!instance) {
            instance = plan.tracing->addInstance("-sections");
            instance->prepareBuffers(cpus, 4096);
        }
        kinds.push_back({instance->enable(event + "_disable").type(),
                         instance->enable(event + "_enable").type(), plan.series.size()});
        addTracedSeries(plan, cpus, quantity, suffix, quantity, 0);
    }
    plan.effective.set(key::sections, instance.has_value());
    if (!instance) {
        return;
    }
    const auto prepare = [=, idle = instance->enable("power/cpu_idle"),
                          metric = plan.metrics.size()]() -> Loop {
        runAheadOfLoads();
        const auto timers = std::make_shared<std::vector<SectionTimer>>();
        for (std::size_t i = 0; i < cpus.size(); ++i) {
            timers->emplace_back(*instance, cpus[i], i, kinds, idle);
        }
        return [=](const SharedCounters& counters) {
            readSections(*timers, *instance, metric, durationNs, counters);
        };
    };
    plan.metrics.emplace_back(lostSectionsMetric);
    plan.tasks.push_back({"latlab-sections", std::nullopt, prepare});
}

} // namespace latlab::agent
