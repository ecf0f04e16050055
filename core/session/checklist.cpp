#include "core/session/checklist.h"

#include "core/store/check_store.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/util/background.h"
#include "core/util/lists.h"

namespace latlab {

void judgeTarget(Connection& connection, QObject* asker, const Intent& intent,
                 const std::function<void(const Report&)>& done, const OnFailure& failed) {
    const auto judgeReply = [asker, intent, done, failed](const Reply& reply) {
        const auto job = [intent, snapshot = reply.snapshot] {
            if (!snapshot) {
                throw protocolError("The agent did not describe its target.");
            }
            return judge(snapshot, intent);
        };
        inBackground(asker, job, done, failed);
    };
    // Long enough to catch an interrupt that fires twice a second.
    constexpr std::chrono::milliseconds countingWindow{500};
    callAgent(connection, asker,
              Survey{intent.priority, countingWindow, intent.process, false, intent.devices},
              judgeReply, failed);
}

Checklist::Checklist(Connection& connection, DatabaseThread& database)
    : m_connection(connection), m_database(database) {}

void Checklist::begin() {
    m_busy = true;
    m_failure.reset();
    m_outcomes.reset();
    emit changed();
}

void Checklist::settle() {
    m_busy = false;
    emit changed();
}

OnFailure Checklist::failing() {
    return [this](const Failure& failure) {
        m_failure = outsideRun(failure);
        settle();
    };
}

void Checklist::check(const Intent& intent) {
    if (!m_busy) {
        m_intent = intent;
        begin();
        recall();
    }
}

void Checklist::change(std::vector<Request::Body> requests) {
    if (!m_busy) {
        if (m_report) { // use its intent, not a later one that was refused
            m_intent = m_report->intent;
        }
        begin();
        sendNext(std::move(requests));
    }
}

void Checklist::sendNext(std::vector<Request::Body> requests) {
    if (requests.empty()) {
        return recall();
    }
    Request::Body first = std::move(requests.front());
    requests.erase(requests.begin());
    const auto proceed = [this, requests](const Reply& reply) {
        auto& outcomes = m_outcomes ? *m_outcomes : m_outcomes.emplace();
        std::ranges::copy(reply.outcomes.value_or(std::vector<ChangeRecord>()),
                          std::back_inserter(outcomes));
        sendNext(requests);
    };
    callAgent(m_connection, this, std::move(first), proceed, failing());
}

/// A check needs no database: without one, only the boot parameters go unverified.
void Checklist::recall() {
    const auto read = [name = m_connection.target().name](Database& database) {
        const auto id = RunListStore(database).lastRunOn(name);
        return std::pair(CheckStore(database).bootAdvice(name),
                         id ? std::make_shared<const Run>(
                                  RunReader(database).loadRun(*id, RunReader::Detail::Totals))
                            : nullptr);
    };
    const auto proceed = [this](const auto& memory) {
        Intent intent = m_intent;
        intent.advice = memory.first;
        survey(intent, memory.second);
    };
    m_database.ask(this, read, proceed,
                   [this](const Failure& /*failure*/) { survey(m_intent, nullptr); });
}

void Checklist::survey(const Intent& intent, const std::shared_ptr<const Run>& lastRun) {
    const auto judged = [this, lastRun](const Report& report) {
        adopt(std::make_shared<const Report>(report), lastRun);
    };
    const auto failed = [this, intent, lastRun](const Failure& failure) {
        if (failure.kind != Failure::Kind::Usage || intent.process.empty()) {
            return failing()(failure);
        }
        // The program is not running, but the rest of the report is still needed.
        m_failure = failure;
        Intent rest = intent;
        rest.process.clear();
        survey(rest, lastRun);
    };
    judgeTarget(m_connection, this, intent, judged, failed);
}

void Checklist::adopt(const std::shared_ptr<const Report>& report,
                      const std::shared_ptr<const Run>& lastRun) {
    m_report = report;
    m_connection.noteFindings(transformed(report->findings, &Finding::id));
    const auto& advice = report->intent.advice;
    const std::string bootId = fact(report->snapshot->facts, "boot_id");
    const bool rebooted = advice && advice->bootId != bootId;
    m_runToRepeat =
        rebooted && lastRun && fact(lastRun->facts, "boot_id") != bootId ? lastRun : nullptr;
    const BootAdvice now{bootId, report->intent.cpus, report->bootParameters()};
    // Advice that has been verified stays, until there is something new to suggest.
    const auto isNew = [&](const std::string& parameter) {
        return std::ranges::count(advice->parameters, parameter) == 0;
    };
    // A practice board always boots the same way, so there would be nothing to verify.
    if (!m_connection.target().isPractice() && !now.parameters.empty() &&
        (!rebooted || std::ranges::any_of(now.parameters, isNew))) {
        m_database.ask(
            this,
            [now, name = m_connection.target().name](CheckStore store) {
                store.saveBootAdvice(name, now);
            },
            [] {}, [](const Failure& /*seeRecall*/) {});
    }
    settle();
}

} // namespace latlab
