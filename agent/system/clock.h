// Clock readings in 64-bit nanoseconds, on 32-bit boards too.
#pragma once

#include <cerrno>
#include <cstdint>
#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>

namespace latlab::agent {

inline constexpr std::int64_t nsPerSecond = 1'000'000'000;
inline constexpr std::int64_t nsPerMs = 1'000'000;

/// Without help from the vDSO, a 32-bit C library first tries a system call that came with
/// Linux 5.1, on every reading. That doubles the cost, and an old arm64 kernel prints its registers
/// for it.
inline bool usesOldClockCall = false;
void chooseClockCall();

[[gnu::always_inline]] inline std::int64_t nowNs(clockid_t clock = CLOCK_MONOTONIC) {
#ifndef __LP64__
    if (usesOldClockCall) {
        struct {
            long seconds;
            long nanoseconds;
        } old{};
        syscall(SYS_clock_gettime, clock, &old);
        return std::int64_t{old.seconds} * nsPerSecond + old.nanoseconds;
    }
#endif
    timespec time; // filled in next
    clock_gettime(clock, &time);
    return std::int64_t{time.tv_sec} * nsPerSecond + time.tv_nsec;
}

inline timespec toTimespec(std::int64_t ns) {
    timespec time{};
    time.tv_sec = static_cast<time_t>(ns / nsPerSecond);
    time.tv_nsec = static_cast<long>(ns % nsPerSecond);
    return time;
}

inline void sleepNs(std::int64_t ns) {
    const timespec time = toTimespec(ns);
    clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
}

[[gnu::always_inline]] inline void sleepUntilNs(std::int64_t dueNs,
                                                clockid_t clock = CLOCK_MONOTONIC) {
    const timespec due = toTimespec(dueNs);
#ifdef __LP64__
    // The library's wrapper is a cancellation point, whose bookkeeping would be in every sample.
    while (syscall(SYS_clock_nanosleep, clock, TIMER_ABSTIME, &due, nullptr) != 0 &&
           errno == EINTR) {
    }
#else // only the C library knows which size of time_t this kernel takes
    while (clock_nanosleep(clock, TIMER_ABSTIME, &due, nullptr) == EINTR) {
    }
#endif
}

} // namespace latlab::agent
