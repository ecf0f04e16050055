#include "agent/load/crew.h"

#include "agent/protocol/text.h"
#include "agent/system/cpus.h"
#include "agent/system/process.h"
#include "agent/system/residency.h"

#include <algorithm>
#include <sys/wait.h>

namespace latlab::agent {

void withComplaint(Gauge& gauge, const std::function<void()>& work) {
    try {
        work();
    } catch (const Failure& failure) {
        gauge.complain(failure.message);
    }
}

void forkMember(Gauge& gauge, const std::function<void()>& work) {
    forkBound("latlab-load", [&] { withComplaint(gauge, work); });
}

std::int64_t crewSize(const LoadOrder& order) {
    const std::int64_t asked = order.settings.numberOr("workers", 0);
    return asked > 0 ? asked : std::ssize(order.cpus);
}

LoadJob crewJob(const LoadOrder& order, const std::function<void(Gauge&)>& work) {
    refuseCrowd(crewSize(order));
    return {[&order, work](Gauge& gauge) {
        for (std::size_t i = 0; std::cmp_less(i, crewSize(order)); ++i) {
            forkMember(gauge, [&] {
                moveTo({order.cpus[i %
                                   order.cpus.size()]}); // nothing balances work onto isolated CPUs
                work(gauge);
            });
        }
        wait(nullptr);
    }};
}

bool Duty::pace() {
    constexpr std::int64_t periodNs = 10 * nsPerMs;
    if (const std::int64_t busyNs = nowNs() - m_busySinceNs;
        m_percent < 100 && busyNs * 100 >= periodNs * m_percent) {
        sleepNs(busyNs * (100 - m_percent) / m_percent);
        m_busySinceNs = nowNs();
    }
    return true;
}

std::int64_t fittingMib(const LoadOrder& order, std::int64_t usualMib, std::int64_t count,
                        std::int64_t roomBytes, const std::string& room) {
    const std::int64_t roomMib = roomBytes / bytesPerMib;
    const std::int64_t asked = order.settings.number("size");
    const std::int64_t mib =
        asked > 0 ? asked : std::clamp<std::int64_t>(roomMib / 4 / count, 1, usualMib);
    if (mib * count > roomMib / 2) {
        throw usageFailure("too-large",
                           "The load needs " + std::to_string(mib * count) +
                               " MiB, which is more than half of " + room + " (" +
                               std::to_string(roomMib) + " MiB).",
                           asked > 0 ? "Leave its size out, and it suits the target."
                                     : "Make room, or use fewer workers.");
    }
    return mib;
}

void refuseCrowd(std::int64_t processes) {
    constexpr std::int64_t bytesEach = 256 << 10; // stacks, page tables and socket buffers
    if (processes * bytesEach > availableMemoryBytes() / 2) {
        throw usageFailure(
            "too-large",
            "The load's " + std::to_string(processes) +
                " processes would take more than half of the target's available memory.",
            "Ask for fewer.");
    }
}

void passThroughProcess() {
    const pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    if (child < 0) {
        throw noProcess(errno);
    }
    waitpid(child, nullptr, 0);
}

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

Failure loadError(const std::string& what) {
    return targetFailure("load-refused", what + ": " + errorText(errno) + ".", "");
}

} // namespace latlab::agent
