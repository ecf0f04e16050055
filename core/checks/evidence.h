// A snapshot prepared for the checks: the chosen CPUs, interrupt rates and kernel options.
#pragma once

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/snapshot.h"
#include "core/checks/kernel_config.h"
#include "core/model/finding.h"
#include "core/util/wording.h"

namespace latlab {

/// The reason for suggesting CPUs when nothing else speaks for any.
inline constexpr const char* plainSuggestion = "suggested";

struct Irq {
    int number = 0;
    std::string name; ///< Empty if it has no handler.
    CpuList mask{};
    CpuList effective{};
    std::map<int, double> perSecond{}; ///< For each CPU that it fired on.
    bool kept = false;                 ///< The user's work needs it.
    std::optional<bool> movable{};     ///< What the kernel says, which only root may ask.

    /// "IRQ 10 (eth0)".
    [[nodiscard]] std::string label() const;
    [[nodiscard]] double rateOn(const CpuList& cpus) const;
    [[nodiscard]] bool serves(const LoopDevice& device) const;
    /// Each CPU's own timer, which ARM and RISC-V list among the devices.
    [[nodiscard]] bool isLocalTimer() const;
};

/// The number of the interrupt that a kernel thread serves.
std::optional<int> irqOfThread(const ThreadFacts& thread);

/// Real-time work that nothing else should delay.
struct ProtectedWork {
    const ThreadFacts* thread = nullptr; ///< Of the user's program; null if only planned.
    int priority = 0;
    CpuList cpus;
};

class Evidence {
public:
    /// Throws if the intent names a CPU or an interrupt that the target does not have.
    Evidence(const Snapshot& snapshot, Intent asked);

    /// Returns the file's text, and adds the file to the finding's sources.
    std::optional<std::string> read(Finding& finding, const std::string& path) const;
    /// The same for a file that holds a whole number.
    std::optional<std::int64_t> readNumber(Finding& finding, const std::string& path) const;
    [[nodiscard]] std::optional<std::string> peek(const std::string& path) const;
    [[nodiscard]] std::optional<std::int64_t> number(const std::string& path) const;
    [[nodiscard]] CpuList cpusIn(const std::string& path) const;
    [[nodiscard]] std::string fact(const std::string& name) const;
    /// The paths of the files that were read and that have this prefix and suffix.
    [[nodiscard]] std::vector<std::string> paths(const std::string& start,
                                                 const std::string& end) const;

    /// For a file that could not be read. Marks the finding as not applicable, with this meaning,
    /// if the kernel clearly has no such file, and otherwise as unknown, with the reason.
    void explainAbsence(Finding& finding, const std::string& path,
                        const std::string& meaning) const;
    /// If no CPU is left for other work, marks the finding as not applicable and returns true.
    bool hasNothingToIsolate(Finding& finding) const;
    /// If the kernel's threads cannot be seen, says so in the finding and returns true.
    bool cannotSeeThreads(Finding& finding) const;

    /// The lines of the kernel's log that hold this text, without their times.
    [[nodiscard]] std::vector<std::string> logLines(std::string_view part) const;
    /// Whether the lab has changed this file, so that the value will not outlive a reboot.
    [[nodiscard]] bool isTuned(const std::string& path) const;
    [[nodiscard]] bool kernelIsAtLeast(int major, int minor) const;
    /// Returns the same object for the same text, since thousands of threads share a few lists.
    [[nodiscard]] const CpuList& cpusOf(const ThreadFacts& thread) const;
    [[nodiscard]] double perSecond(double count) const;
    /// Whether the thread belongs to the user's program.
    [[nodiscard]] bool isWatched(const ThreadFacts& thread) const;
    /// The user's lowest-priority work that this other thread can delay, or null.
    [[nodiscard]] const ProtectedWork* workDelayedBy(const ThreadFacts& thread) const;
    /// The word on the kernel's command line that sets this parameter, or empty text.
    [[nodiscard]] std::string bootWord(const std::string& parameter) const;
    /// A file of the user's program, such as "/proc/812/limits".
    [[nodiscard]] std::string programFile(const char* name) const;

    const Snapshot& snapshot;
    Intent intent; ///< With the CPUs filled in.
    CpuList online;
    CpuList isolated;
    CpuList shielded;
    CpuList inherited; ///< The first process's CPUs, which every new program starts with.
    CpuList slowCores; ///< The efficiency cores of a processor that has two kinds.
    CpuList suggested;
    std::string suggestionReason;    ///< "isolated", "as last time" and so on.
    std::vector<ProtectedWork> work; ///< Lowest priority first.
    CpuList others;                  ///< The online CPUs that are not for real-time work.
    std::vector<Irq> irqs;
    bool ratesKnown = false;
    std::optional<std::uint64_t> nmiTotal;
    double nmiPerSecond = 0; ///< On the real-time CPUs.
    std::optional<KernelConfig> config;
    std::string configProblem;

private:
    void findSlowCores();
    [[nodiscard]] CpuList cpusOfProgram() const;
    void chooseCpus();
    void findWork();
    void readInterrupts();
    void markKeptIrqs();
    void readConfig();

    mutable std::map<std::string, CpuList> m_cpuLists;
};

inline constexpr const char* cpuFolder = "/sys/devices/system/cpu/";
std::string cpuFile(int cpu, const std::string& name);

/// Throws if any of the CPUs is not online.
void requireOnline(const CpuList& cpus, const CpuList& online);

} // namespace latlab
