// A program to record, or to disturb a run with.
//   subject timerfd    wakes 200 times from a timerfd, at priority 60
//   subject posted     is woken 200 times by another thread, and ignores its own timer
//   subject busy       works for 100 ms in every 110, at priority 60, for a second
//   subject hold       holds its CPU for 700 ms at priority 99
//   subject asleep     sleeps for ever at priority 60
//   subject spawning   wakes for ever at priority 60, and so does a second thread named "helper"
//   subject spare      counts for two seconds at the lowest priority, and prints the count
#include "agent/system/clock.h"

#include <atomic>
#include <cstdio>
#include <semaphore.h>
#include <string_view>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace latlab::agent;

constexpr int rounds = 200;

int startTimer(std::int64_t periodNs) {
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    const itimerspec schedule{toTimespec(periodNs), toTimespec(periodNs)};
    timerfd_settime(timer, 0, &schedule, nullptr);
    return timer;
}

bool takePolicy(int policy, int priority) {
    const sched_param parameters{priority};
    return sched_setscheduler(0, policy, &parameters) == 0;
}

bool followTimer() {
    const int timer = startTimer(2 * nsPerMs);
    bool sound = takePolicy(SCHED_FIFO, 60);
    for (std::uint64_t count = 0, round = 0; sound && round < rounds; ++round) {
        sound = read(timer, &count, sizeof count) > 0;
    }
    return sound;
}

bool followPoster() {
    sem_t posts;
    sem_init(&posts, 0, 0);
    std::thread poster([&] {
        for (int round = 0; round < rounds; ++round) {
            sleepNs(3 * nsPerMs);
            sem_post(&posts);
        }
    });
    const bool sound = takePolicy(SCHED_FIFO, 60);
    for (int round = 0; round < rounds; ++round) {
        const int timer = startTimer(nsPerMs);
        sem_wait(&posts);
        close(timer);
    }
    takePolicy(SCHED_OTHER, 0);
    poster.join();
    return sound;
}

bool workHard() {
    const bool sound = takePolicy(SCHED_FIFO, 60);
    for (int round = 0; sound && round < 9; ++round) {
        sleepNs(10 * nsPerMs);
        for (const std::int64_t endNs = nowNs() + 100 * nsPerMs; nowNs() < endNs;) {
        }
    }
    return sound;
}

bool wakeWithHelper() {
    const auto wake = [] {
        while (takePolicy(SCHED_FIFO, 60)) {
            sleepNs(2 * nsPerMs);
        }
    };
    std::thread helper(wake);
    pthread_setname_np(helper.native_handle(), "helper");
    wake();
    helper.join();
    return false;
}

bool holdCpu() {
    const rlimit none{RLIM_INFINITY, RLIM_INFINITY}; // a command load may spin for only 500 ms
    const bool sound = setrlimit(RLIMIT_RTTIME, &none) == 0 && takePolicy(SCHED_FIFO, 99);
    for (const std::int64_t endNs = nowNs() + 700 * nsPerMs; sound && nowNs() < endNs;) {
    }
    return sound && takePolicy(SCHED_OTHER, 0);
}

bool countSpareTime() {
    sleepNs(nsPerSecond); // until all else has started
    const bool sound = takePolicy(SCHED_IDLE, 0);
    long long count = 0;
    for (const std::int64_t endNs = nowNs() + 2 * nsPerSecond; nowNs() < endNs; ++count) {
        for (int step = 0; step < 2000; ++step) {
            std::atomic_signal_fence(std::memory_order_seq_cst); // keeps the loop
        }
    }
    return sound && std::printf("spare %lld\n", count) > 0;
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view way = argc > 1 ? argv[1] : "";
    return (way == "timerfd"    ? followTimer()
            : way == "posted"   ? followPoster()
            : way == "busy"     ? workHard()
            : way == "spawning" ? wakeWithHelper()
            : way == "hold"     ? holdCpu()
            : way == "asleep"   ? takePolicy(SCHED_FIFO, 60) && pause() != 0
                                : countSpareTime())
               ? 0
               : 1;
}
