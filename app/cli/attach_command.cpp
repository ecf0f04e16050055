// latlab attach, and latlab stop
#include "app/cli/commands.h"
#include "app/cli/following.h"

#include <iostream>

namespace latlab::cli {
namespace {

/// Nothing for a UUID that only the named target may know.
std::optional<Run> storedRun(const Options& options) {
    const bool mayBeUnknown = options.targetGiven && isUuid(options.run);
    try {
        Library library(mayBeUnknown ? options.database : existingDatabase(options));
        return await(library, [&](Store& store) {
            return store.loadRun(store.findRun(options.run), Store::Detail::Totals);
        });
    } catch (Failure& failure) {
        if (failure.id == "no-such-run" && mayBeUnknown) {
            return std::nullopt;
        }
        if (failure.id == "no-such-run" && isUuid(options.run)) {
            failure.fix = "If it was started from another desktop, name its board with --target.";
        }
        throw;
    }
}

/// For a run that another program is storing. False if that one has let go of it.
bool awaitOtherWriter(Session& session, std::int64_t id) {
    for (;;) {
        const auto [isGoing, isWaiting] = await(session.library, [id](Store& store) {
            const std::vector<Run> waiting = store.waitingRuns();
            return std::pair(store.loadRun(id, Store::Detail::Figures).state == RunState::Running,
                             std::ranges::count(waiting, id, &Run::id) > 0);
        });
        if (!isGoing || isWaiting) {
            return !isGoing;
        }
        if (const int signal = session.interrupts.take(); signal != 0) {
            throw Interrupted{signal};
        }
        QEventLoop pause;
        QTimer::singleShot(500, &pause, &QEventLoop::quit);
        pause.exec();
    }
}

void stopBehindWriter(Session& session, const Run& run) {
    QEventLoop loop;
    std::optional<Failure> failure;
    int signal = 0;
    callAgent(
        session.connection, &loop, Stop{run.uuid}, [&](const Reply& /*reply*/) { loop.quit(); },
        [&](const Failure& reason) {
            failure = reason;
            loop.quit();
        });
    session.interrupts.onEach([&](int number) {
        signal = number;
        loop.quit();
    });
    loop.exec();
    session.interrupts.onEach(nullptr);
    if (signal != 0) {
        throw Interrupted{signal};
    }
    if (failure) {
        throw targetFailure(failure->id, failure->message, failure->fix);
    }
    session.connection.close();
}

int concludeStored(Session& session, std::int64_t id, bool json) {
    const Run run = await(session.library,
                          [id](Store& store) { return store.loadRun(id, Store::Detail::Totals); });
    return concludeRun(run, run.failure, 0, json);
}

/// Nothing if another program is storing the run.
std::optional<int> takeUp(Session& session, LiveBlock& live, const Options& options,
                          std::int64_t id) {
    RunTicket ticket;
    ticket.uuid = options.run;
    ticket.folder = options.recordFolder;
    RunController controller(session.connection, session.library, id, ticket);
    if (options.command == Options::Command::Stop) {
        controller.stop();
    }
    bool wasReached = false;
    QObject::connect(&controller, &RunController::changed, [&] {
        if (!wasReached && controller.linkFailure()) { // a script should hear of it at once
            controller.leave();
        }
    });
    QObject::connect(&session.connection, &Connection::changed, &controller, [&] {
        wasReached = wasReached || session.connection.state() == Connection::State::Ready;
    });
    const int signal = follow(controller, session, live, [&] { controller.leave(); });
    if (controller.failure() && controller.failure()->id == "followed-elsewhere") {
        return std::nullopt;
    }
    if (const auto run = controller.run();
        options.giveUp && signal == 0 && run && run->state == RunState::Running) {
        await(session.library, [&](Store& store) {
            store.giveUpRun(run->id);
            return true;
        });
        return concludeStored(session, run->id, options.json);
    }
    return conclude(controller, session.connection, signal, options.json);
}

} // namespace

int attachCommand(Options options) {
    const std::optional<Run> run = storedRun(options);
    const bool stops = options.command == Options::Command::Stop;
    if (run && run->state != RunState::Running && !run->wasGivenUp()) {
        return concludeRun(*run, run->failure, 0, options.json);
    }
    if (run && !run->detached && stops) {
        throw usageFailure("not-detached", "Run " + std::to_string(run->id) + " is not detached.",
                           "Stop it in the program that is measuring it.");
    }
    const auto own = run && run->detached ? std::optional(run->detached->target) : std::nullopt;
    if (own && !options.targetGiven) {
        options.target = own->name;
    }
    LiveBlock live;
    Session session(
        options, [&] { live.clear(); }, own);
    for (;;) {
        if (const auto exit = takeUp(session, live, options, run ? run->id : 0)) {
            return *exit;
        }
        if (stops) {
            stopBehindWriter(session, *run);
        }
        std::cerr << "Another program is storing run " << run->id << ". Waiting for its end.\n";
        if (awaitOtherWriter(session, run->id)) {
            return concludeStored(session, run->id, options.json);
        }
    }
}

} // namespace latlab::cli
