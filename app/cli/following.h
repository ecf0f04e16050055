// A run on the terminal: its progress while it goes on, and its result and exit status.
#pragma once

#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "core/session/run_controller.h"

namespace latlab::cli {

/// Waits for the controller to end, and returns the number of the last signal, or zero. Stops
/// following a detached run whose target has been unreachable for ten minutes.
int follow(RunController& controller, Session& session, LiveBlock& live,
           const std::function<void()>& onSignal);

/// These print the outcome, and return the exit status.
int printEnding(const RunController& controller, const Connection& connection, int signal,
                bool json);
int concludeRun(const Run& run, const std::optional<Failure>& failure, int signal, bool json);

} // namespace latlab::cli
