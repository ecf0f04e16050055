#include "agent/tests/pendulum_scenes.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/pendulum_scene.h"
#include "agent/common/physics/balancer.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/measure/metronome.h"
#include "agent/system/files.h"
#include "agent/system/mapping.h"
#include "agent/system/residency.h"
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

namespace latlab::agent {
namespace {

/// A fallen pole is upright again, and has settled, before the next disturbance comes.
constexpr std::int64_t disturbanceGapNs = 2'500 * nsPerMs;
constexpr std::int64_t firstDisturbanceNs = 1'500 * nsPerMs;
constexpr const char* useBoard = "Use a practice board with two CPUs.";

class DisturbanceTimer {
public:
    explicit DisturbanceTimer(std::int64_t delayNs = 0) : m_dueNs(firstDisturbanceNs + delayNs) {}

    bool isDue(std::int64_t atNs) {
        const bool due = atNs >= m_dueNs;
        while (m_dueNs <= atNs) {
            m_dueNs += disturbanceGapNs;
        }
        return due;
    }

private:
    std::int64_t m_dueNs;
};

/// Writes to each page of a large buffer, and gives the pages back. With mlockall they were faulted
/// in before the run, and the kernel keeps them.
class FreshBuffer final : public SideJob {
public:
    FreshBuffer(std::size_t bytes, std::int64_t longestNs)
        : m_memory(bytes), m_bytes(bytes), m_longestNs(longestNs) {
        m_memory.advise(MADV_NOHUGEPAGE); // PREEMPT_RT has none, and all kernels get the same work
    }

    void run(std::int64_t atNs) override {
        if (m_timer.isDue(atNs)) {
            use();
        }
    }

    /// It stops early if it has taken too long, since it runs at a real-time priority.
    void use() const {
        const std::int64_t limitNs = nowNs() + m_longestNs;
        for (std::size_t page = 0;
             page < m_bytes / m_pageBytes && (page % 256 != 0 || nowNs() < limitNs); ++page) {
            m_memory.data()[page * m_pageBytes] = 1;
        }
        m_memory.advise(MADV_DONTNEED);
    }

private:
    std::size_t m_pageBytes = Mapping::pageBytes();
    Mapping m_memory;
    std::size_t m_bytes;
    std::int64_t m_longestNs;
    DisturbanceTimer m_timer;
};

/// The size of a buffer whose page faults take this long on this target.
std::size_t bufferBytesFor(std::int64_t stallNs, bool isLocked) {
    constexpr std::int64_t mib = 1 << 20;
    constexpr std::int64_t sampleMib = 8;
    const FreshBuffer sample(sampleMib * mib, nsPerSecond);
    std::int64_t bestNs = INT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const std::int64_t beforeNs = nowNs(CLOCK_THREAD_CPUTIME_ID);
        sample.use();
        bestNs = std::min(bestNs, nowNs(CLOCK_THREAD_CPUTIME_ID) - beforeNs);
    }
    const std::int64_t neededMib = stallNs * sampleMib / std::max<std::int64_t>(bestNs, 1) + 1;
    const std::string needs =
        "This scene needs " + std::to_string(neededMib) + " MiB for each controller, ";
    if (neededMib > std::min<std::int64_t>(availableMemoryBytes() / 6 / mib, 1024)) {
        throw unavailable(needs + "which is over a sixth of the available memory, or over 1 GiB.",
                          "Shorten the pole, or use a practice board with two CPUs.");
    }
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (isLocked && !hasCapability(CAP_IPC_LOCK) &&
        limit.rlim_max < static_cast<rlim_t>((neededMib + 16) * mib)) {
        throw unavailable(needs + "and the agent may lock only " +
                              std::to_string(limit.rlim_max >> 20U) + " MiB.",
                          std::string(becomeRoot) + " Or use a practice board.");
    }
    return static_cast<std::size_t>(neededMib * mib);
}

/// The controller shares a mutex with a logger of low priority. While the logger holds it, a task
/// of medium priority begins to compute.
class SharedLog final : public SideJob {
public:
    SharedLog(const SharedPendulum& shared, std::int64_t computeNs, std::int64_t delayNs)
        : m_shared(shared), m_computeNs(computeNs), m_timer(delayNs) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
        const int error = pthread_mutex_init(&m_inheriting, &attributes);
        pthread_mutexattr_destroy(&attributes);
        if (error != 0) {
            throw lacksKernelOption("priority inheritance", "CONFIG_FUTEX_PI");
        }
    }

    void run(std::int64_t atNs) override {
        holding([] {});
        if (m_timer.isDue(atNs)) {
            m_logger.post();
        }
    }

    void end() override {
        m_logger.post();
        m_medium.post();
    }

