// latlab check and latlab tune
#include "app/cli/commands.h"
#include "app/cli/report_printing.h"
#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/session/checklist.h"
#include "core/session/run_survey.h"
#include "core/store/check_store.h"
#include "core/store/run_reader.h"
#include "core/text/report_json.h"
#include "core/util/lists.h"

#include <QCoreApplication>
#include <csignal>
#include <iostream>

namespace latlab::cli {
namespace {

constexpr int jsonIndent = 2;

/// Runs the checklist with blocking calls.
class Checker {
public:
    explicit Checker(const Options& options)
        : m_session(options), m_checklist(m_session.connection, m_session.database) {
        m_session.interrupts.onEach([this](int number) {
            m_signal = number;
            m_session.connection.close(); // this undoes a partly applied tuning
            m_loop.quit();
        });
        QObject::connect(&m_checklist, &Checklist::changed, &m_loop, &QEventLoop::quit);
    }

    const Report& check(const Intent& intent) {
        m_checklist.check(intent);
        wait();
        return *m_checklist.report();
    }

    /// Returns the outcomes of the changes, even if the check that follows them fails.
    std::vector<ChangeRecord> change(std::vector<Request::Body> requests) {
        m_checklist.change(std::move(requests));
        try {
            wait();
        } catch (const Failure&) {
            if (!m_checklist.outcomes()) {
                throw;
            }
        }
        return m_checklist.outcomes().value_or(std::vector<ChangeRecord>());
    }

    [[nodiscard]] const Checklist& checklist() const { return m_checklist; }
    [[nodiscard]] Session& session() { return m_session; }

private:
    void wait() {
        while (m_checklist.isBusy() && m_signal == 0) {
            m_loop.exec();
        }
        if (m_signal != 0) {
            throw Interrupted{m_signal};
        }
        if (const auto& failure = m_checklist.failure()) {
            throw Failure(*failure);
        }
    }

