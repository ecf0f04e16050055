// Shared by subcommands that use a target: the database thread, the connection and Ctrl-C.
#pragma once

#include "app/cli/interrupts.h"
#include "app/cli/options.h"
#include "core/session/connection.h"
#include "core/session/target_access.h"
#include "core/store/database_thread.h"

namespace latlab::cli {

/// Answers the connection's questions from the options, or else asks the user.
void answerQuestions(Connection& connection, const Options& options, const Interrupts& interrupts,
                     const std::function<void()>& beforeAsking);

struct Session {
    /// `beforeAsking` clears the terminal for a question about a host key or a password.
    explicit Session(
        const Options& options, const std::function<void()>& beforeAsking = [] {},
        const std::optional<Target>& own = {});

    Interrupts interrupts;
    TargetAccess access;
    DatabaseThread database;
    Connection connection;
};

} // namespace latlab::cli
