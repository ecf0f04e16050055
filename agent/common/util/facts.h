// Raw facts about a target, by name. A fact that could not be read is absent.
#pragma once

#include <map>
#include <string>

namespace latlab {

using Facts = std::map<std::string, std::string>;

/// A fact's value, or empty text.
inline std::string fact(const Facts& facts, const std::string& name) {
    const auto found = facts.find(name);
    return found == facts.end() ? "" : found->second;
}

/// Whether the agent runs as root there.
inline bool runsAsRoot(const Facts& facts) {
    return fact(facts, "uid") == "0";
}

} // namespace latlab
