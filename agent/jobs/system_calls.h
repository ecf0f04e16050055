// The system calls in which a thread can wait, on each architecture that a program may have.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace latlab::agent {

struct SystemCall {
    enum class Kind : std::uint8_t {
        // A thread may wait for work in these.
        Sleep,
        ClockSleep,
        Poll,
        Epoll, ///< Like Poll, but its first argument tells one wait from another.
        Signal,
        Futex,
        Read,  ///< Takes a descriptor.
        Queue, ///< System V semaphores and messages, and waiting for a child.
        Yield,
        // It never does in the rest.
        Write, ///< Takes a descriptor.
        File,
        Close,
        Exec,
        SetTimer,
        Memory,
        Clock ///< It never sleeps, and some programs call it all the time.
    };

    const char* name;
    Kind kind;
    /// On x86-64, on the architectures with the generic table (arm64, RISC-V), on 32-bit ARM and on
    /// i386. A negative number means that the call does not exist there.
    std::array<std::int16_t, 4> numbers;

    [[nodiscard]] bool mayWaitForWork() const { return kind <= Kind::Yield; }
    [[nodiscard]] bool takesDescriptor() const { return kind == Kind::Read || kind == Kind::Write; }
};

/// A position in SystemCall::numbers.
using Abi = std::size_t;

/// The ABI of the program that the thread runs, or that of the agent if the thread is gone.
Abi abiOf(int tid);

/// Null for a call that is of no interest.
const SystemCall* systemCallOf(Abi abi, std::int64_t number);

/// A kernel filter that leaves out the calls of the kind Clock.
std::string systemCallFilter();

} // namespace latlab::agent
