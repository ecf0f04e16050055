// Reads the kernel's stack at a wake-up.
#pragma once

#include <string>
#include <vector>

namespace latlab {

/// The frames below the interrupt that did the wake-up: where the interrupted task was. Empty if
/// that was in user space, or if no frame is known as an interrupt's entry.
std::vector<std::string> interruptedFrames(const std::vector<std::string>& stack);

/// False also if that is not known.
bool interruptedUserSpace(const std::vector<std::string>& stack);

/// True if the interrupt came in a function whose work is to switch interrupts on again.
bool endsIrqsOff(const std::vector<std::string>& frames);

/// The innermost frame that shows what the task was doing, skipping lock and clock functions.
std::string tellingFrame(const std::vector<std::string>& frames);

} // namespace latlab
