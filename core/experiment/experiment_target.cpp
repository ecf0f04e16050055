#include "core/experiment/experiment_target.h"

#include "agent/common/catalog/availability.h"
#include "core/experiment/guide.h"
#include "core/experiment/search.h"
#include "core/model/change_text.h"

namespace latlab {
namespace {

/// Sends an Apply or an Undo. It fails if any change is refused, or none of a fix can be made.
void switchOver(Connection& connection, QObject* asker, Request::Body request,
                const ExperimentTarget::Done& done, const OnFailure& failed) {
    const auto check = [&connection, done, failed](const Reply& reply) {
        const auto outcomes = reply.outcomes.value_or(std::vector<ChangeRecord>());
        const auto trouble = std::ranges::find_if(outcomes, [&](const ChangeRecord& record) {
            const auto takes = [&](const ChangeRecord& other) {
                return other.change.check == record.change.check && other.holds();
            };
            return record.state == ChangeRecord::State::Refused ||
                   record.state == ChangeRecord::State::UndoRefused ||
                   (record.wasRefused() && std::ranges::none_of(outcomes, takes));
        });
        if (trouble == outcomes.end()) {
            return done();
        }
        failed(targetFailure(trouble->wasRefused() ? "change-refused" : "undo-refused",
                             subjectText(trouble->change) +
                                 " cannot be switched: " + trouble->note + ".",
                             runsAsRoot(connection.facts()) ? "" : "Most changes need root."));
    };
    callAgent(connection, asker, std::move(request), check, failed);
}

void requireTests(const ExperimentPlan& plan, const Connection& connection) {
    const auto varied = std::ranges::find(plan.factors, "test", &Factor::key);
    for (const std::string& test :
         varied == plan.factors.end() ? std::vector{plan.base.test} : varied->levels) {
        if (const auto reason = whyUnavailable(test, connection.facts())) {
            throw Failure(*reason);
        }
    }
}

void fitSearchToTarget(ExperimentPlan& plan, const Report& report) {
    for (const std::string& id : usualFixes(report)) {
        if (!plan.varies(id)) { // the user may have named it
            plan.factors.push_back({id, {"off", "on"}});
        }
    }
    plan.base.settings["cpus"] = formatCpuList(report.intent.cpus);
}

} // namespace

void adoptTuning(Connection& connection, QObject* asker, const Experiment& experiment,
                 const Adoption& wanted, const std::function<void(const std::string&)>& done,
                 const OnFailure& failed) {
    const auto adopt = [=, &connection, fixes = chosenFixes(experiment),
                        all = confirmedFixes(experiment)](const Report& report) {
        std::string text;
        try {
            if (!wanted.folder.empty()) {
                text = saveTuning(report,
                                  all.empty() ? std::vector<Change>() : chosenTuning(report, all),
                                  all, wanted.format, wanted.folder);
            }
        } catch (const Failure& failure) {
            return failed(failure);
        }
        if (!wanted.keep || fixes.empty()) { // an empty list would mean all checks
            return done(text);
        }
        text += "The tuning is applied, until you undo it or the target reboots.";
        const auto keep = [=, &connection] {
            switchOver(
                connection, asker, Keep{fixes}, [=] { done(text); }, failed);
        };
        switchOver(connection, asker, Apply{chosenTuning(report, fixes)}, keep, failed);
    };
    judgeTarget(connection, asker, intentOf(experiment.plan), adopt, failed);
}

ExperimentTarget::ExperimentTarget(std::shared_ptr<Connection> connection)
    : m_connection(std::move(connection)) {
    connect(m_connection.get(), &Connection::changed, this, [this] {
        m_lost = m_lost || (m_prepared && m_connection->state() != Connection::State::Ready);
    });
}

void ExperimentTarget::prepare(ExperimentPlan& plan, bool isNew, const Done& done,
                               const OnFailure& failed) {
    const bool choosing = isNew && plan.findsTuning();
    const auto take = [this, &plan, choosing, done, failed](const Report& report) {
        try {
            requireTests(plan, *m_connection);
            if (choosing) {
                report.requireSameCpus({});
                (plan.isGuide() ? fitGuideToTarget : fitSearchToTarget)(plan, report);
            }
            m_switches = switchesFor(plan, report);
        } catch (const Failure& failure) {
            return failed(failure);
        }
        m_prepared = true;
        reset(choosing ? [this, &plan, done, failed] { tryOut(plan, 0, done, failed); } : done,
              failed);
    };
    Intent intent = intentOf(plan);
    intent.process = isNew && plan.guide ? plan.guide->program : "";
    judgeTarget(*m_connection, this, intent, take, failed);
}

void ExperimentTarget::tryOut(ExperimentPlan& plan, std::size_t fix, const Done& done,
                              const OnFailure& failed) {
    if (fix == plan.factors.size()) {
        if (plan.factors.empty() && !runsAsRoot(m_connection->facts())) {
            return failed(targetFailure("change-refused",
                                        "This user cannot apply any of the fixes.",
                                        "They need root: pass --sudo, or choose Root access on "
                                        "the Connection page."));
        }
        return done();
    }
    if (plan.factors[fix].kind() != Factor::Kind::Fix) {
        return tryOut(plan, fix + 1, done, failed);
    }
    const auto goOnAt = [this, &plan, done, failed](std::size_t next) {
        reset([this, &plan, next, done, failed] { tryOut(plan, next, done, failed); }, failed);
    };
    const auto leaveOut = [&plan, fix, goOnAt, failed](const Failure& failure) {
        if (failure.id != "change-refused") {
            return failed(failure);
        }
        plan.leftOut[plan.factors[fix].key] = failure.message;
        plan.factors.erase(plan.factors.begin() + static_cast<std::ptrdiff_t>(fix));
        goOnAt(fix);
    };
    set(
        m_switches.fixes.at(plan.factors[fix].key), [goOnAt, fix] { goOnAt(fix + 1); }, leaveOut);
}

void ExperimentTarget::set(const std::vector<Change>& changes, const Done& done,
                           const OnFailure& failed) {
    changes.empty() ? done() : switchOver(*m_connection, this, Apply{changes}, done, failed);
}

void ExperimentTarget::reset(const Done& done, const OnFailure& failed) {
    m_switches.checks.empty() || m_lost
        ? done()
        : switchOver(*m_connection, this, Undo{m_switches.checks, true}, done, failed);
}

void ExperimentTarget::restore(const Done& done, const OnFailure& failed) {
    if (m_switches.checks.empty() || m_lost) {
        return done();
    }
    // The connection's facts are those of the last trial, until the target is surveyed again.
    const auto look = [this, done, failed](const Reply& /*applied*/) {
        callAgent(
            *m_connection, this, Survey{}, [done](const Reply&) { done(); }, failed);
    };
    const auto bringBack = [this, look, failed] {
        m_switches.setAside.empty()
            ? look({})
            : callAgent(*m_connection, this, Apply{m_switches.setAside}, look, failed);
    };
    reset(bringBack, failed);
}

} // namespace latlab
