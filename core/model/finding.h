// What one check found, and what can be done about it.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/common/wire/tuning.h"

#include <optional>

namespace latlab {

enum class Status { Pass, Warn, Fail, Unknown, NotApplicable };

/// "pass", "warn", "fail", "unknown" or "n/a".
std::string statusName(Status status);
std::optional<Status> statusNamed(std::string_view name);

struct Finding {
    std::string id;
    Status status = Status::Unknown;
    std::string found{};
    std::vector<std::string> sources{}; ///< Where it was read, or how it was tried.
    std::string fix{};
    std::vector<std::string> commands{}; ///< The fix, for a root shell on the target.
    std::vector<Change> changes{};       ///< The part of the fix that the lab can make.
    std::vector<std::string> bootParameters{};

    [[nodiscard]] bool needsWork() const {
        return status == Status::Warn || status == Status::Fail;
    }

    void is(Status newStatus, std::string newFound, std::string newFix = {});
    /// Adds a sentence to what was found.
    void also(const std::string& sentence);
    void cite(const std::string& source);
    /// Adds a change, and its command.
    void offer(Change change);
    void offerWrite(const std::string& path, const std::string& value);

    bool operator==(const Finding&) const = default;
};

/// Stands in for a check's id in the changes that the user makes to single threads.
inline constexpr const char* threadsCheck = "threads";

/// Has the fixes that drop the link of the lab itself. Nothing applies them without the user.
inline constexpr const char* ownLinkCheck = "own-link";

/// The checklist's findings for a run's target, and the lab's changes that were in effect on it.
struct RunChecks {
    std::vector<Finding> findings;
    std::vector<ChangeRecord> tuning;
};

/// The boot parameters that the lab suggested for a target, to be verified after a reboot.
struct BootAdvice {
    std::string bootId;
    CpuList cpus;
    std::vector<std::string> parameters;
};

/// What the user intends to do on the target.
struct Intent {
    CpuList cpus{}; ///< For real-time work. If there are none, the lab chooses.
    int priority = 80;
    std::string process{};
    std::vector<std::string> keptIrqs{};
    std::optional<BootAdvice> advice{};
    bool priorityIsGiven = false; ///< Otherwise the program's own priority is used.
    /// Interfaces, device files or addresses. Without any, those of the program count.
    std::vector<std::string> devices{};
    std::vector<int> followedThreads{}; ///< Those of a program that a run follows.
};

/// Reads and checks what the user typed. Any of it may be empty.
Intent parseIntent(const std::string& cpus, const std::string& priority, const std::string& process,
                   const std::vector<std::string>& keptIrqs,
                   const std::vector<std::string>& devices = {});

} // namespace latlab
