#include "agent/loads/workers.h"

#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/process.h"
#include "agent/system/residency.h"

#include <algorithm>
#include <bit>
#include <sys/wait.h>

namespace latlab::agent {

void reportingErrors(Gauge& gauge, const std::function<void()>& work) {
    try {
        work();
    } catch (const Failure& failure) {
        gauge.setError(failure.message);
    }
}

void forkMember(Gauge& gauge, const std::function<void()>& work) {
    forkBound("latlab-load", [&] { reportingErrors(gauge, work); });
}

std::int64_t numberOfWorkers(const LoadOrder& order) {
    const std::int64_t asked = order.settings.valueOr(key::workers, 0);
    return asked > 0 ? asked : std::ssize(order.cpus);
}

LoadJob workersJob(const LoadOrder& order, const std::function<void(Gauge&)>& work) {
    requireMemoryFor(numberOfWorkers(order));
    LoadJob job{[&order, work](Gauge& gauge) {
        for (std::size_t i = 0; std::cmp_less(i, numberOfWorkers(order)); ++i) {
            forkMember(gauge, [&] {
                // Nothing balances work onto isolated CPUs.
                moveTo({order.cpus[i % order.cpus.size()]});
                work(gauge);
            });
        }
        wait(nullptr);
    }};
    job.isSteady = order.settings.valueOr(key::percent, 0) == 100;
    return job;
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

Room memoryRoom() {
    return {totalMemoryBytes(), availableMemoryBytes(), "the target's available memory"};
}

void LoadSize::noteIn(LoadJob& job) const {
    job.effective.set(key::size, mib);
    job.warnings.insert(job.warnings.end(), warnings.begin(), warnings.end());
}

LoadSize fittingSize(const LoadOrder& order, std::int64_t usualMib, std::int64_t count,
                     const Room& room) {
    const auto fractionOf = [&](std::int64_t bytes) {
        const auto mib =
            static_cast<std::uint64_t>(std::max<std::int64_t>(bytes / bytesPerMib / 6 / count, 1));
        return std::min(static_cast<std::int64_t>(std::bit_floor(mib)), usualMib);
    };
    const std::int64_t freeMib = room.freeBytes / bytesPerMib;
    const std::string inRoom = room.name + " (" + std::to_string(freeMib) + " MiB)";
    const std::int64_t asked = order.settings.get(key::size);
    LoadSize size{asked > 0 ? asked : fractionOf(room.totalBytes)};
    if (asked == 0 && size.mib * count > freeMib / 2) {
        const std::int64_t wantedMib = std::exchange(size.mib, fractionOf(room.freeBytes));
        size.warnings.push_back(
            {"load-reduced", "A load uses " + std::to_string(size.mib) +
                                 " MiB in place of its usual " + std::to_string(wantedMib) +
                                 ", to fit " + inRoom +
                                 ". Set its size, so that every run does the same work."});
    }
    if (size.mib * count > freeMib / 2) {
        throw usageFailure("too-large",
                           "The load needs " + std::to_string(size.mib * count) +
                               " MiB, which is more than half of " + inRoom + ".",
                           asked > 0 ? "Free some space, or give the load a smaller size."
                                     : "Free some space, or use fewer workers.");
    }
    return size;
}

void requireMemoryFor(std::int64_t processes) {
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

Failure loadError(const std::string& what, const std::string& fix) {
    return targetFailure("load-refused", what + ": " + errorText(errno) + ".", fix);
}

} // namespace latlab::agent
