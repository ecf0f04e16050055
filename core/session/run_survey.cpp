#include "core/session/run_survey.h"

#include "core/store/check_store.h"

namespace latlab {
RunSurvey::RunSurvey(Connection& connection, DatabaseThread& database, const RunPlan& plan)
    : m_connection(connection), m_database(database) {
    callAgent(
        connection, this, surveyBefore(plan),
        [this](const Reply& reply) { m_atStart = reply.snapshot; },
        [](const Failure& /*noFindings*/) {});
}

void RunSurvey::record(const std::shared_ptr<Run>& run) {
    store(run, nullptr, [] {});
}

void RunSurvey::finish(const std::shared_ptr<Run>& run, const std::function<void()>& done) {
    if (!m_atStart || run->failure || m_connection.state() != Connection::State::Ready) {
        return done();
    }
    callAgent(
        m_connection, this, Survey{.interruptsOnly = true},
        [this, run, done](const Reply& reply) { store(run, reply.snapshot, done); },
        [done](const Failure& /*theFirstFindingsStand*/) { done(); });
}

void RunSurvey::store(const std::shared_ptr<Run>& run, const std::shared_ptr<const Snapshot>& atEnd,
                      const std::function<void()>& done) {
    if (!m_atStart) {
        return done();
    }
    const auto job = [id = run->id, start = m_atStart, atEnd,
                      isSilent = run->effective.valueOr(key::silent, false),
                      intent = intentOf(*run)](CheckStore store) {
        RunFindings findings = judgeRun(intent, start, atEnd);
        if (atEnd) { // the first survey has already given this warning
            std::erase_if(findings.warnings,
                          [](const Warning& one) { return one.id == "outside-shield"; });
        }
        if (isSilent) { // the counts at the end include the transfer that followed the run
            findings.checks = judgeRun(intent, start, nullptr).checks;
            findings.snapshot = start;
        }
        store.saveChecks(id, findings.checks, *findings.snapshot, findings.warnings);
        return findings;
    };
    const auto adopt = [run, done](const RunFindings& findings) {
        run->checks = findings.checks;
        std::ranges::copy(findings.warnings, std::back_inserter(run->warnings));
        done();
    };
    m_database.ask(this, job, adopt, [done](const Failure& /*theRunReportsIt*/) { done(); });
}

} // namespace latlab
