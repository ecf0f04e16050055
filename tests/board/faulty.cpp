// Small control programs. Each has one planted fault, or with "clean" its fix.
//   faulty NAME[,NAME...] [clean]
#include <array>
#include <cstdint>
#include <fcntl.h>
#include <functional>
#include <map>
#include <memory>
#include <poll.h>
#include <pthread.h>
#include <sstream>
#include <string>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <thread>
#include <unistd.h>

namespace {

constexpr long us = 1000;
constexpr long ms = 1000 * us;

using Work = std::function<void(long cycle)>;

long long timeOn(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

timespec timespecOf(long long ns) {
    return {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
}

void compute(long ns) {
    for (const long long endNs = timeOn(CLOCK_THREAD_CPUTIME_ID) + ns;
         timeOn(CLOCK_THREAD_CPUTIME_ID) < endNs;) {
    }
}

Work computing(long ns) {
    return [ns](long /*cycle*/) { compute(ns); };
}

/// All loops count from here, so that their phases are known.
long long originNs() {
    static const long long ns = timeOn(CLOCK_MONOTONIC) + 100 * ms;
    return ns;
}

void sleepLoop(long periodNs, const Work& work, long phaseNs = 0) {
    for (long cycle = 0;; ++cycle) {
        const timespec due =
            timespecOf(originNs() + phaseNs + static_cast<long long>(cycle) * periodNs);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
        work(cycle);
    }
}

void timerfdLoop(long periodNs, const Work& work, bool polls) {
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    const itimerspec schedule{timespecOf(periodNs), timespecOf(originNs())};
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &schedule, nullptr);
    pollfd watched{timer, POLLIN, 0};
    unsigned long long ticks = 0;
    for (long cycle = 0;
         (!polls || poll(&watched, 1, -1) > 0) && read(timer, &ticks, sizeof ticks) > 0; ++cycle) {
        work(cycle);
    }
}

/// All threads share CPU 0. Priority zero is a normal thread.
void start(const char* name, int priority, std::function<void()> body) {
    std::thread([=, body = std::move(body)] {
        prctl(PR_SET_NAME, name);
        cpu_set_t first;
        CPU_ZERO(&first);
        CPU_SET(0, &first);
        sched_setaffinity(0, sizeof first, &first);
        const sched_param parameters{priority};
        pthread_setschedparam(pthread_self(), priority > 0 ? SCHED_FIFO : SCHED_OTHER, &parameters);
        body();
    }).detach();
}

/// The thread "ticker" releases the work through a condition variable.
void startConsumer(const char* name, int priority, long periodNs, const Work& work) {
    struct Queue {
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
        long produced = 0;
    };
    const auto queue = std::make_shared<Queue>();
    start("ticker", 90, [=] {
        sleepLoop(periodNs, [&](long /*cycle*/) {
            pthread_mutex_lock(&queue->mutex);
            ++queue->produced;
            pthread_mutex_unlock(&queue->mutex);
            pthread_cond_signal(&queue->filled);
        });
    });
    start(name, priority, [=] {
        for (long cycle = 0;; ++cycle) {
            pthread_mutex_lock(&queue->mutex);
            while (queue->produced <= cycle) {
                pthread_cond_wait(&queue->filled, &queue->mutex);
            }
            pthread_mutex_unlock(&queue->mutex);
            work(cycle);
        }
    });
}

/// Returns work that holds the mutex for a given time.
std::function<Work(long)> makeMutex(bool inherits) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, inherits ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
    const auto mutex = std::make_shared<pthread_mutex_t>();
    pthread_mutex_init(mutex.get(), &attributes);
    return [mutex](long ns) -> Work {
        return [=](long /*cycle*/) {
            pthread_mutex_lock(mutex.get());
            compute(ns);
            pthread_mutex_unlock(mutex.get());
        };
    };
}

/// Touches 200 pages, which it first gives back unless it is clean.
Work touching(bool clean) {
    constexpr std::size_t bytes = std::size_t{200} * 4096;
    auto* memory = static_cast<char*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    munlock(memory, bytes);
    return [=](long /*cycle*/) {
        if (!clean) {
            madvise(memory, bytes, MADV_DONTNEED);
        }
        for (std::size_t offset = 0; offset < bytes; offset += 4096) {
            static_cast<volatile char*>(memory)[offset] = 1;
        }
    };
}

/// Writes to a pipe that a normal thread empties eight times a second. The clean twin drops lines
/// instead.
Work logging(bool clean) {
    std::array<int, 2> ends{};
    std::ignore = pipe(ends.data());
    fcntl(ends[1], F_SETPIPE_SZ, 4096);
    fcntl(ends[1], F_SETFL, clean ? O_NONBLOCK : 0);
    start("drain", 0, [ends] {
        for (std::array<char, 4096> block{}; read(ends[0], block.data(), block.size()) > 0;) {
            usleep(125'000);
        }
    });
    return [ends](long /*cycle*/) {
        const std::array<char, 400> line{};
        std::ignore = write(ends[1], line.data(), line.size());
    };
}

void inversion(bool clean, bool byCondition) {
    const auto holding = makeMutex(clean);
    start("logger", 10, [=] { sleepLoop(200 * ms, holding(ms), -500 * us); });
    start("planner", 40, [] { sleepLoop(200 * ms, computing(25 * ms), -200 * us); });
    if (byCondition) {
        startConsumer("control", 80, 10 * ms, holding(200 * us));
    } else {
        start("control", 80, [=] { sleepLoop(10 * ms, holding(200 * us)); });
    }
}

void lockWait(bool clean) {
    const auto holding = makeMutex(true);
    start("logger", 10,
          [=] { sleepLoop(200 * ms, holding(clean ? 700 * us : 15 * ms), -500 * us); });
    start("control", 80, [=] { sleepLoop(10 * ms, holding(200 * us)); });
}

void relativeSleep(bool clean) {
    start("sensor", 70, [clean] {
        if (clean) {
            sleepLoop(5 * ms, computing(300 * us));
        }
        for (const timespec period = timespecOf(5 * ms); nanosleep(&period, nullptr) == 0;) {
            compute(300 * us);
        }
    });
}

/// Loops that are easy to misread.
void startUnusual(const std::string& name) {
    if (name == "always-late") {
        start("control", 80, [] {
            timerfdLoop(
                2 * ms, [](long /*cycle*/) { usleep(3000); }, false);
        });
    } else if (name == "workers") {
        pthread_attr_t small; // locking a stack of the usual size would miss the deadline
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1U << 17U);
        pthread_setattr_default_np(&small);
        start("control", 80, [] {
            sleepLoop(10 * ms, [](long cycle) {
                start("worker", 70, [cycle] { compute(cycle == 100 ? 25 * ms : ms); });
            });
        });
    } else if (name == "retry") {
        start("control", 80, [] {
            for (int cycle = 0; usleep(cycle == 400 ? 20'000 : 2000) == 0; ++cycle) {
            }
        });
    } else if (name == "declared") {
        start("control", 0, [] {
            constexpr std::uint32_t policy = 6; // SCHED_DEADLINE
            struct {
                std::array<std::uint32_t, 6> head{48, policy};
                std::array<std::uint64_t, 3> runtimeDeadlinePeriod{ms, 2 * ms, 10 * ms};
            } attributes;
            syscall(SYS_sched_setattr, 0, &attributes, 0);
            for (int cycle = 0; sched_yield() == 0; ++cycle) {
                compute(cycle == 100 ? 1500 * us : 300 * us);
            }
        });
    } else { // a start-up that polls, and a first cycle that takes long
        start("control", 80, [] {
            for (int step = 0; step < 20; ++step) {
                usleep(40'000);
            }
            sleepLoop(2 * ms, [](long cycle) { compute(cycle == 0 ? 5 * ms : 200 * us); });
        });
    }
}

std::map<std::string, std::function<void(bool)>> programs() {
    const auto rarely = [](long ns) -> Work {
        return [ns](long cycle) { compute(cycle % 20 == 19 ? ns : ms); };
    };
    return {{"inversion", [](bool clean) { inversion(clean, false); }},
            {"inversion-condition", [](bool clean) { inversion(clean, true); }},
            {"lock-wait", lockWait},
            {"faults",
             [](bool clean) {
                 start("filter", 60, [clean] { timerfdLoop(20 * ms, touching(clean), false); });
             }},
            {"faults-condition",
             [](bool clean) { startConsumer("filter", 60, 20 * ms, touching(clean)); }},
            {"io",
             [](bool clean) {
                 start("recorder", 50, [work = logging(clean)] { sleepLoop(10 * ms, work); });
             }},
            {"io-poll",
             [](bool clean) {
                 start("recorder", 50,
                       [work = logging(clean)] { timerfdLoop(10 * ms, work, true); });
             }},
            {"overrun",
             [=](bool clean) {
                 start("control", 80,
                       [=] { timerfdLoop(10 * ms, rarely(clean ? 3 * ms : 14 * ms), false); });
             }},
            {"preempted",
             [](bool clean) {
                 start("control", 80, [] { sleepLoop(10 * ms, computing(7 * ms)); });
                 start("watchdog", 95, [clean] {
                     sleepLoop(5 * ms, [clean](long cycle) {
                         compute(cycle % 40 == 38 && !clean ? 4 * ms : 50 * us);
                     });
                 });
             }},
            {"relative-sleep", relativeSleep},
            {"not-realtime",
             [](bool clean) {
                 start("display", clean ? 30 : 0,
                       [] { timerfdLoop(20 * ms, computing(300 * us), true); });
             }},
            {"priority-order", [](bool clean) {
                 start("fast", clean ? 80 : 60, [] { sleepLoop(5 * ms, computing(500 * us)); });
                 start("slow", 70, [] { sleepLoop(50 * ms, computing(8 * ms), -ms); });
             }}};
}

} // namespace

int main(int argc, char** argv) {
    alarm(300); // no real-time loop may be left behind
    mlockall(MCL_CURRENT | MCL_FUTURE);
    std::istringstream names(argc > 1 ? argv[1] : "");
    for (std::string name; std::getline(names, name, ',');) {
        if (programs().contains(name)) {
            programs().at(name)(argc > 2);
        } else {
            startUnusual(name);
        }
    }
    for (;;) {
        sleep(1);
    }
}
