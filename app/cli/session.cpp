#include "app/cli/session.h"

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/store/target_store.h"

#include <iostream>

namespace latlab::cli {
namespace {

Answer answerTo(const Question& question, const Options& options, int interruptFd) {
    const bool hostKey = !question.fingerprint.empty();
    if ((hostKey && question.fingerprint == options.replaceHostKey) ||
        (question.kind == Question::Kind::NewHostKey && options.acceptNewHostKey)) {
        return "yes";
    }
    // Never prompt for a changed host key: it is too easy to answer yes without thinking.
    return question.kind == Question::Kind::ChangedHostKey ? std::nullopt
                                                           : askOnTerminal(question, interruptFd);
}

/// Skips the database for this computer, so that a broken database cannot block "tune undo".
std::vector<Target> savedTargets(const Options& options, DatabaseThread& database) {
    return options.target == localTargetName
               ? std::vector<Target>()
               : await(database, [](TargetStore store) { return store.targets(); });
}

} // namespace

void answerQuestions(Connection& connection, const Options& options, const Interrupts& interrupts,
                     const std::function<void()>& beforeAsking) {
    // An upload over a console takes minutes, so every subcommand reports it, a fifth at a time.
    QObject::connect(&connection, &Connection::changed, &connection,
                     [&connection, beforeAsking, told = -1]() mutable {
                         const auto& [text, fraction] = connection.preparation();
                         if (const auto fifth = static_cast<int>(fraction * 5);
                             connection.target().isConsole() && !text.empty() &&
                             std::exchange(told, fifth) != fifth) {
                             beforeAsking();
                             std::cerr << text << "…\n";
                         }
                     });
    QObject::connect(&connection, &Connection::asked, &connection,
                     [&connection, &options, &interrupts, beforeAsking](const Question& question) {
                         beforeAsking();
                         connection.answer(answerTo(question, options, interrupts.descriptor()));
                     });
}

Session::Session(const Options& options, const std::function<void()>& beforeAsking,
                 const std::optional<Target>& own)
    : database(options.database),
      connection(chosenTarget(options, savedTargets(options, database), own)) {
    answerQuestions(connection, options, interrupts, beforeAsking);
}

} // namespace latlab::cli
