// The pendulum test: a periodic controller balances a simulated pole, and is timed like the timer
// test. Each pendulum is a process, because mlockall covers a whole one.
#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/catalog/pendulum_scene.h"
#include "agent/common/physics/balancer.h"
#include "agent/measure/metronome.h"
#include "agent/system/residency.h"
#include "agent/tests/pendulum_scenes.h"

#include <sched.h>

namespace latlab::agent {
namespace {

using namespace describe;

void balance(Metronome& metronome, Balancer balancer, std::int64_t workNs, SideJob& sideJob,
             SharedPendulum& shared, SeriesCounter& counter) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(counter);
        balancer.cycleAt(beat.atNs);
        if (const int nudge = shared.nudge.exchange(0); nudge != 0) {
            balancer.nudge(nudge > 0);
        }
        counter.record(beat.lateNs, beat.atNs, beat.missed);
        shared.cycles.add({beat.atNs, beat.lateNs, balancer.falls(), balancer.state()});
        sideJob.run(beat.atNs);
        computeFor(workNs);
    }
    counter.dueAtNs = SeriesCounter::nothingDue;
    shared.over = true;
    sideJob.end();
    shared.requested.post();
}

void serveMemoryRequests(SharedPendulum& shared) {
    for (shared.requested.await(); !shared.over; shared.requested.await()) {
        const MemoryAction action = shared.pendingAction.exchange(MemoryAction::None);
        if (action != MemoryAction::None) {
            shared.actionError = action == MemoryAction::Lock ? lockAllMemory() : munlockall();
        }
    }
}

ThreadPlan planController(const Settings& settings, const CpuList& cpus) {
    ThreadPlan thread = planThreads(settings, {cpus.front()}).front();
    thread.cpus = cpus;
    // A normal thread waits for the CPU only if it wants more than its fair share.
    const std::int64_t tenths = sceneOf(settings) <= Scene::Priority ? 3 : 1;
    thread.workNs = thread.workNs > 0 ? thread.workNs : thread.intervalNs * tenths / 10;
    if (thread.scheduling.policy == SCHED_DEADLINE) { // waking is charged to the runtime too
        thread.scheduling.runtimeNs =
            static_cast<std::int64_t>(static_cast<double>(thread.intervalNs) * maxRealTimeFraction);
    }
    return thread;
}

void addPendulum(TestPlan& plan, const std::shared_ptr<PendulumSteering>& steering,
                 const Settings& settings, std::size_t series, const ThreadPlan& thread,
                 const SideJobMaker& makeSideJob) {
    SharedPendulum& shared = steering->shared(series);
    const auto prepareController = [&settings, &shared, steering, series, thread,
                                    makeSideJob]() -> Loop {
        steering->touch();
        shared.pid = getpid();
        shared.tid = gettid();
        const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
        const std::shared_ptr<SideJob> sideJob = makeSideJob();
        const Balancer balancer(settings.get(key::pole), static_cast<std::uint32_t>(nowNs()));
        return [=, &shared](const SharedCounters& counters) {
            metronome->begin(counters.control());
            balance(*metronome, balancer, thread.workNs, *sideJob, shared,
                    counters.series()[series]);
        };
    };
    const auto prepareLocker = [&shared]() -> Loop {
        return [&shared](const SharedCounters& /*counters*/) { serveMemoryRequests(shared); };
    };
    plan.addMeasuring("latlab-pendulum", thread, "latency", prepareController);
    plan.tasks.back().worker = series;
    plan.tasks.push_back({"latlab-locker", std::nullopt, prepareLocker, series});
    plan.series.back().info.key = series == 0 ? "a" : "b";
    plan.series.back().info.name = steering->name(series);
    plan.series.back().info.effective.set(key::work, Nanoseconds(thread.workNs));
}

