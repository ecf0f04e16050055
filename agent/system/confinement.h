// Runs a learner's program, so that no mistake in it can lock up or change the target.
#pragma once

#include <cstdint>
#include <string>

namespace latlab::agent {

/// Replaces the calling process with this static program, which is never written to a disk. It runs
/// as the user nobody, and may use real-time priorities and lock memory. It can start threads but
/// no process, and the kernel ends it once all its threads together have had this much CPU time.
[[noreturn]] void executeConfined(const std::string& executable, std::int64_t cpuSeconds);

} // namespace latlab::agent
