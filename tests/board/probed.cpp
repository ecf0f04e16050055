// A program with a probe of any name, for the tests and the benchmark. It is an ordinary thread.
//   probed NAME loop       a 1 kHz loop for two minutes
//   probed NAME short      the same for 200 ms
//   probed NAME endless    the same for ever, for a board whose clock races
//   probed NAME scribble   the first, while it overwrites the shared memory and tries to shrink it
//   probed NAME cost       prints what a cycle costs, and what its two clock readings alone do, in
//   ns
#include "agent/probe/latlab_probe.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <random>
#include <string_view>

using namespace latlab::agent;

namespace {

template <typename Cycle> double costNs(Cycle cycle) {
    constexpr int cycles = 2000;
    const std::int64_t beforeNs = nowNs();
    for (int i = 0; i < cycles; ++i) {
        cycle();
    }
    return static_cast<double>(nowNs() - beforeNs) / cycles;
}

void printCosts(latlab_probe& probe) {
    std::array<double, 301> own{};
    std::array<double, 301> bare{};
    for (std::size_t round = 0; round < own.size(); ++round) {
        own.at(round) = costNs([&, dueNs = nowNs()] {
            latlab_probe_begin_ns(&probe, dueNs);
            latlab_probe_end(&probe);
        });
        bare.at(round) = costNs([] {
            nowNs();
            nowNs();
        });
        sleepNs(10 * nsPerMs);
    }
    std::ranges::sort(own);
    std::ranges::sort(bare);
    std::printf("%.1f %.1f\n", own[own.size() / 2], bare[bare.size() / 2]);
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view mode = argc == 3 ? argv[2] : "";
    latlab_probe probe{};
    if (mode.empty() || latlab_probe_open(&probe, argv[1], mode == "cost" ? 0 : nsPerMs) != 0) {
        return 2;
    }
    std::fputs("open\n", stderr);
    if (mode == "cost") {
        printCosts(probe);
    }
    std::mt19937_64 random(1);
    std::int64_t dueNs = nowNs();
    const std::int64_t cycles = mode == "cost"      ? 0
                                : mode == "short"   ? 200
                                : mode == "endless" ? INT64_MAX
                                                    : 120'000;
    for (std::int64_t cycle = 0; cycle < cycles; ++cycle) {
        sleepUntilNs(dueNs += nsPerMs);
        latlab_probe_begin_ns(&probe, dueNs);
        latlab_probe_end(&probe);
        if (mode == "scribble" && cycle > 1000) {
            // All but the word "closed", after which the lab would look away.
            auto* words = reinterpret_cast<std::uint32_t*>(probe.head);
            std::generate_n(words, 5, std::ref(random));
            std::generate_n(words + 6, latlab_probe_bytes_(LATLAB_PROBE_CYCLES) / 4 - 6,
                            std::ref(random));
            if (ftruncate(probe.file, 0) == 0) {
                return 1;
            }
        }
    }
    latlab_probe_close(&probe);
}
