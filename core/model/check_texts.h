// The fixed texts of each check. The checks in core/checks register these before main.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace latlab {

enum class CheckStep { Clock, Priority, Memory, Affinity, System, Devices };

struct ChecklistStep {
    CheckStep step;
    const char* id;
    const char* title;
};
inline constexpr std::array<ChecklistStep, 6> checklistSteps{
    {{CheckStep::Clock, "clock", "Clock source"},
     {CheckStep::Priority, "priority", "Priority"},
     {CheckStep::Memory, "memory", "Memory locking"},
     {CheckStep::Affinity, "affinity", "Affinity"},
     {CheckStep::System, "system", "Kernel and hardware"},
     {CheckStep::Devices, "devices", "Devices"}}};

struct CheckText {
    std::string id;
    CheckStep step = CheckStep::System;
    int position = 0; ///< A lower one comes first in its step.
    std::string title;
    int weight = 0;  ///< From 1 to 100. Heavier findings come first in the summary.
    std::string why; ///< Two sentences.
    /// The drawback of the check's fix. Such a fix is made only when the user names it.
    std::string risk{};
    bool canChange = false;    ///< It can offer a change that the lab makes.
    bool forCpus = false;      ///< Its fix depends on which CPUs are for real-time work.
    bool needsProgram = false; ///< It runs only if the user has named a program.
};

void addCheckText(CheckText text);
/// In the order of the steps.
const std::vector<CheckText>& allCheckTexts();
/// For an id that this release does not know, the id is the title.
CheckText textOfCheck(const std::string& id);

/// Throws for a name that is no check's id.
void requireKnownChecks(const std::vector<std::string>& ids);

} // namespace latlab
