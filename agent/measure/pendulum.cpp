// The pendulum test: a periodic controller balances a simulated pole, and is timed like the timer
// test. Each pendulum is a process, because mlockall covers a whole one.
#include "agent/measure/metronome.h"
#include "agent/measure/pendulum_steering.h"
#include "agent/protocol/balancer.h"
#include "agent/protocol/catalog.h"
#include "agent/system/residency.h"

#include <sched.h>

namespace latlab::agent {
namespace {

void balance(Metronome& metronome, Balancer balancer, std::int64_t workNs, PendulumRig& rig,
             SeriesCounter& counter) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(counter);
        balancer.cycleAt(beat.atNs);
        if (const int nudge = rig.nudge.exchange(0); nudge != 0) {
            balancer.nudge(nudge > 0);
        }
        counter.record(beat.lateNs, beat.atNs, beat.missed);
        rig.cycles.add({beat.atNs, beat.lateNs, balancer.falls(), balancer.state()});
        computeFor(workNs);
    }
    counter.dueAtNs = SeriesCounter::nothingDue;
    rig.over = true;
    rig.wished.post();
}

void serveMemoryWishes(PendulumRig& rig) {
    for (rig.wished.await(); !rig.over; rig.wished.await()) {
        if (const auto wish = rig.wish.exchange(PendulumRig::Wish::None);
            wish != PendulumRig::Wish::None) {
            rig.wishError = wish == PendulumRig::Wish::Lock ? lockAllMemory() : munlockall();
        }
    }
}

ThreadPlan planController(const Settings& settings, const CpuList& cpus) {
    ThreadPlan thread = planThreads(settings, {cpus.front()}).front();
    thread.cpus = cpus;
    thread.workNs = thread.workNs > 0 ? thread.workNs : thread.intervalNs * 3 / 10;
    if (thread.scheduling.policy == SCHED_DEADLINE) { // waking is charged to the runtime too
        thread.scheduling.runtimeNs =
            static_cast<std::int64_t>(static_cast<double>(thread.intervalNs) * maxRealTimeShare);
    }
    return thread;
}

void addPendulum(TestPlan& plan, const std::shared_ptr<PendulumSteering>& steering,
                 const Settings& settings, std::size_t series, const ThreadPlan& thread) {
    PendulumRig& rig = steering->rig(series);
    const auto prepareController = [&settings, &rig, steering, series, thread]() -> Loop {
        steering->touch();
        rig.pid = getpid();
        rig.tid = gettid();
        const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
        const Balancer balancer(settings.number("pole"), static_cast<std::uint32_t>(nowNs()));
        return [=, &rig](const SharedCounters& counters) {
            metronome->begin(counters.control());
            balance(*metronome, balancer, thread.workNs, rig, counters.series()[series]);
        };
    };
    const auto prepareLocker = [&rig]() -> Loop {
        return [&rig](const SharedCounters& /*counters*/) { serveMemoryWishes(rig); };
    };
    plan.addMeasuring("latlab-pendulum", thread, "latency", prepareController);
    plan.tasks.back().worker = series;
    plan.tasks.push_back({"latlab-locker", std::nullopt, prepareLocker, series});
    plan.series.back().info.key = series == 0 ? "a" : "b";
    plan.series.back().info.name = steering->name(series);
    plan.series.back().info.inForce.values["work"] = Nanoseconds(thread.workNs);
}

} // namespace

TestPlan planPendulum(const Settings& settings, const CpuList& cpus) {
    const auto steering = std::make_shared<PendulumSteering>(settings, cpus);
    TestPlan plan;
    plan.steering = steering;
    if (steering->count() > 1) {
        plan.contrast = settings;
        plan.contrast->values["policy"] = "other";
        plan.contrast->values["mlockall"] = plan.contrast->values["pinned"] = false;
        plan.warnings.push_back(
            {"untuned-twin", "Pendulum B starts as an ordinary thread, for contrast. The total and "
                             "the verdict cover it too."});
    }
    std::vector<ThreadPlan> atWorst; // since a switch can make either one real-time and pinned
    for (std::size_t series = 0; series < steering->count(); ++series) {
        const Settings& own = series == 0 ? settings : *plan.contrast;
        const ThreadPlan thread = planController(own, steering->cpusOf(series, own.flag("pinned")));
        addPendulum(plan, steering, settings, series, thread);
        atWorst.push_back(planController(own, steering->cpusOf(series, true)));
    }
    plan.realTimeShare = refuseStarvation(atWorst, measureCycleCostNs());
    return plan;
}

} // namespace latlab::agent
