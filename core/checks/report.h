// The checklist's result: a snapshot or a kernel configuration, judged.
#pragma once

#include "core/checks/ladder.h"

#include <memory>

namespace latlab {

/// A CPU as the map shows it.
struct CpuState {
    int cpu = 0;
    bool isolated = false;
    bool shielded = false;
    bool freed = false; ///< No program starts here, though it is neither of those.
    std::optional<double> busyShare{};
    std::optional<double> irqsPerSecond{}; ///< From devices.
    bool disturbed = false;                ///< One fires here that the user's work does not need.
    std::vector<std::string> irqs{};       ///< Those that fire or sit here, busiest first.
};

struct Report {
    std::shared_ptr<const Snapshot> snapshot; ///< Null for a kernel configuration.
    Intent intent;                            ///< With the CPUs filled in.
    CpuList online;
    CpuList suggested;
    std::string suggestionReason;  ///< "isolated", "as last time" and so on.
    std::vector<Finding> findings; ///< In the order of the steps.
    std::vector<CpuState> cpus;
    std::vector<Rung> ladder;
    std::vector<Irq> irqs;

    /// The findings that need work, most important first.
    [[nodiscard]] std::vector<const Finding*> nextSteps() const;
    /// What to do next, in a sentence.
    [[nodiscard]] std::string summary() const;
    [[nodiscard]] std::vector<std::string>
    bootParameters(const std::vector<std::string>& checks = {}) const;
    /// The changes that these checks offer, in the order to make them in. No checks stands for all
    /// whose fix has no risk.
    [[nodiscard]] std::vector<Change> changesFor(const std::vector<std::string>& checks) const;
    /// Those that the journal says are in force.
    [[nodiscard]] std::vector<ChangeRecord> tuningFor(const std::vector<std::string>& checks) const;
    /// The checks whose changes were made for other CPUs. They have to be undone before these
    /// checks, or all, can be tuned.
    [[nodiscard]] std::vector<std::string>
    tunedForOtherCpus(const std::vector<std::string>& checks = {}) const;
    /// Throws if there are any.
    void requireSameCpus(const std::vector<std::string>& checks) const;
    /// What the setting that a change aims at is now, or empty text.
    [[nodiscard]] std::string valueBefore(const Change& change) const;
    [[nodiscard]] bool fails() const;
};

/// Throws if the intent names a CPU or an interrupt that the target does not have.
Report judge(const std::shared_ptr<const Snapshot>& snapshot, const Intent& intent);
Report judgeConfig(const KernelConfig& config);

void sortByStep(std::vector<Finding>& findings);
/// Throttling goes first, since 6.12 refuses to change an isolated CPU's fair server. Then the
/// changes to all affinities. A thread is pinned before it is raised.
void sortForApplying(std::vector<Change>& changes);

/// "2 fail, 5 warn, 20 pass".
std::string statusCounts(const std::vector<Finding>& findings);

} // namespace latlab
