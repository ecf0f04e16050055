// The checklist's result for a snapshot or a kernel configuration.
#pragma once

#include "core/checks/thread_priorities.h"

#include <memory>

namespace latlab {

/// A CPU as the map shows it.
struct CpuState {
    int cpu = 0;
    bool isolated = false;
    bool shielded = false;
    bool freed = false; ///< No program starts here, though it is neither of those.
    std::optional<double> busyFraction{};
    std::optional<double> irqsPerSecond{}; ///< From devices.
    bool disturbed = false;                ///< An IRQ not needed by the user's work fires here.
    std::vector<std::string> irqs{};       ///< Those that fire or are routed here, busiest first.
};

struct Report {
    std::shared_ptr<const Snapshot> snapshot; ///< Null for a kernel configuration.
    Intent intent;                            ///< With the CPUs filled in.
    CpuList online;
    CpuList suggested;
    std::string suggestionReason;  ///< "isolated", "as last time" and so on.
    std::vector<Finding> findings; ///< In the order of the steps.
    std::vector<CpuState> cpus;
    std::vector<RankedThread> ranking;
    std::vector<Irq> irqs;

    /// The findings that need work, most important first.
    [[nodiscard]] std::vector<const Finding*> nextSteps() const;
    /// What to do next, in a sentence.
    [[nodiscard]] std::string summary() const;
    /// Which CPUs the lab suggests and why, in a sentence.
    [[nodiscard]] std::string suggestionText() const;
    [[nodiscard]] std::vector<std::string>
    bootParameters(const std::vector<std::string>& checks = {}) const;
    /// The changes that these checks offer, in the order to apply them. An empty list means all
    /// checks whose fix has no risk.
    [[nodiscard]] std::vector<Change> changesFor(const std::vector<std::string>& checks) const;
    /// The changes of these checks that are in effect, according to the journal.
    [[nodiscard]] std::vector<ChangeRecord> tuningFor(const std::vector<std::string>& checks) const;
    /// The checks whose changes were made for other CPUs. They have to be undone before these
    /// checks, or all, can be tuned.
    [[nodiscard]] std::vector<std::string>
    tunedForOtherCpus(const std::vector<std::string>& checks = {}) const;
    /// Throws if any of these checks has changes that were made for other CPUs.
    void requireSameCpus(const std::vector<std::string>& checks) const;
    /// The current value of the setting that a change would modify, or empty text.
    [[nodiscard]] std::string valueBefore(const Change& change) const;
    [[nodiscard]] bool fails() const;
};

/// Throws if the intent names a CPU or an interrupt that the target does not have.
Report judge(const std::shared_ptr<const Snapshot>& snapshot, const Intent& intent);
Report judgeConfig(const KernelConfig& config);

void sortByStep(std::vector<Finding>& findings);
/// Throttling goes first, since Linux 6.12 refuses to change an isolated CPU's fair server. Then
/// come the changes to all affinities. A thread is pinned before its priority is raised.
void sortForApplying(std::vector<Change>& changes);

/// "2 fail, 5 warn, 20 pass".
std::string statusCounts(const std::vector<Finding>& findings);

} // namespace latlab