    Session m_session;
    Checklist m_checklist;
    QEventLoop m_loop;
    int m_signal = 0;
};

Intent intentFrom(const Options& options) {
    requireKnownChecks(options.checks);
    return parseIntent(options.cpus, options.priority, options.process, options.keptIrqs,
                       options.devices);
}

/// The same, with the stored requirement as the default. A check needs no database.
Intent intentOnTarget(const Options& options) {
    Intent typed = intentFrom(options);
    try {
        const Requirement typed = typedRequirement(options);
        const auto usedPart = [&](Requirement stored) {
            stored.interval = stored.deadline = stored.allowedMisses = "";
            stored.loads.clear();
            return stored.leftOpenBy(typed);
        };
        return typed.over(storedRequirement(options, usedPart)).intent();
    } catch (const Failure& failure) {
        std::cerr << "The stored requirement is not used. " << failure.message << '\n';
        return typed;
    }
}

int printReport(const Report& report, const Run* runToRepeat, const Options& options) {
    if (options.json) {
        Json document = toJson(report);
        if (runToRepeat != nullptr) {
            document["repeat_run"] = runToRepeat->id;
        }
        std::cout << dumped(document, jsonIndent) << '\n';
    } else {
        std::cout << reportText(report, options);
        if (runToRepeat != nullptr) {
            std::cout
                << "\nTo see what the reboot changed, repeat the last run: latlab run --again "
                << runToRepeat->id << '\n';
        }
    }
    return report.fails() ? status::checkFailed : status::done;
}

Report judgeStoredRun(const Options& options, Intent intent) {
    DatabaseThread database(existingDatabase(options));
    const auto [run, snapshot] = await(database, [&](Database& database) {
        const std::int64_t id = RunReader(database).findRun(options.run);
        return std::pair(RunReader(database).loadRun(id, RunReader::Detail::Totals),
                         std::make_shared<const Snapshot>(CheckStore(database).loadSnapshot(id)));
    });
    if (options.cpus.empty()) {
        intent.cpus = intentOf(run).cpus;
    }
    intent.priority = intentOf(run).priority;
    return judge(snapshot, intent);
}

/// With --thread, other checks are tuned only if they are named.
std::vector<std::string> checksFrom(const Options& options) {
    std::vector<std::string> checks = options.checks;
    if (!options.thread.empty()) {
        checks.emplace_back(threadsCheck);
    }
    return checks;
}

std::vector<Change> askedOfThread(const Options& options, const Report& report) {
    if (options.thread.empty()) {
        return {};
    }
    TypedSettings typed;
    for (const std::string& assignment : options.settings) {
        addAssignment(typed, assignment);
    }
    return threadChanges(threadCalled(*report.snapshot, options.thread), typed, report.online);
}

void confirm(const std::string& plan, const std::string& question, const char* otherwise,
             const Options& options, Checker& checker) {
    Session& session = checker.session();
    if (options.yes) {
        return;
    }
    std::cerr << plan << '\n';
    const Answer answer = askOnTerminal(
        {Question::Kind::Text,
         question + " on " + displayName(session.connection.target().name) + " (yes/no)?"},
        session.interrupts.descriptor());
    if (answer != "yes" && answer != "y") {
        QCoreApplication::processEvents(); // a Ctrl-C closes the connection
        if (session.connection.state() == Connection::State::Closed) {
            throw Interrupted{SIGINT};
        }
        throw usageFailure("not-confirmed", otherwise, "Answer yes on a terminal, or pass --yes.");
    }
}

int printOutcomes(const std::vector<ChangeRecord>& outcomes, const Checker& checker,
                  const Options& options, const char* whenNone) {
    const auto& report = checker.checklist().report();
    const bool checked = report && !checker.checklist().failure();
    if (options.json) {
        Json document = checked ? toJson(*report) : Json::object();
        document["changes"] = toJson(outcomes);
        std::cout << dumped(document, jsonIndent) << '\n';
    } else {
        std::cout << (outcomes.empty() ? whenNone : outcomesText(outcomes))
                  << (checked ? wrapped(report->summary(), 0) : "");
    }
    const auto refused = std::ranges::count_if(outcomes, [](const ChangeRecord& record) {
        return record.state == ChangeRecord::State::Refused ||
               record.state == ChangeRecord::State::UndoRefused;
    });
    if (refused > 0) {
        const bool root = report && runsAsRoot(report->snapshot->facts);
        std::cerr << "latlab: The target refused " << counted(refused, "change") << ".\n"
                  << (root ? "" : "Most changes need root: pass --sudo.\n");
    }
    return refused > 0 ? status::target : status::done;
}

/// A tuning made for other CPUs must be undone before the fixes for these CPUs can be computed.
std::vector<ChangeRecord> undoOtherTuning(const std::vector<std::string>& checks,
                                          const Options& options, Checker& checker) {
    const auto report = checker.checklist().report();
    const std::vector<std::string> stale = report->tunedForOtherCpus(checks);
    if (stale.empty()) {
        return {};
    }
    const std::vector<ChangeRecord> tuning = report->tuningFor(stale);
    confirm(outcomesText(tuning),
            "These changes were made for other CPUs. First undo " +
                counted(tuning.size(), "change"),
            "Nothing was changed.", options, checker);
    std::vector<ChangeRecord> outcomes = checker.change({Undo{stale}});
    if (const auto& failure = checker.checklist().failure()) {
        throw Failure(*failure);
    }
    return outcomes;
}

/// Lists the risky fixes that were not applied because the user did not name them.
std::string leftOutText(const Report& report, const Options& options) {
    std::string text;
    for (const Finding* finding : report.nextSteps()) {
        if (const std::string risk = textOfCheck(finding->id).risk;
            !risk.empty() && !finding->changes.empty()) {
            text +=
                wrapped("Not changed: " + finding->id + ". " + risk + " To change it anyway:", 0) +
                "  " + tuneLine(options, "apply") + ' ' + finding->id + '\n';
        }
    }
    return text;
}

} // namespace

int checkCommand(const Options& options) {
    const Intent intent = intentFrom(options);
    if (!options.kernelConfig.empty()) {
        return printReport(judgeConfig(KernelConfig::fromFile(options.kernelConfig)), nullptr,
                           options);
    }
    if (!options.run.empty()) {
        return printReport(judgeStoredRun(options, intent), nullptr, options);
    }
    Checker checker(options);
    const Report& report = checker.check(intentOnTarget(options));
    return printReport(report, checker.checklist().runToRepeat().get(), options);
}

int applyCommand(const Options& options) {
    const Intent intent = intentOnTarget(options);
    Checker checker(options);
    checker.check(intent);
    const auto checks = checksFrom(options);
    std::vector<ChangeRecord> outcomes = undoOtherTuning(checks, options, checker);
    const Report report = *checker.checklist().report();
    std::vector<Change> changes = report.changesFor(checks);
    std::ranges::copy(askedOfThread(options, report), std::back_inserter(changes));
    // Include a window's temporary changes, or they would be undone when it disconnects.
    std::vector<Change> shown = changes;
    for (const ChangeRecord& record : report.tuningFor(checks)) {
        if (record.isTemporary()) {
            shown.push_back(record.change);
        }
    }
    if (!shown.empty()) {
        auto ids = transformed(shown, &Change::check);
        const std::string risks = risksText(ids);
        confirm(plannedText(report, shown) + risks, "Make " + counted(shown.size(), "change"),
                outcomes.empty() ? "Nothing was changed."
                                 : "The earlier tuning was undone, and no new change was made.",
                options, checker);
        std::cerr << (options.yes ? risks : "");
        std::ranges::move(checker.change({Apply{changes, true}, Keep{checks}}),
                          std::back_inserter(outcomes));
    }
    const int status =
        printOutcomes(outcomes, checker, options, "There is nothing for the lab to change.\n");
    std::cerr << (checks.empty() && !options.json ? leftOutText(report, options) : "");
    return status;
}

int undoCommand(const Options& options) {
    intentFrom(options);
    Checker checker(options);
    const auto outcomes = checker.change({Undo{options.checks}});
    const bool root = runsAsRoot(checker.session().connection.facts());
    return printOutcomes(outcomes, checker, options,
                         root
                             ? "There is nothing to undo.\n"
                             : "This user has nothing to undo. For root's changes, pass --sudo.\n");
}

int exportCommand(const Options& options) {
    const Intent intent = intentOnTarget(options);
    Checker checker(options);
    const Report& report = checker.check(intent);
    const auto checks = checksFrom(options);
    std::vector<Change> changes = chosenTuning(report, checks);
    std::ranges::copy(askedOfThread(options, report), std::back_inserter(changes));
    const auto files = exportTuning(report, changes, checks, options.tuningFormat());
    std::cerr << risksText(checks);
    if (!options.output.empty()) {
        const std::string note = writeExport(files, options.output);
        std::cerr << note << (note.empty() ? "" : "\n");
    }
    if (options.json) {
        Json document = {{"boot_parameters", report.bootParameters(checks)},
                         {"changes", toJson(changes)}};
        for (const ExportedFile& file : files) {
            document["files"][file.name] = file.text;
        }
        std::cout << dumped(document, jsonIndent) << '\n';
    } else if (options.output.empty()) {
        std::cout << asOneFile(files);
    } else {
        for (const ExportedFile& file : files) {
            std::cout << printable(options.output) << '/' << file.name << '\n';
        }
    }
    return status::done;
}

} // namespace latlab::cli
