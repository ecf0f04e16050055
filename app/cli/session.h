// What the subcommands that reach a target share: the library, the connection and Ctrl-C.
#pragma once

#include "app/cli/interrupts.h"
#include "app/cli/options.h"
#include "core/lab/connection.h"
#include "core/store/library.h"

namespace latlab::cli {

/// Has the options, or else the user, answer the connection's questions.
void answerQuestions(Connection& connection, const Options& options, const Interrupts& interrupts,
                     const std::function<void()>& beforeAsking);

struct Session {
    /// `beforeAsking` clears the terminal for a question about a host key or a password.
    explicit Session(
        const Options& options, const std::function<void()>& beforeAsking = [] {},
        const std::optional<Target>& own = {});

    Interrupts interrupts;
    Library library;
    Connection connection;
};

} // namespace latlab::cli