TestPlan planPendulum(const Settings& settings, const CpuList& cpus) {
    const auto steering = std::make_shared<PendulumSteering>(settings, cpus);
    TestPlan plan;
    plan.steering = steering;
    plan.setsAlarms = true;
    const Scene scene = sceneOf(settings);
    if (steering->count() > 1) {
        plan.contrast = sceneSwitch(scene, false);
        plan.contrast->values.insert(settings.values.begin(), settings.values.end());
    }
    if (steering->count() > 1 && scene != Scene::Kernels) {
        plan.warnings.push_back({"untuned-twin",
                                 "Pendulum B starts untuned, for comparison. The total and "
                                 "the verdict cover it too."});
    }
    const std::vector<SideJobMaker> sideJobs = addScene(plan, settings, *steering);
    std::vector<ThreadPlan> atWorst; // the user can make either one real-time and pinned
    for (std::size_t series = 0; series < steering->count(); ++series) {
        const Settings& own = series == 0 ? settings : *plan.contrast;
        const ThreadPlan thread =
            planController(own, steering->cpusOf(series, own.get(key::pinned)));
        addPendulum(plan, steering, settings, series, thread, sideJobs.at(series));
        Settings& effective = plan.series.back().info.effective;
        effective.set(key::pinned, own.get(key::pinned));
        if (scene == Scene::Inversion) {
            steering->shared(series).inherits = own.get(key::inherit);
            effective.set(key::inherit, own.get(key::inherit));
        }
        atWorst.push_back(planController(own, steering->cpusOf(series, true)));
    }
    plan.realTimeFraction = refuseStarvation(atWorst, measureCycleCostNs());
    return plan;
}

void checkPendulum(const Settings& settings) {
    checkCycles(settings);
    const Nanoseconds longest(longestPeriodNs(settings.get(key::pole)));
    if (settings.get(key::interval) > longest) {
        throw settingFailure("A pole of " + std::to_string(settings.get(key::pole)) +
                                 " mm needs an interval of " +
                                 roundedTime(static_cast<double>(longest.count())) +
                                 " or less, or it would fall without any latency.",
                             "Shorten the interval or lengthen the pole.");
    }
    checkScene(settings);
}

TestDescription describePendulum() {
    return {
        {"pendulum", "Pendulum",
         "A periodic controller balances a simulated pole. While it is late, the motor keeps its "
         "last command and the pole continues to fall, so it falls over if a stall is long enough.",
         Parameters{
             prominent(choice(key::scene, "Scene", {sceneNames.begin(), sceneNames.end()},
                              "A scene brings a disturbance against which one setting decides: the "
                              "policy, mlockall, "
                              "pinning or inheritance. kernels is for running on two targets.")),
             live(prominent(choice(key::policy, "Policy", {"fifo", "rr", "deadline", "other"},
                                   "How the kernel schedules the controller. other (SCHED_OTHER) "
                                   "is a normal thread, which shares the CPU with the load."))),
             realTimePriority(), cycleInterval(4ms, 100us, 40ms),
             prominent(number(key::pole, "Pole, mm", 50, 10, 2000,
                              "The pole's length. A pole four times as long falls half as fast.")),
             runDuration(),
             cpuList("all", "The CPUs that the controller may use. If it is pinned, it runs on the "
                            "last of them."),
             unset(
                 "automatic",
                 span(key::work, "Work", 0ns, 0ns, 30ms,
                      "How long the controller computes in each cycle, after setting the motor. "
                      "Automatic is 30% of the interval, or 10% in a scene other than priority.")),
             loopCount(),
             flag(key::twin, "Add an untuned twin", false,
                  "Runs a second pendulum without the scene's setting. With no scene, it is a "
                  "normal thread, neither locked nor pinned."),
             live(flag(key::pinned, "Pin to a CPU", true,
                       "Keeps the controller on one CPU, where its caches stay warm.")),
             live(memoryLock()),
             live(flag(key::inherit, "Priority inheritance", true,
                       "The protocol of the controller's mutex, in the scene inversion.")),
             policyFallback()} +
             surroundings(),
         checkPendulum},
        {"latency",
         "the cycle's due time",
         {"the pole moves on under the last command"},
         "the motor getting a new command"},
        {.summary = Summary::Falls,
         .canBeExplained = true,
         .sendsFrames = true,
         .whyUnavailable = whyNoScene}};
}

const RegisteredTest pendulumTest(100, describePendulum(), planPendulum);

} // namespace
} // namespace latlab::agent
