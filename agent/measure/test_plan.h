// What a test consists of: tasks, in one or two worker processes, and the series that they fill.
// It is made in the supervisor, and reaches the workers through fork.
#pragma once

#include "agent/common/verdict/evidence.h"
#include "agent/measure/counters.h"
#include "agent/measure/thread_plan.h"
#include "agent/system/periodic_rtc.h"
#include "agent/trace/tracing.h"

namespace latlab::agent {

/// A task's work from the start of the run to its end.
using Loop = std::function<void(const SharedCounters&)>;

struct Task {
    const char* name; ///< The thread's name.
    /// Absent for a task that only reads a trace. Such a task runs on the supervisor's CPUs, not on
    /// the measured ones.
    std::optional<ThreadPlan> plan;
    /// Called on the task's own thread, before memory is locked. It may throw a failure.
    std::function<Loop()> prepare;
    std::size_t worker = 0;
};

struct PlannedSeries {
    /// An empty key or name is generated from the task's number or its CPU.
    SeriesInfo info;
    /// The task whose CPU and scheduling it reports, if the agent's own.
    std::optional<std::size_t> task{};
    std::int64_t intervalNs = 0; ///< Between its samples; zero if they are not periodic.
    /// False if its samples begin only once its task is awake.
    bool timesWaking = true;
    /// Set if this series times another part of the cycles of the given series. It then gets the
    /// CPU and settings of that series, and that series' name as a prefix.
    std::optional<std::size_t> companionOf{};
};

/// The supervisor's side of a test that the user can adjust while it runs.
class Steering {
public:
    virtual ~Steering() = default;

    /// These two note what they did in the update, or throw a failure with the reason.
    virtual void adjust(const Adjust& request, std::int64_t atNs, Update& update) = 0;
    virtual void nudge(const Nudge& request, std::int64_t atNs, Update& update) = 0;
    /// Adds to an update whose end time and metrics are already set.
    virtual void report(Update& update) = 0;
    /// Called for the last update. If the series' thread was stalled, this gives until when.
    virtual void finish(std::size_t series, std::int64_t stalledUntilNs, Update& update) = 0;
};

/// A test that the supervisor itself measures, because its series appear during the run.
class Observer {
public:
    virtual ~Observer() = default;

    /// A child of the supervisor that belongs to the test, or zero.
    [[nodiscard]] virtual pid_t helper() const = 0;
    /// Called before the start is set, since a stall at the start would delay the supervisor too.
    virtual void arm() = 0;
    virtual void begin(std::int64_t startNs, std::optional<Nanoseconds> deadline) = 0;
    /// Returns how soon it should be called again.
    virtual std::int64_t attend() = 0;
    [[nodiscard]] virtual std::optional<Ending> ownEnding() = 0;
    /// Replaces the update's slices, and adds the rest of what it has seen.
    virtual void report(Update& update) = 0;
    /// Before the last report. The time counts from the start of the run.
    virtual void finish(std::int64_t atNs) = 0;
};

/// Adds each warning to the updates of a run only once.
class FirstWarnings {
public:
    void add(Update& update, const std::string& id, const std::string& message);

private:
    std::vector<std::string> m_ids;
};

struct TestPlan {
    std::vector<Task> tasks;
    std::vector<PlannedSeries> series; ///< Those of the primary quantity come first.
    bool isSigned = false;
    /// Time between reports. Over SSH, an update costs the target as much as dozens of samples.
    std::int64_t sliceNs = 100'000'000;
    /// The names of the shared metrics, in order. An empty name marks a value that is not known.
    std::vector<std::string> metrics;
    Settings effective;
    std::vector<Warning> warnings;
    std::vector<LoadPlan> loads; ///< Those that the test itself brings.
    double realTimeFraction = 0; ///< Of the busiest CPU.
    std::shared_ptr<Tracing> tracing;
    std::shared_ptr<PeriodicRtc> rtc;
    std::shared_ptr<Steering> steering;
    /// A socket or a device that the workers use. It is closed as soon as they have ended.
    std::shared_ptr<void> line;
    int lineDescriptor = -1;
    bool drainsBuffer = false; ///< Like a tracer's reader, it needs a while to end.
    std::int64_t extraNs = 0;  ///< How much longer than its duration it may take.
    /// Adds the test's own events to each update, in the supervisor.
    std::function<void(Update&)> noteEvents;
    /// Called at the end. Returns why the test could not measure something that was asked for.
    std::function<std::optional<Failure>()> whyIncomplete;
    const char* stalledWords = "woken"; ///< Follows "had still not" in the warning about a stall.
    /// A filter of sched_waking for the tasks that are measured, if they are not the agent's.
    std::string waiters;
    bool setsAlarms = false;    ///< Each primary series is one thread's wait for a Metronome.
    bool awaitsAnswers = false; ///< The measured thread sleeps until a device has answered.
    std::shared_ptr<Observer> observer;
    /// The second worker's settings, if it is untuned on purpose. It then gives no warnings.
    std::optional<Settings> contrast;

    /// Adds a task to worker 0, with a series of its own.
    void addMeasuring(const char* name, const ThreadPlan& thread, const std::string& quantity,
                      std::function<Loop()> prepare);
    /// Adds a companion to each series so far, in their order.
    void addCompanions(const std::string& quantity, const std::string& suffix);
    /// Adds companions that time how late each cycle begins, for samples that leave this out.
    void addHoldUps();
};

/// The metric that counts what a tracer's buffer dropped.
inline constexpr const char* lostEventsMetric = "lost_events";

/// Throws if the target refuses the settings, which must outlive the plan.
TestPlan planTest(const std::string& test, const Settings& settings,
                  const std::optional<Pairing>& pairing = {});

/// A test's file ends with one of these, which adds the test to the catalog. The planner gets the
/// CPUs to measure, and throws if the target refuses. A lower position comes first in the lists.
struct RegisteredTest {
    RegisteredTest(int position, TestDescription test,
                   TestPlan (*plan)(const Settings&, const CpuList&));
    RegisteredTest(int position, TestDescription test,
                   TestPlan (*plan)(const Settings&, const CpuList&, const Pairing&));
};

} // namespace latlab::agent
