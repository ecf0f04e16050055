#include "app/cli/session.h"

#include "app/cli/commands.h"
#include "app/cli/terminal.h"

namespace latlab::cli {
namespace {

Answer answerTo(const Question& question, const Options& options, int interruptFd) {
    const bool hostKey = !question.fingerprint.empty();
    if ((hostKey && question.fingerprint == options.replaceHostKey) ||
        (question.kind == Question::Kind::NewHostKey && options.acceptNewHostKey)) {
        return "yes";
    }
    // Replacing a key takes more than a reflex at a prompt.
    return question.kind == Question::Kind::ChangedHostKey ? std::nullopt
                                                           : askOnTerminal(question, interruptFd);
}

/// This computer needs no saved target, so a broken database cannot keep a tuning from its undo.
std::vector<Target> savedTargets(const Options& options, Library& library) {
    return options.target == localTargetName
               ? std::vector<Target>()
               : await(library, [](Store& store) { return store.targets(); });
}

} // namespace

void answerQuestions(Connection& connection, const Options& options, const Interrupts& interrupts,
                     const std::function<void()>& beforeAsking) {
    QObject::connect(&connection, &Connection::asked, &connection,
                     [&connection, &options, &interrupts, beforeAsking](const Question& question) {
                         beforeAsking();
                         connection.answer(answerTo(question, options, interrupts.descriptor()));
                     });
}

Session::Session(const Options& options, const std::function<void()>& beforeAsking,
                 const std::optional<Target>& own)
    : library(options.database),
      connection(chosenTarget(options, savedTargets(options, library), own)) {
    answerQuestions(connection, options, interrupts, beforeAsking);
}

} // namespace latlab::cli
