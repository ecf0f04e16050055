#include "core/experiment/experiment_target.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/util/text.h"
#include "core/experiment/boots.h"
#include "core/experiment/guide.h"
#include "core/experiment/search.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"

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
    for (const RunRequest& request : requestsOf(plan)) {
        if (const auto reason = whyUnavailable(request.plan.test, connection.facts())) {
            throw Failure(*reason);
        }
    }
}

std::vector<Finding> findingsForPlan(const Qualification& qualification, const Report& report) {
    return transformed(qualification.plan.checks, [&](const std::string& id) {
        const auto found = std::ranges::find(report.findings, id, &Finding::id);
        if (found == report.findings.end() ||
            (textOfCheck(id).needsProgram && qualification.program.empty())) {
            return Finding{id, Status::Unknown,
                           textOfCheck(id).needsProgram
                               ? "The target's requirement names no program."
                               : "It could not be checked."};
        }
        return Finding{id, found->status, found->found, {}, found->fix};
    });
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
    const auto take = [this, &plan, isNew, choosing, done, failed](const Report& report) {
        try {
            requireTests(plan, *m_connection);
            if (choosing) {
                report.requireSameCpus({});
                (plan.isGuide() ? fitGuideToTarget : fitSearchToTarget)(plan, report);
            }
            if (plan.qualification) {
                plan.qualification->findings = findingsForPlan(*plan.qualification, report);
            }
            if (plan.reboots()) {
                prepareReboots(plan, isNew, report);
            }
            m_switches = switchesFor(plan, report, plan.reboots() && !isNew);
        } catch (const Failure& failure) {
            return failed(failure);
        }
        m_prepared = true;
        if (m_rebooter) {
            return m_rebooter->check(0, done, failed);
        }
        reset(choosing ? [this, &plan, done, failed] { tryOut(plan, 0, done, failed); } : done,
              failed);
    };
    Intent intent = intentOf(plan);

    if (const auto& own = plan.qualification; own && own->plan.checksProgram()) {
        intent.process = own->program;
    }
    judgeTarget(*m_connection, this, intent, take, failed);
}

void ExperimentTarget::prepareReboots(ExperimentPlan& plan, bool isNew, const Report& report) {
    if (std::ranges::any_of(report.snapshot->journal, &ChangeRecord::holds)) {
        throw targetFailure("fix-in-force",
                            "The target has a tuning from the lab, which a reboot would lose.",
                            "Undo it first, with \"latlab tune undo\" or on the Checklist page. An "
                            "experiment can apply fixes by itself after each boot.");
    }
    if (isNew) {
        plan.reboot.home = BootState::of(m_connection->facts());
    }
    for (Factor& factor : plan.factors) {
        if (factor.key == "boot" && std::ranges::count(factor.levels, suggestedLevel) > 0) {
            if (report.bootParameters().empty()) {
                throw targetFailure("nothing-to-compare",
                                    "The checklist suggests no boot parameter for this target.",
                                    "Name the parameters, as in boot=unchanged,threadirqs.");
            }
            std::ranges::replace(factor.levels, std::string(suggestedLevel),
                                 join(report.bootParameters(), " "));
            plan.base.settings.emplace("cpus", formatCpuList(report.intent.cpus));
        }
    }
    m_rebooter = std::make_unique<Rebooter>(*m_connection, plan.reboot, bootChoicesOf(plan));
}

void ExperimentTarget::reboot(const ExperimentPlan& plan, const BootChoice& choice,
                              const Done& done, const OnFailure& failed) {
    m_prepared = false;
    m_switches = {};
    // Interrupts and threads have other numbers after a boot.
    const auto take = [this, &plan, done, failed](const Report& report) {
        try {
            m_switches = switchesFor(plan, report, true);
        } catch (const Failure& failure) {
            return failed(failure);
        }
        m_prepared = true;
        done();
    };
    m_rebooter->boot(
        choice,
        [this, &plan, take, failed] {
            judgeTarget(*m_connection, this, intentOf(plan), take, failed);
        },
        failed);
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
    const auto bootHome = [this, done, failed] {
        m_rebooter ? m_rebooter->restore(done, failed) : done();
    };
    restoreSettings(bootHome, [this, failed](const Failure& failure) {
        m_rebooter ? m_rebooter->restore([=] { failed(failure); }, failed) : failed(failure);
    });
}

void ExperimentTarget::restoreSettings(const Done& done, const OnFailure& failed) {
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
