// latlab attach, and latlab stop
#include "app/cli/commands.h"
#include "app/cli/following.h"
#include "core/store/detached_run_store.h"
#include "core/store/run_reader.h"

#include <iostream>

namespace latlab::cli {
namespace {

/// Returns nullopt for a UUID that is not stored here, but that the named target may know.
std::optional<Run> storedRun(const Options& options) {
    const bool mayBeUnknown = options.targetGiven && isUuid(options.run);
    try {
        return loadNamedRun(mayBeUnknown ? options.database : existingDatabase(options),
                            options.run);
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

/// Waits while another program stores the run. Returns false if it detaches before the run ends.
bool awaitOtherWriter(Session& session, std::int64_t id) {
    for (;;) {
        const auto [isGoing, isWaiting] = await(session.database, [id](Database& database) {
            const std::vector<Run> waiting = DetachedRunStore(database).waitingRuns();
            return std::pair(RunReader(database).loadRun(id, RunReader::Detail::Statistics).state ==
                                 RunState::Running,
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
    callAgent(
        session.connection, &loop, Stop{run.uuid}, [&](const Reply& /*reply*/) { loop.quit(); },
        [&](const Failure& reason) {
            failure = reason;
            loop.quit();
        });
    if (const int signal = session.interrupts.runLoop(loop, [&] { loop.quit(); }); signal != 0) {
        throw Interrupted{signal};
    }
    if (failure) {
        throw targetFailure(failure->id, failure->message, failure->fix);
    }
    session.connection.close();
}

int concludeStored(Session& session, std::int64_t id, bool json) {
    const Run run = await(session.database, [id](RunReader store) {
        return store.loadRun(id, RunReader::Detail::Totals);
    });
    return concludeRun(run, run.failure, 0, json);
}

/// Returns the exit status, or nullopt if another program is storing the run.
std::optional<int> takeUp(Session& session, LiveBlock& live, const Options& options,
                          std::int64_t id) {
    RunTicket ticket;
    ticket.uuid = options.run;
    ticket.folder = options.recordFolder;
    RunController controller(session.connection, session.database, id, ticket);
    if (options.stops) {
        controller.stop();
    }
    bool wasReached = false;
    QObject::connect(&controller, &RunController::changed, [&] {
        if (!wasReached && controller.linkFailure()) { // a script needs the failure at once
            controller.detach();
        }
    });
    QObject::connect(&session.connection, &Connection::changed, &controller, [&] {
        wasReached = wasReached || session.connection.state() == Connection::State::Ready;
    });
    const int signal = follow(controller, session, live, [&] { controller.detach(); });
    if (controller.failure() && controller.failure()->id == "followed-elsewhere") {
        return std::nullopt;
    }
    if (const auto run = controller.run();
        options.giveUp && signal == 0 && run && run->state == RunState::Running) {
        await(session.database, [&](DetachedRunStore store) {
            store.giveUpRun(run->id);
            return true;
        });
        return concludeStored(session, run->id, options.json);
    }
    return printEnding(controller, session.connection, signal, options.json);
}

} // namespace

int attachCommand(Options options) {
    const std::optional<Run> run = storedRun(options);
    if (run && run->state != RunState::Running && !run->wasGivenUp()) {
        return concludeRun(*run, run->failure, 0, options.json);
    }
    if (run && !run->detached && options.stops) {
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
        if (options.stops) {
            stopBehindWriter(session, *run);
        }
        std::cerr << "Another program is storing run " << run->id
                  << ". Waiting for the run to end.\n";
        if (awaitOtherWriter(session, run->id)) {
            return concludeStored(session, run->id, options.json);
        }
    }
}

} // namespace latlab::cli
