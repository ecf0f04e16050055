// Changes in words, and as shell commands.
#pragma once

#include "agent/common/wire/tuning.h"

#include <span>

namespace latlab {

/// What it changes: a path, "IRQ 10 (eth0)", "Priority of loop (812)" and so on.
std::string subjectText(const Change& change);

/// A value of that setting, with what a number or a mask stands for.
std::string valueText(const Change& change, const std::string& value);

/// "-f", "-r" and so on, and the priority, for a value such as "fifo 80".
std::pair<std::string, std::string> chrtArguments(const std::string& schedule);

/// The command that does the same. For a change to all tasks, only its finding can give one.
std::string commandFor(const Change& change);

/// "applied", "pending: It leaves CPU 1 when it next fires" and so on.
std::string stateText(const ChangeRecord& record);
/// Says whether the change is kept or temporary, and whose. Empty if it is not in effect.
std::string ownerText(const ChangeRecord& record);

/// "12 in force, 3 pending, 1 unmovable".
std::string outcomeCounts(std::span<const ChangeRecord> records);

} // namespace latlab
