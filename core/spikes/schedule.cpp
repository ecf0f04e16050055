#include "core/spikes/schedule.h"

#include "core/spikes/timer_interrupts.h"
#include <algorithm>
#include <map>
#include <utility>

namespace latlab {
namespace {

using RowKind = ScheduleRow::Kind;
using BarKind = ScheduleBar::Kind;

class ScheduleBuilder {
public:
    explicit ScheduleBuilder(const Spike& spike) : m_spike(spike) {
        m_schedule.fromNs = spike.startNs();
        m_schedule.toNs = spike.atNs;
    }

    void addJob(const JobTrace& job) {
        using Kind = JobTrace::Span::Kind;
        m_program = job.threads;
        threadRow({m_spike.task, job.name, job.priority}); // also if it never ran
        for (const auto& [kind, cpu, task, priority, startNs, endNs, name] : job.spans) {
            if (kind == Kind::Task) {
                addRunning(cpu, {task, name.empty() ? "unknown" : name, priority}, startNs, endNs);
            } else if (kind == Kind::Irq || kind == Kind::Softirq) {
                addInterrupt(cpu, {startNs, endNs, name,
                                   kind == Kind::Irq ? BarKind::Irq : BarKind::Softirq});
            } else if (job.threads.contains(task)) {
                add(threadRow({task, job.threads.at(task)}),
                    kind == Kind::Ready ? ScheduleBar{startNs, endNs, "ready", BarKind::Ready}
                    : kind == Kind::Faulting
                        ? ScheduleBar{startNs, endNs, "page fault", BarKind::Faulting}
                        : ScheduleBar{startNs, endNs,
                                      name.empty() ? "blocked" : "blocked in " + name,
                                      BarKind::Blocked});
            }
        }
        m_schedule.wakes = job.wakes;
        m_schedule.releases = job.releases;
        const JobTrace::Release own{m_spike.startNs(), m_spike.task, job.deadlineNs};
        if (std::ranges::count(job.releases, own) == 0) {
            m_schedule.releases.push_back(own);
        }
    }

