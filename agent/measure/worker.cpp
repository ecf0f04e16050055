#include "agent/measure/worker.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/wire/wire.h"
#include "agent/measure/measuring_thread.h"
#include "agent/system/residency.h"

#include <algorithm>
#include <malloc.h>

namespace latlab::agent {
namespace {

/// Keyed by the task's number in the plan.
using Threads = std::map<std::size_t, MeasuringThread>;

SeriesInfo describeSeries(const TestPlan& plan, std::size_t index, const Threads& threads) {
    const PlannedSeries& planned = plan.series[index];
    SeriesInfo series = planned.info;
    if (planned.intervalNs > 0) {
        series.effective.set(key::interval, Nanoseconds(planned.intervalNs));
    }
    if (!planned.task || !threads.contains(*planned.task)) {
        return series;
    }
    const auto& granted = threads.at(*planned.task).granted();
    const std::string number = std::to_string(index);
    std::string name = "Thread " + number;
    if (granted.cpus.size() == 1) {
        series.cpu = granted.cpus.front();
        const std::string cpu = "CPU " + std::to_string(granted.cpus.front());
        const auto sharing = std::ranges::count_if(plan.series, [&](const PlannedSeries& other) {
            return other.info.quantity == series.quantity && other.task &&
                   threads.contains(*other.task) &&
                   threads.at(*other.task).granted().cpus == granted.cpus;
        });
        name = sharing == 1 ? cpu : cpu + " thread " + number;
    }
    series.key = series.key.empty() ? "thread" + number : series.key;
    series.name = series.name.empty() ? name : series.name;
    series.effective.values.insert({{"policy", policyName(granted.scheduling.policy)},
                                    {"priority", granted.scheduling.priority},
                                    {"cpus", formatCpuList(granted.cpus)},
                                    {"timer_slack", Nanoseconds(granted.timerSlackNs)}});
    if (granted.scheduling.policy == SCHED_DEADLINE) {
        series.effective.set(key::runtime, Nanoseconds(granted.scheduling.runtimeNs));
    }
    return series;
}

void warnOnce(RunSetup& setup, const std::string& id, const std::string& message) {
    if (std::ranges::count(setup.warnings, id, &Warning::id) == 0) {
        setup.warnings.push_back({id, message});
    }
}

/// Throws, or warns, where a thread did not get what it asked for.
void review(const MeasuringThread::Granted& granted, const ThreadPlan& plan, bool fallback,
            RunSetup& setup) {
    if (granted.policyError != 0) {
        const Failure refusal =
            explainRefusal(plan.scheduling, granted.policyError, currentRights());
        if (!fallback) {
            throw Failure(refusal);
        }
        warnOnce(setup, "not-realtime",
                 "These are the results of a normal thread (SCHED_OTHER). " + refusal.message +
                     " " + refusal.fix);
    } else if (granted.scheduling.policy == SCHED_OTHER) {
        warnOnce(setup, "not-realtime",
                 "These are the results of a normal thread (SCHED_OTHER), as requested. They "
                 "include up to " +
                     exactTime(Nanoseconds(granted.timerSlackNs)) +
                     " of timer slack. Choose the policy fifo (SCHED_FIFO) to measure real-time "
                     "latency.");
    }
    if (granted.cpus != plan.cpus) {
        warnOnce(
            setup, "not-pinned",
            "The threads may run on any of CPUs " + formatCpuList(granted.cpus) +
                (granted.scheduling.policy == SCHED_DEADLINE
                     ? ": the kernel pins SCHED_DEADLINE threads only inside a cpuset partition."
                     : ": the kernel refused the affinity."));
    }
}

void warnOfIdleCpus(const Settings& settings, RunSetup& setup) {
    CpuList idle = parseCpuList(settings.get(key::cpus));
    for (const SeriesInfo& series : setup.series) {
        idle = without(idle, parseCpuList(series.effective.valueOr(key::cpus, "")));
    }
    if (!idle.empty()) {
        warnOnce(setup, "cpus-not-measured",
                 "The test has fewer measuring threads than chosen CPUs, so CPU " +
                     formatCpuList(idle) + " is not measured.");
    }
}

void settleMemory(const Settings& settings, RunSetup& setup) {
    setup.effective.set(key::mlockall, settings.get(key::mlockall) && lockMemory(setup.warnings));
    if (!settings.get(key::mlockall)) {
        warnOnce(setup, "memory-not-locked",
                 "Memory is not locked, as requested, so page faults may add to the latencies.");
    }
}

/// Returns whether any of the tasks is a measuring task.
bool startTasks(const Settings& settings, const TestPlan& plan, std::size_t worker,
                const SharedCounters& counters, Threads& threads, RunSetup& setup) {
    bool measures = false;
    for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
        const Task& task = plan.tasks[i];
        if (task.worker != worker) {
            continue;
        }
        const auto& granted = threads.try_emplace(i, task, counters).first->second.granted();
        if (task.plan) {
            review(granted, *task.plan, settings.valueOr(key::fallback, false), setup);
            measures = true;
        }
        if (granted.failure) {
            throw Failure(*granted.failure);
        }
    }
    return measures;
}

void report(int socket, const Reply& reply) {
    const std::string line = encodeMessage(reply) + '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t written = write(socket, rest.data(), rest.size());
        if (written <= 0) {
            _exit(1);
        }
        rest.remove_prefix(static_cast<std::size_t>(written));
    }
}

} // namespace

void runWorker(const Settings& settings, const TestPlan& plan, std::size_t worker,
               const SharedCounters& counters, int socket) {
    mallopt(M_ARENA_MAX, 1); // each further arena is 64 MiB of address space to lock
    armSpinGuard();
    Threads threads;
    Descriptor dmaLatency;
    try {
        RunSetup setup{{}, plan.effective, plan.warnings};
        const bool measures = startTasks(settings, plan, worker, counters, threads, setup);
        for (std::size_t i = 0; i < plan.series.size(); ++i) {
            setup.series.push_back(describeSeries(plan, i, threads));
        }
        counters.touch();
        if (measures) {
            settleMemory(settings, setup);
        }
        if (plan.steering) { // each series is a process with one thread
            setup.series.at(worker).effective.set(key::mlockall,
                                                  setup.effective.get(key::mlockall));
        } else if (worker == 0) {
            warnOfIdleCpus(settings, setup);
        }
        if (worker == 0) {
            if (settings.get(key::dmaLatency)) {
                dmaLatency = holdDmaLatency(setup.warnings);
            }
            setup.effective.set(key::dmaLatency, static_cast<bool>(dmaLatency));
        }
        for (auto& [task, thread] : threads) {
            thread.release();
        }
        report(socket, {.setup = setup});
    } catch (const Failure& failure) {
        report(socket, {.failure = failure});
        _exit(1);
    }
    for (const auto& [task, thread] : threads) {
        thread.join();
    }
    _exit(0);
}

} // namespace latlab::agent
