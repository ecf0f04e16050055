#include "tests/support/planting.h"

#include "agent/common/util/text.h"
#include "agent/system/mounts.h"
#include "tests/support/process.h"

#include <sched.h>

namespace latlab::test {
namespace {

constexpr int slotMs = 300;

struct Expected {
    std::string load;
    std::string kind;
    std::string name;
};

Expected expectedOf(const std::string& kind) {
    const std::map<std::string, Expected> all{
        {"higher", {"priority=90", "task", "latlab-stall"}},
        {"equal", {"priority=80", "task", "latlab-stall"}},
        {"throttling", {"priority=10", "throttling", "real-time"}},
        {"kernel-section", {"kind=kernel-section", "kernel-section", "latlab-stall"}},
        {"irqs-off", {"kind=irqs-off", "irqs-off", "latlab-stall"}},
        {"handler", {"kind=handler,priority=90", "irq", "slowdev"}}};
    return all.at(kind);
}

void scoreSlot(const Json& spikes, const Plant& plant, std::int64_t dueMs, Score& score) {
    // The spikes have the worst first, and the plant is the worst in its slot.
    const auto spike = std::ranges::find_if(spikes, [&](const Json& one) {
        const auto startMs =
            (one["at_ns"].get<std::int64_t>() - one["latency_ns"].get<std::int64_t>()) / 1'000'000;
        return startMs > dueMs - slotMs / 2 && startMs <= dueMs + slotMs / 2;
    });
    Expected expected = expectedOf(plant.kind);
    // Without preemption, a wake-up on the way into the driver waits for the whole system call.
    if (plant.kind == "irqs-off" && spike != spikes.end() &&
        (*spike)["latency_ns"] > std::int64_t{plant.microseconds} * 1000 &&
        (*spike)["cause"]["kind"] == "kernel-section") {
        expected = expectedOf("kernel-section");
    }
    const bool isKnown = spike != spikes.end() && (*spike)["cause"]["kind"] != "unknown";
    if (isKnown && (*spike)["cause"]["kind"] == expected.kind &&
        contains((*spike)["cause"]["name"].get<std::string>(), expected.name)) {
        ++score.right;
        return;
    }
    ++(isKnown ? score.wrong : score.unknown);
    score.misses += plant.kind + " of " + std::to_string(plant.microseconds) + " µs: " +
                    (spike == spikes.end() ? "no spike" : (*spike)["summary"].get<std::string>()) +
                    '\n';
}

} // namespace

void Score::operator+=(const Score& other) {
    right += other.right;
    unknown += other.unknown;
    wrong += other.wrong;
    misses += other.misses;
}

Score plantAndScore(const Runner& run, const std::vector<Plant>& plants, int rounds) {
    const auto count = static_cast<int>(plants.size());
    const auto ms = [](int number) { return std::to_string(number) + "ms"; };
    Words arguments{"--cpus",          "0",     "--interval", "199us",
                    "--explain-above", "100us", "--duration", ms((count * rounds + 2) * slotMs)};
    for (int i = 0; i < count; ++i) {
        arguments =
            arguments + Words{"--load", "stall:" + expectedOf(plants[i].kind).load +
                                            ",length=" + std::to_string(plants[i].microseconds) +
                                            "us,delay=" + ms((i + 2) * slotMs) +
                                            ",period=" + ms(count * slotMs)};
    }
    const Outcome outcome = run(arguments);
    if (outcome.status != 0) {
        throw std::runtime_error("the run failed: " + outcome.errors);
    }
    const Json spikes = outcome.json().at("spikes");
    Score score;
    for (int slot = 0; slot < count * rounds; ++slot) {
        scoreSlot(spikes, plants[slot % count], (slot + 2) * slotMs, score);
    }
    return score;
}

bool agentCanTrace() {
    if (agent::privateMounts().empty()) {
        agent::mountWhatIsMissing();
    }
    // Other programs answer, so that a fault in the agent cannot pass for a lack of rights.
    const std::string script = "cd /sys/kernel && { [ -w tracing/instances ] || unshare -m mount "
                               "-t tracefs tracefs tracing; } && chrt -f 99 true";
    return execute({"sh", "-c", script}).status == 0;
}

} // namespace latlab::test
