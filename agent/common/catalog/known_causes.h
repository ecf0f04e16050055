// Settings of devices and firmware that are known to add latency. A row is all that a new one
// needs: the agent reads its files and may write its values, and the checklist judges them.
#pragma once

#include <string>
#include <vector>

namespace latlab {

/// A network card's settings have no files, so they appear under paths such as "net:eth0/rx-usecs".
inline constexpr std::string_view networkPrefix = "net:";

/// Patterns are the shell's. One that begins with "!" fits what the rest does not.
struct KnownCause {
    enum class Scope {
        Board,    ///< It delays every loop on the board.
        Loop,     ///< It delays only a loop that uses the device.
        LoopOrAll ///< The same, but all such devices count while those of the loop are not known.
    };
    struct Condition {
        const char* file;
        const char* pattern;
    };
    struct Setting {
        const char* file;
        const char* good; ///< A pattern.
        const char* fix;  ///< The value that the lab writes, or null.
    };

    const char* id;
    const char* title;
    int weight; ///< As for a check.
    Scope scope;
    const char* folder; ///< A pattern for the folders of the devices.
    std::vector<Condition> conditions{};
    /// In the order of writing. Without any, a device that fits the conditions needs work.
    std::vector<Setting> settings{};
    const char* thread = nullptr; ///< A thread of this name must exist too.
    bool movesThread = false;     ///< Keeping that thread off the real-time CPUs is the fix.
    bool dropsLink = false;       ///< The card resets its link when a setting changes.
    const char* found;            ///< "%1" stands for the device.
    const char* fix;
    const char* command = nullptr; ///< For a fix that the lab does not make.
    const char* why;
    const char* reference;
};

const std::vector<KnownCause>& knownCauses();

bool fitsPattern(const std::string& text, const std::string& pattern);
/// Whether a row has a fix that writes to this path.
bool isFixOfKnownCause(const std::string& path);
/// The last part of a row's folder, such as "eth0".
std::string deviceOfFolder(const std::string& folder);

} // namespace latlab
