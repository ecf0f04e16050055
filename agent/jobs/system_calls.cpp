#include "agent/jobs/system_calls.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"
#include <algorithm>
#include <elf.h>
#include <fcntl.h>
#include <vector>

namespace latlab::agent {
namespace {

using CallKind = SystemCall::Kind;

/// A name stands twice where 32-bit systems have a second call, for 64-bit times.
constexpr auto systemCalls = std::to_array<SystemCall>({
    {"nanosleep", CallKind::Sleep, {35, 101, 162, 162}},
    {"restart_syscall", CallKind::Sleep, {219, 128, 0, 0}},
    {"clock_nanosleep", CallKind::ClockSleep, {230, 115, 265, 267}},
    {"clock_nanosleep", CallKind::ClockSleep, {-1, -1, 407, 407}},
    {"poll", CallKind::Poll, {7, -1, 168, 168}},
    {"ppoll", CallKind::Poll, {271, 73, 336, 309}},
    {"ppoll", CallKind::Poll, {-1, -1, 414, 414}},
    {"select", CallKind::Poll, {23, -1, 142, 142}},
    {"pselect", CallKind::Poll, {270, 72, 335, 308}},
    {"pselect", CallKind::Poll, {-1, -1, 413, 413}},
    {"epoll_wait", CallKind::Epoll, {232, -1, 252, 256}},
    {"epoll_pwait", CallKind::Epoll, {281, 22, 346, 319}},
    {"epoll_pwait2", CallKind::Epoll, {441, 441, 441, 441}},
    {"io_uring_enter", CallKind::Epoll, {426, 426, 426, 426}},
    {"sigtimedwait", CallKind::Signal, {128, 137, 177, 177}},
    {"sigtimedwait", CallKind::Signal, {-1, -1, 421, 421}},
    {"sigsuspend", CallKind::Signal, {130, 133, 179, 179}},
    {"pause", CallKind::Signal, {34, -1, 29, 29}},
    {"futex", CallKind::Futex, {202, 98, 240, 240}},
    {"futex", CallKind::Futex, {-1, -1, 422, 422}},
    {"read", CallKind::Read, {0, 63, 3, 3}},
    {"readv", CallKind::Read, {19, 65, 145, 145}},
    {"recv", CallKind::Read, {-1, -1, 291, -1}},
    {"recvfrom", CallKind::Read, {45, 207, 292, 371}},
    {"recvmsg", CallKind::Read, {47, 212, 297, 372}},
    {"recvmmsg", CallKind::Read, {299, 243, 365, 337}},
    {"recvmmsg", CallKind::Read, {-1, -1, 417, 417}},
    {"accept", CallKind::Read, {43, 202, 285, -1}},
    {"accept4", CallKind::Read, {288, 242, 366, 364}},
    {"ioctl", CallKind::Read, {16, 29, 54, 54}},
    {"mq_receive", CallKind::Read, {243, 183, 277, 280}},
    {"mq_receive", CallKind::Read, {-1, -1, 419, 419}},
    {"futex_waitv", CallKind::Queue, {449, 449, 449, 449}},
    {"semop", CallKind::Queue, {65, 193, 298, -1}},
    {"semtimedop", CallKind::Queue, {220, 192, 312, -1}},
    {"semtimedop", CallKind::Queue, {-1, -1, 420, 420}},
    {"msgrcv", CallKind::Queue, {70, 188, 302, 401}},
    {"wait4", CallKind::Queue, {61, 260, 114, 114}},
    {"waitid", CallKind::Queue, {247, 95, 280, 284}},
    {"sched_yield", CallKind::Yield, {24, 124, 158, 158}},
    {"write", CallKind::Write, {1, 64, 4, 4}},
    {"writev", CallKind::Write, {20, 66, 146, 146}},
    {"pread", CallKind::Write, {17, 67, 180, 180}},
    {"pwrite", CallKind::Write, {18, 68, 181, 181}},
    {"send", CallKind::Write, {-1, -1, 289, -1}},
    {"sendto", CallKind::Write, {44, 206, 290, 369}},
    {"sendmsg", CallKind::Write, {46, 211, 296, 370}},
    {"connect", CallKind::Write, {42, 203, 283, 362}},
    {"fsync", CallKind::Write, {74, 82, 118, 118}},
    {"fdatasync", CallKind::Write, {75, 83, 148, 148}},
    {"flock", CallKind::Write, {73, 32, 143, 143}},
    {"ftruncate", CallKind::Write, {77, 46, 93, 93}},
    {"mq_send", CallKind::Write, {242, 182, 276, 279}},
    {"mq_send", CallKind::Write, {-1, -1, 418, 418}},
    {"open", CallKind::File, {2, -1, 5, 5}},
    {"openat", CallKind::File, {257, 56, 322, 295}},
    {"rename", CallKind::File, {82, -1, 38, 38}},
    {"renameat", CallKind::File, {264, 38, 329, 302}},
    {"unlink", CallKind::File, {87, -1, 10, 10}},
    {"unlinkat", CallKind::File, {263, 35, 328, 301}},
    {"sync", CallKind::File, {162, 81, 36, 36}},
    {"msync", CallKind::File, {26, 227, 144, 144}},
    {"close", CallKind::Close, {3, 57, 6, 6}},
    {"execve", CallKind::Exec, {59, 221, 11, 11}},
    {"timerfd_settime", CallKind::SetTimer, {286, 86, 353, 325}},
    {"timerfd_settime", CallKind::SetTimer, {-1, -1, 411, 411}},
    {"timer_settime", CallKind::SetTimer, {223, 110, 258, 260}},
    {"timer_settime", CallKind::SetTimer, {-1, -1, 409, 409}},
    {"setitimer", CallKind::SetTimer, {38, 103, 104, 104}},
    {"mmap", CallKind::Memory, {9, 222, 192, 192}},
    {"munmap", CallKind::Memory, {11, 215, 91, 91}},
    {"mprotect", CallKind::Memory, {10, 226, 125, 125}},
    {"madvise", CallKind::Memory, {28, 233, 220, 219}},
    {"brk", CallKind::Memory, {12, 214, 45, 45}},
    {"clone", CallKind::Memory, {56, 220, 120, 120}},
    {"clone3", CallKind::Memory, {435, 435, 435, 435}},
    {"clock_gettime", CallKind::Clock, {228, 113, 263, 265}},
    {"clock_gettime", CallKind::Clock, {-1, -1, 403, 403}},
    {"gettimeofday", CallKind::Clock, {96, 169, 78, 78}},
    {"getrusage", CallKind::Clock, {98, 165, 77, 77}},
});

#if defined(__x86_64__)
constexpr Abi ownAbi = 0;
#elif defined(__arm__)
constexpr Abi ownAbi = 2;
#elif defined(__i386__)
constexpr Abi ownAbi = 3;
#else
constexpr Abi ownAbi = 1;
#endif

} // namespace

Abi abiOf(int tid) {
    const Descriptor program(
        open(("/proc/" + std::to_string(tid) + "/exe").c_str(), O_RDONLY | O_CLOEXEC));
    Elf32_Ehdr header{}; // both sizes of it have the machine in the same place
    if (!program || read(program.get(), &header, sizeof header) <= 0) {
        return ownAbi;
    }
    return header.e_machine == EM_X86_64 ? 0
           : header.e_machine == EM_ARM  ? 2
           : header.e_machine == EM_386  ? 3
                                         : 1;
}

const SystemCall* systemCallOf(Abi abi, std::int64_t number) {
    constexpr std::size_t count = 512;
    static const auto byNumber = [] {
        std::array<std::array<const SystemCall*, count>, 4> tables{};
        for (const SystemCall& call : systemCalls) {
            for (Abi one = 0; one < tables.size(); ++one) {
                if (call.numbers.at(one) >= 0) {
                    tables.at(one).at(static_cast<std::size_t>(call.numbers.at(one))) = &call;
                }
            }
        }
        return tables;
    }();
    return static_cast<std::uint64_t>(number) < count
               ? byNumber[abi][static_cast<std::size_t>(number)]
               : nullptr;
}

std::string systemCallFilter() {
    // A 64-bit kernel also runs 32-bit programs, and a filter cannot tell their numbers apart.
    const std::array<Abi, 2> abis =
        ownAbi == 0 || ownAbi == 3 ? std::array<Abi, 2>{0, 3} : std::array<Abi, 2>{1, 2};
    std::vector<std::string> terms;
    for (const SystemCall& call : systemCalls) {
        for (const Abi abi : abis) {
            const int number = call.numbers.at(abi);
            const auto matters = [&](Abi other) {
                const SystemCall* there = systemCallOf(other, number);
                return there != nullptr && there->kind != CallKind::Clock;
            };
            if (call.kind == CallKind::Clock && number >= 0 &&
                std::ranges::none_of(abis, matters) &&
                (abi == ownAbi ||
                 ownAbi != 0)) { // each term costs time, and i386 programs are rare
                terms.push_back("id != " + std::to_string(number));
            }
        }
    }
    return join(terms, " && ");
}

} // namespace latlab::agent
