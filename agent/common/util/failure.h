// The types for all failures and all warnings in the lab.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <utility>

namespace latlab {

/// What went wrong and why (message), and what to do about it (fix). The id is for programs.
struct Failure : std::exception {
    /// Whose problem it is. The command line's exit status follows from this.
    enum class Kind { Usage, Target, Broken };

    Failure(Kind kind, std::string id, std::string message, std::string fix)
        : kind(kind), id(std::move(id)), message(std::move(message)), fix(std::move(fix)) {}

    [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

    Kind kind;
    std::string id;
    std::string message;
    std::string fix;
};

using OnFailure = std::function<void(const Failure&)>;

/// The user asked for something that cannot be done, or gave input that cannot be read.
inline Failure usageFailure(std::string id, std::string message, std::string fix) {
    return {Failure::Kind::Usage, std::move(id), std::move(message), std::move(fix)};
}

/// A setting has a value that cannot be used.
inline Failure settingFailure(std::string message, std::string fix) {
    return usageFailure("bad-setting", std::move(message), std::move(fix));
}

/// The target could not be reached, or refused.
inline Failure targetFailure(std::string id, std::string message, std::string fix) {
    return {Failure::Kind::Target, std::move(id), std::move(message), std::move(fix)};
}

/// A run or its storage failed partway.
inline Failure brokenFailure(std::string id, std::string message, std::string fix) {
    return {Failure::Kind::Broken, std::move(id), std::move(message), std::move(fix)};
}

/// Before a run has begun there is nothing to break off, so a lost link is the target's failure.
inline Failure outsideRun(Failure failure) {
    failure.kind = failure.kind == Failure::Kind::Broken ? Failure::Kind::Target : failure.kind;
    return failure;
}

/// The other end of the link sent an invalid message.
inline Failure protocolError(const std::string& what) {
    return brokenFailure("protocol-error", what,
                         "Check that the agent is from this version of Latency Lab, and that "
                         "nothing else on the target writes to its output.");
}

/// A reason why a run's results could mislead. The message includes the fix, if there is one.
struct Warning {
    std::string id;
    std::string message;

    bool operator==(const Warning&) const = default;
};

} // namespace latlab