    void addEvents(std::int64_t deadlineNs) {
        const Spike whole = withTimerInterrupts(m_spike);
        const int cpu = m_spike.cpu;
        const TracedTask waiter = taskIn(whole, whole.task);
        threadRow(waiter);
        m_schedule.releases = {{whole.startNs(), whole.task, deadlineNs}};
        bool isWoken = false;
        for (const TraceEvent& event : whole.events) {
            if (event.kind != TraceEvent::Kind::Waking) {
                continue;
            }
            m_schedule.wakes.push_back({event.atNs, cpu,
                                        (event.flags & TraceEvent::InIrq) != 0 ? 0 : event.task,
                                        event.id});
            if (event.id == waiter.id &&
                event.atNs >=
                    whole.startNs() - std::min<std::int64_t>(whole.latencyNs / 50, 20'000) &&
                event.atNs < whole.atNs && !std::exchange(isWoken, true)) {
                add(threadRow(waiter),
                    {event.atNs, whole.atNs, "woken, and waiting", BarKind::Ready});
            }
        }
        for (const TraceSegment& segment : segmentsOf(whole)) {
            const auto bar = [&](const std::string& name, BarKind kind) {
                return ScheduleBar{segment.startNs, segment.endNs, name, kind};
            };
            if (segment.opening == nullptr) {
                if (segment.endNs > whole.startNs()) { // what came before the excerpt is no loss
                    add(cpuRow(cpu), bar("lost events", BarKind::Lost));
                }
            } else if (!segment.irq.empty() || !segment.softirq.empty()) {
                addInterrupt(cpu, segment.irq.empty() ? bar(segment.softirq, BarKind::Softirq)
                                                      : bar(segment.irq, BarKind::Irq));
            } else if (segment.task.id != 0) {
                addRunning(cpu, segment.task, segment.startNs, segment.endNs);
            } else {
                add(cpuRow(cpu), bar(segment.sleep != nullptr && !segment.sleep->name.empty()
                                         ? segment.sleep->name
                                         : "idle",
                                     BarKind::Idle));
            }
        }
    }

    Schedule finish() {
        for (auto& [key, row] : m_rows) {
            if (row.kind == RowKind::Irqs) {
                row.title = m_cpuCount > 1 ? "CPU " + std::to_string(row.cpu) + " interrupts"
                                           : "Interrupts";
            }
            m_schedule.rows.push_back(std::move(row));
        }
        std::ranges::stable_sort(m_schedule.rows, {}, [this](const ScheduleRow& row) {
            const bool isThread = row.kind > RowKind::Irqs;
            return std::tuple(isThread, isThread ? 0 : row.cpu,
                              m_spike.job && row.kind == RowKind::Own ? RowKind::Program : row.kind,
                              m_spike.job && row.kind != RowKind::Other ? std::int64_t{row.task.id}
                                                                        : -m_busyNs[row.task.id]);
        });
        return std::move(m_schedule);
    }

private:
    ScheduleRow& cpuRow(int cpu) {
        const auto [found, isNew] = m_rows.try_emplace(
            {RowKind::Cpu, cpu}, ScheduleRow{RowKind::Cpu, "CPU " + std::to_string(cpu), cpu});
        m_cpuCount += isNew ? 1 : 0;
        return found->second;
    }

    ScheduleRow& threadRow(const TracedTask& task) {
        const RowKind kind = task.id == m_spike.task       ? RowKind::Own
                             : m_program.contains(task.id) ? RowKind::Program
                                                           : RowKind::Other;
        ScheduleRow& row =
            m_rows.try_emplace({kind, task.id}, ScheduleRow{kind, task.name, 0, task})
                .first->second;
        row.task = row.task.priority ? row.task : task;
        return row;
    }

    void add(ScheduleRow& row, ScheduleBar bar) {
        if (bar.endNs <= bar.startNs) {
            return;
        }
        m_schedule.fromNs = std::min(m_schedule.fromNs, bar.startNs);
        m_schedule.toNs = std::max(m_schedule.toNs, bar.endNs);
        if (!row.bars.empty() && row.bars.back().endNs == bar.startNs &&
            row.bars.back().name == bar.name) {
            row.bars.back().endNs = bar.endNs;
        } else {
            row.bars.push_back(std::move(bar));
        }
    }

    void addRunning(int cpu, const TracedTask& task, std::int64_t startNs, std::int64_t endNs) {
        ScheduleRow& own = threadRow(task);
        const BarKind kind = own.kind == RowKind::Own       ? BarKind::Own
                             : own.kind == RowKind::Program ? BarKind::Program
                                                            : BarKind::Other;
        add(own, {startNs, endNs, task.name, kind, task.id});
        add(cpuRow(cpu), {startNs, endNs, task.name, kind, task.id});
        m_busyNs[task.id] += std::max<std::int64_t>(
            std::min(endNs, m_spike.atNs) - std::max(startNs, m_spike.startNs()), 0);
    }

    void addInterrupt(int cpu, const ScheduleBar& bar) {
        cpuRow(cpu);
        add(m_rows.try_emplace({RowKind::Irqs, cpu}, ScheduleRow{RowKind::Irqs, {}, cpu})
                .first->second,
            bar);
    }

    const Spike& m_spike;
    Schedule m_schedule;
    std::map<int, std::string> m_program;
    std::map<std::pair<RowKind, int>, ScheduleRow> m_rows;
    std::map<int, std::int64_t> m_busyNs; ///< During the spike.
    int m_cpuCount = 0;
};

} // namespace

const ScheduleRow* Schedule::rowOf(int task) const {
    const auto found = std::ranges::find_if(
        rows, [&](const ScheduleRow& row) { return task != 0 && row.task.id == task; });
    return found == rows.end() ? nullptr : &*found;
}

const ScheduleRow* Schedule::wakerOf(const JobTrace::Wake& wake) const {
    const ScheduleRow* found = nullptr;
    for (const ScheduleRow& row : rows) {
        const bool isIts =
            row.kind == RowKind::Cpu || (row.kind == RowKind::Irqs && wake.waker == 0);
        found = isIts && row.cpu == wake.cpu ? &row : found;
    }
    const ScheduleRow* thread = rowOf(wake.waker);
    return thread != nullptr ? thread : found;
}

Schedule scheduleOf(const Spike& spike, std::int64_t deadlineNs) {
    ScheduleBuilder builder(spike);
    if (spike.job) {
        builder.addJob(*spike.job);
    } else if (spike.task != 0) {
        builder.addEvents(deadlineNs);
    }
    return builder.finish();
}

} // namespace latlab
