// The inversion test: how long a high-priority task waits for a mutex that a low one holds, while
// a middle one wants the CPU.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/util/text.h"
#include "agent/measure/metronome.h"
#include "agent/measure/semaphore.h"
#include "agent/measure/test_plan.h"

#include <pthread.h>

namespace latlab::key {
constexpr Key<Nanoseconds> hog{"hog"};
constexpr Key<std::string> mutex{"mutex"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

struct MutexKind {
    const char* key;
    const char* name;
    int protocol;
    const char* needs;
};

constexpr std::array<MutexKind, 3> mutexKinds{{
    {"plain", "Plain", PTHREAD_PRIO_NONE, "CONFIG_FUTEX"},
    {"inherit", "Inheritance", PTHREAD_PRIO_INHERIT, "CONFIG_FUTEX_PI"},
    {"ceiling", "Ceiling", PTHREAD_PRIO_PROTECT, "CONFIG_FUTEX"},
}};

/// All three tasks are on one CPU, so the low one begins a cycle only when the others are done.
class Trio {
public:
    Trio(const Settings& settings, const std::vector<MutexKind>& kinds)
        : m_holdNs(settings.nsOf(key::hold)), m_hogNs(settings.nsOf(key::hog)),
          m_mutexes(kinds.size()) {
        for (std::size_t i = 0; i < kinds.size(); ++i) {
            pthread_mutexattr_t attributes;
            pthread_mutexattr_init(&attributes);
            pthread_mutexattr_setprotocol(&attributes, kinds[i].protocol);
            pthread_mutexattr_setprioceiling(&attributes,
                                             static_cast<int>(settings.get(key::priority)));
            const int error = pthread_mutex_init(&m_mutexes[i], &attributes);
            pthread_mutexattr_destroy(&attributes);
            if (error != 0) {
                throw targetFailure("test-unavailable",
                                    "The target cannot make a mutex of the kind " +
                                        inQuotes(kinds[i].key) + ": " + errorText(error) + ".",
                                    std::string("Its kernel needs ") + kinds[i].needs + ".");
            }
        }
    }

    /// The C library allocates when a thread first takes a mutex with a ceiling.
    void warmUp() {
        for (pthread_mutex_t& mutex : m_mutexes) {
            if (pthread_mutex_lock(&mutex) == 0) {
                pthread_mutex_unlock(&mutex);
            }
        }
    }

    void low(Metronome& metronome, const SharedCounters& counters) {
        SeriesCounter& holdUps = counters.series().back();
        metronome.begin(counters.control());
        for (m_turn = 0; metronome.goesOn(); m_turn = (m_turn + 1) % m_mutexes.size()) {
            const Metronome::Beat beat = metronome.await(holdUps);
            holdUps.dueAtNs = metronome.dueAtNs(); // the cycle goes on after its sample
            counters.series()[m_turn].dueAtNs = beat.atNs;
            m_missed = beat.missed;
            lock();
            m_wokenAtNs = nowNs();
            m_high.post();
            m_middle.post();
            computeFor(m_holdNs);
            pthread_mutex_unlock(&m_mutexes[m_turn]);
            m_done.await();
            m_done.await();
            Metronome::recordHoldUp(holdUps, counters.series()[m_turn], beat,
                                    m_wokenAtNs - counters.control().startNs);
        }
        holdUps.dueAtNs = SeriesCounter::nothingDue;
        m_over = true;
        m_high.post();
        m_middle.post();
    }

    void middle() {
        for (m_middle.await(); !m_over; m_middle.await()) {
            computeFor(m_hogNs);
            m_done.post();
        }
    }

    void high(const SharedCounters& counters) {
        for (m_high.await(); !m_over; m_high.await()) {
            lock();
            const std::int64_t atNs = nowNs();
            pthread_mutex_unlock(&m_mutexes[m_turn]);
            SeriesCounter& waits = counters.series()[m_turn];
            waits.record(atNs - m_wokenAtNs, atNs - counters.control().startNs, m_missed);
            waits.dueAtNs = SeriesCounter::nothingDue;
            m_done.post();
        }
    }

private:
    void lock() {
        if (pthread_mutex_lock(&m_mutexes[m_turn]) != 0) {
            _exit(1); // a sample without the lock would be wrong
        }
    }

    std::int64_t m_holdNs;
    std::int64_t m_hogNs;
    std::vector<pthread_mutex_t> m_mutexes;
    Semaphore m_high;
    Semaphore m_middle;
    Semaphore m_done;
    std::size_t m_turn = 0;
    std::int64_t m_wokenAtNs = 0;
    std::uint64_t m_missed = 0;
    bool m_over = false;
};

TestPlan planInversion(const Settings& settings, const CpuList& cpus) {
    std::vector<MutexKind> kinds;
    std::ranges::copy_if(mutexKinds, std::back_inserter(kinds), [&](const MutexKind& kind) {
        return settings.get(key::mutex) == "all" || settings.get(key::mutex) == kind.key;
    });
    ThreadPlan high = planThreads(settings, {cpus.front()}).front();
    high.workNs = settings.nsOf(key::hold) + settings.nsOf(key::hog);
    ThreadPlan middle = high;
    ThreadPlan low = high;
    middle.scheduling.priority -= 1;
    low.scheduling.priority -= 2;

    TestPlan plan;
    plan.realTimeFraction = refuseStarvation({high}, 3 * measureCycleCostNs());
    const auto trio = std::make_shared<Trio>(settings, kinds);
    const auto prepareHigh = [trio]() -> Loop {
        trio->warmUp();
        return [=](const SharedCounters& counters) { trio->high(counters); };
    };
    const auto prepareMiddle = [trio]() -> Loop {
        return [=](const SharedCounters& /*counters*/) { trio->middle(); };
    };
    const auto prepareLow = [trio, &settings, turns = std::ssize(kinds)]() -> Loop {
        trio->warmUp();
        const auto metronome =
            std::make_shared<Metronome>(settings, settings.nsOf(key::interval), turns);
        return [=](const SharedCounters& counters) { trio->low(*metronome, counters); };
    };
    plan.tasks = {{"latlab-high", high, prepareHigh},
                  {"latlab-middle", middle, prepareMiddle},
                  {"latlab-low", low, prepareLow}};
    for (const MutexKind& kind : kinds) {
        plan.series.push_back({{kind.key, kind.name, "wait", std::nullopt, {}},
                               0,
                               high.intervalNs * std::ssize(kinds),
                               false});
    }
    plan.series.push_back(
        {{holdUpQuantity, "Hold-up", holdUpQuantity, std::nullopt, {}}, 2, high.intervalNs});
    return plan;
}

std::optional<Failure> whyNoPriorities(const Facts& facts, const Settings& /*settings*/) {
    if (fact(facts, "realtime_rights") == "0") {
        return unavailable("The agent may not use real-time priorities.", becomeRoot);
    }
    return std::nullopt;
}

TestDescription describeInversion() {
    return {
        {"inversion", "Priority inversion",
         "Three tasks share a CPU. The high-priority task needs a mutex that the low-priority task "
         "holds, and the middle task only computes. With a plain mutex, the high task also waits "
         "for the middle task. Priority inheritance or a priority ceiling bounds that wait.",
         Parameters{
             prominent(cpuList("the first", "The one CPU that the three tasks share.")),
             prominent(choice(key::mutex, "Mutex", {"all", "plain", "inherit", "ceiling"},
                              "inherit raises the mutex owner to the waiter's priority, and "
                              "ceiling raises it to the highest of the three priorities when it "
                              "locks. all tests the three kinds in turn, as three series.")),
             prominent(span(key::hold, "Hold", 200us, 1us, 100ms,
                            "How long the low task works while it holds the mutex.")),
             prominent(span(key::hog, "Hog", 3ms, 1us, 100ms,
                            "How long the middle task computes in each cycle.")),
             cycleInterval(10ms), runDuration(),
             number(key::priority, "Priority", 80, 3, 99,
                    "The high task's priority. The other two are one and two below it."),
             loopCount(), memoryLock()} +
             surroundings(),
         checkCycles},
        {"wait",
         "the high task being woken",
         {"the middle task preempts, if it can", "the low task unlocks"},
         "the high task holding the mutex"},
        {.summary = Summary::MutexWaits, .usesOneCpu = true, .whyUnavailable = whyNoPriorities}};
}

const RegisteredTest inversionTest(80, describeInversion(), planInversion);

} // namespace
} // namespace latlab::agent
