#include "agent/jobs/stint.h"

#include <ctime>
#include <linux/futex.h>

namespace latlab::agent {
namespace {

Wait futexWait(const SystemCall* call, std::span<const std::uint64_t, 3> arguments) {
    constexpr unsigned lockPi2 = 13;
    constexpr unsigned contended = 2; // what glibc's mutex holds while a thread waits for it
    const unsigned operation = arguments[1] & 127U;
    const auto value = static_cast<std::uint32_t>(arguments[2]);
    // A condition variable waits on two neighbouring words in turn.
    Wait wait{.call = call, .key = arguments[0] / 8, .isRelative = operation == FUTEX_WAIT};
    if (operation == FUTEX_LOCK_PI || operation == lockPi2) {
        wait.lock = JobPart::Way::Inheritance;
        wait.isMutex = true;
    } else if (operation == FUTEX_WAIT) {
        wait.isMutex = value == contended || (value & FUTEX_WAITERS) != 0;
        wait.lock = wait.isMutex ? JobPart::Way::NoInheritance : JobPart::Way::Barrier;
    } else if (operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAIT_REQUEUE_PI) {
        wait.lock = JobPart::Way::NoInheritance;
    } else {
        return {};
    }
    return wait;
}

} // namespace

Wait Wait::of(const SystemCall* call, std::span<const std::uint64_t, 3> arguments) {
    using Kind = SystemCall::Kind;
    if (call == nullptr) {
        return {};
    }
    if (call->kind == Kind::Futex) {
        return futexWait(call, arguments);
    }
    const bool isAbsolute = call->kind == Kind::ClockSleep && (arguments[1] & TIMER_ABSTIME) != 0;
    const bool hasKey =
        call->takesDescriptor() || call->kind == Kind::Epoll || call->kind == Kind::Close;
    return {.call = call,
            .key = hasKey ? arguments[0] & UINT32_MAX : static_cast<std::uint64_t>(isAbsolute),
            .isRelative = !isAbsolute && call->kind <= Kind::Epoll};
}

Share Share::asleep(const Wait& wait, const Occupant& waker, std::int64_t ns) {
    using Kind = SystemCall::Kind;
    if (wait.is(Kind::Futex) || wait.is(Kind::Queue)) {
        return {.state = JobState::Locked,
                .way = wait.is(Kind::Futex) ? wait.lock : JobPart::Way::Barrier,
                .other = waker,
                .call = wait.call,
                .ns = ns};
    }
    if (wait.call == nullptr || wait.is(Kind::Memory)) { // a lock in the kernel, or a stop signal
        return {.state = JobState::Locked, .other = waker, .call = wait.call, .ns = ns};
    }
    return {
        .state = JobState::Blocked, .other = waker, .call = wait.call, .where = wait.key, .ns = ns};
}

void addShare(std::vector<Share>& shares, const Share& share) {
    for (Share& known : shares) {
        if (known.isSameAs(share)) {
            known.ns += share.ns;
            known.count += share.count;
            return;
        }
    }
    // A few places stay free for the kinds of share that have no names.
    const bool hasName = share.other.name[0] != 0 || share.call != nullptr;
    if (hasName && shares.size() >= maxParts - 8) {
        addShare(shares, {.state = share.state, .ns = share.ns, .count = share.count});
    } else {
        shares.push_back(share);
    }
}

} // namespace latlab::agent
