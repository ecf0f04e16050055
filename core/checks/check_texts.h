// What the checklist says about each check whatever it finds, from resources/checks.json.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace latlab {

struct CheckText {
    std::string id;
    std::string step;
    std::string title;
    int weight = 0; ///< Heavier findings come first in the summary.
    std::string why;
    /// What its fix takes away. Such a fix is made only when the user names it.
    std::string risk{};
    bool forCpus = false; ///< Its fix depends on which CPUs are for real-time work.
};

struct ChecklistStep {
    const char* id;
    const char* title;
};
inline constexpr std::array<ChecklistStep, 5> checklistSteps{{{"clock", "Clock source"},
                                                              {"priority", "Priority"},
                                                              {"memory", "Memory locking"},
                                                              {"affinity", "Affinity"},
                                                              {"system", "Kernel and hardware"}}};

/// In the order of the steps.
const std::vector<CheckText>& allCheckTexts();
/// For an id that this release does not know, the id is the title.
CheckText textOfCheck(const std::string& id);

/// Throws for a name that is no check's id.
void requireKnownChecks(const std::vector<std::string>& ids);

/// A file from resources/core.qrc.
std::string resourceText(const std::string& name);
/// The name under which Qt finds one, or a folder of them.
std::string resourcePath(const std::string& name);

} // namespace latlab