    void log() {
        for (m_logger.await(); !m_shared.over; m_logger.await()) {
            holding([this] {
                m_medium.post();
                computeFor(200'000);
            });
        }
    }

    void compute() {
        for (m_medium.await(); !m_shared.over; m_medium.await()) {
            for (const std::int64_t endNs = nowNs() + m_computeNs; nowNs() < endNs;) {
            }
        }
    }

private:
    template <typename Work> void holding(Work work) {
        pthread_mutex_t* mutex = m_shared.inherits ? &m_inheriting : &m_plain;
        pthread_mutex_lock(mutex);
        work();
        pthread_mutex_unlock(mutex);
    }

    const SharedPendulum& m_shared;
    std::int64_t m_computeNs;
    DisturbanceTimer m_timer;
    pthread_mutex_t m_plain = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_t m_inheriting{};
    Semaphore m_logger;
    Semaphore m_medium;
};

SideJobMaker addInversion(TestPlan& plan, const Settings& settings,
                          const PendulumSteering& steering, std::size_t series) {
    const CpuList cpu = steering.cpusOf(series, true);
    const bool sharesCpu = series > 0 && cpu == steering.cpusOf(0, true); // then they take turns
    const auto log = std::make_shared<SharedLog>(
        steering.shared(series), topplingStallNs(steering.limitNs()) + settings.nsOf(key::interval),
        sharesCpu ? disturbanceGapNs / 2 : 0);
    const auto add = [&](const char* name, int below, void (SharedLog::*loop)()) {
        const ThreadPlan thread{
            cpu, {SCHED_FIFO, static_cast<int>(settings.get(key::priority)) - below}};
        const auto prepare = [log, loop]() -> Loop {
            return [=](const SharedCounters& /*counters*/) { (*log.*loop)(); };
        };
        plan.tasks.push_back({name, thread, prepare, series});
    };
    add("latlab-medium", 1, &SharedLog::compute);
    add("latlab-logger", 2, &SharedLog::log);
    return [log] { return std::shared_ptr<SideJob>(log); };
}

} // namespace

std::vector<SideJobMaker> addScene(TestPlan& plan, const Settings& settings,
                                   const PendulumSteering& steering) {
    const Scene scene = sceneOf(settings);
    const std::int64_t stallNs = topplingStallNs(steering.limitNs());
    std::vector<SideJobMaker> makers(steering.count(), [] { return std::make_shared<SideJob>(); });
    CpuList used;
    for (std::size_t series = 0; series < steering.count(); ++series) {
        used = together(used, steering.cpusOf(series, settings.get(key::pinned)));
    }
    const auto bring = [&](const std::string& load, const CpuList& cpus) {
        plan.loads.push_back(parseLoad(load));
        plan.loads.back().settings.set(key::cpus, formatCpuList(cpus));
    };
    const std::string stalls = "stall:length=" + exactTime(Nanoseconds(stallNs)) +
                               ",period=" + exactTime(Nanoseconds(disturbanceGapNs)) +
                               ",delay=" + exactTime(Nanoseconds(firstDisturbanceNs));
    switch (scene) {
    case Scene::None:
        break;
    case Scene::Priority:
        bring("scheduler", used);
        break;
    case Scene::Memory: {
        const std::size_t bytes = bufferBytesFor(stallNs * 5 / 4, settings.get(key::mlockall));
        plan.effective.set(key::bytes, static_cast<std::int64_t>(bytes));
        std::ranges::fill(makers, [=] { return std::make_shared<FreshBuffer>(bytes, stallNs); });
        bring("memory:fork=off", used);
        break;
    }
    case Scene::Affinity:
        bring(stalls + ",priority=" + std::to_string(settings.get(key::priority) + 1),
              steering.cpusOf(0, false));
        break;
    case Scene::Inversion:
        for (std::size_t series = 0; series < steering.count(); ++series) {
            makers[series] = addInversion(plan, settings, steering, series);
        }
        break;
    case Scene::Kernels:
        bring(exists("/sys/module/slowdev") ? stalls + ",kind=handler" : "memory", used);
        break;
    }
    return makers;
}

void checkScene(const Settings& settings) {
    const Scene scene = sceneOf(settings);
    if (scene == Scene::None || scene == Scene::Priority) {
        return;
    }
    const std::string& policy = settings.get(key::policy);
    if ((policy != "fifo" && policy != "rr") || settings.get(key::priority) < 3 ||
        settings.get(key::priority) > 98) {
        throw settingFailure("In the scene " + settings.get(key::scene) +
                                 ", the controllers need the policy fifo or rr, "
                                 "and a priority from 3 to 98.",
                             "Leave the policy and the priority at their defaults.");
    }
    if (stallLimitNs(settings.get(key::pole), settings.nsOf(key::interval)) * 5 / 2 > maxBurstNs) {
        throw settingFailure("A pole of " + std::to_string(settings.get(key::pole)) +
                                 " mm would survive the scene's stalls, which last at most 100 ms.",
                             "Use a pole of 100 mm or less.");
    }
}

std::optional<Failure> whyNoScene(const Facts& facts, const Settings& settings) {
    const Scene scene = sceneOf(settings);
    if (scene == Scene::None) {
        return std::nullopt;
    }
    if (fact(facts, "realtime_rights") == "0" && settings.valueOr(key::policy, "") != "other") {
        return unavailable("This scene needs real-time priorities, and the agent may not use them.",
                           std::string(becomeRoot) + " Or use a practice board.");
    }
    const std::string chosen = settings.valueOr(key::cpus, "");
    const auto cpus = cpusInList(chosen.empty() ? fact(facts, "cpus_usable") : chosen);
    if (cpus && cpus->size() == 1 &&
        (scene == Scene::Affinity ||
         (scene == Scene::Memory && settings.valueOr(key::twin, false)))) {
        return unavailable("This scene needs two CPUs, and has only one.", useBoard);
    }
    return std::nullopt;
}

} // namespace latlab::agent
