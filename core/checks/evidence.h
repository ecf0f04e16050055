// A snapshot made ready for judging: the chosen CPUs, the interrupts' rates, the kernel's options.
#pragma once

#include "agent/protocol/kernel_text.h"
#include "agent/protocol/snapshot.h"
#include "agent/protocol/text.h"
#include "core/checks/finding.h"
#include "core/checks/kernel_config.h"

namespace latlab {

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
    /// Each CPU's own timer, which ARM and RISC-V list among the devices.
    [[nodiscard]] bool isLocalTimer() const;
};

/// The number of the interrupt that a kernel thread serves.
std::optional<int> irqOfThread(const ThreadFacts& thread);

/// Real-time work that nothing else should get ahead of.
struct ProtectedWork {
    const ThreadFacts* thread = nullptr; ///< One of the user's program, or null if it is planned.
    int priority = 0;
    CpuList cpus;
};

class Evidence {
public:
    /// Throws if the intent names a CPU or an interrupt that the target does not have.
    Evidence(const Snapshot& snapshot, Intent asked);

    /// The file's text. The finding cites it.
    std::optional<std::string> read(Finding& finding, const std::string& path) const;
    [[nodiscard]] std::optional<std::string> peek(const std::string& path) const;
    [[nodiscard]] std::optional<std::int64_t> number(const std::string& path) const;
    [[nodiscard]] CpuList cpusIn(const std::string& path) const;
    [[nodiscard]] std::string fact(const std::string& name) const;
    /// The files that were read whose paths begin and end so.
    [[nodiscard]] std::vector<std::string> paths(const std::string& start,
                                                 const std::string& end) const;

    /// For a file that gave nothing: not applicable, with this meaning, if the kernel evidently
    /// has no such file, and otherwise unknown, with the reason.
    void explainAbsence(Finding& finding, const std::string& path,
                        const std::string& meaning) const;
    /// Settles a finding about isolation where there is no CPU to keep anything on.
    bool hasNothingToIsolate(Finding& finding) const;
    /// Settles a finding about the kernel's threads where they cannot be seen.
    bool cannotSeeThreads(Finding& finding) const;

    /// The lines of the kernel's log that hold this text, without their times.
    [[nodiscard]] std::vector<std::string> logLines(std::string_view part) const;
    /// Whether the lab has changed this file, so that the value will not outlive a reboot.
    [[nodiscard]] bool isTuned(const std::string& path) const;
    [[nodiscard]] bool kernelIsAtLeast(int major, int minor) const;
    /// The same object for the same text, since thousands of threads share a few lists.
    [[nodiscard]] const CpuList& cpusOf(const ThreadFacts& thread) const;
    [[nodiscard]] double perSecond(double count) const;
    /// The lowest of the user's work that this other thread can keep waiting, or null.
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
    CpuList inherited; ///< The first process's, which every new program starts with.
    CpuList slowCores; ///< The efficiency cores of a processor that has two kinds.
    CpuList suggested;
    std::string suggestionReason;    ///< "isolated", "as last time" and so on.
    std::vector<ProtectedWork> work; ///< Lowest first.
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

/// "CPU 1" or "CPUs 2-3".
std::string cpusText(const CpuList& cpus);
/// "a, b and c", or "a, b, c and 4 more".
std::string listText(std::vector<std::string> items, std::size_t limit = 6);
/// "1 thread" or "2 threads".
std::string counted(std::size_t count, const std::string& noun);
/// "12/s" or "0.3/s".
std::string rateText(double perSecond);

} // namespace latlab
