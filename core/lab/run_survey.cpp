#include "core/lab/run_survey.h"

#include "core/checks/report.h"
#include "core/checks/target_facts.h"

namespace latlab {
namespace {

Snapshot spanning(Snapshot start, const Snapshot& end) {
    const auto timeOf = [](const Snapshot& snapshot) {
        return std::max<std::int64_t>(
            parseInteger(fact(snapshot.facts, "counted_at_ns")).value_or(0), 0);
    };
    start.windowNs = std::max<std::int64_t>(timeOf(end) - timeOf(start), 0);
    for (const auto& [path, text] : end.files) {
        if (!path.starts_with("/proc/irq/") && start.files.contains(path)) {
            start.earlier[path] = std::exchange(start.files[path], text);
        }
    }
    return start;
}

std::optional<Warning> movedIrqs(const Report& report, const Snapshot& end,
                                 const CpuList& measured) {
    std::vector<std::string> moved;
    for (const Irq& irq : report.irqs) {
        const CpuList now = cpusInList(fact(end.files, "/proc/irq/" + std::to_string(irq.number) +
                                                           "/smp_affinity_list"))
                                .value_or(CpuList());
        if (!irq.mask.empty() && now != irq.mask && overlap(now, measured)) {
            moved.push_back(irq.label() + " to " + cpusText(now));
        }
    }
    if (moved.empty()) {
        return std::nullopt;
    }
    return Warning{"irq-affinity-changed",
                   "During the run, something moved " + listText(moved) + ". Look for irqbalance."};
}

std::vector<Warning> disturbances(const Report& report, const Snapshot& end) {
    std::vector<Warning> warnings;
    if (const auto moved = movedIrqs(report, end, report.intent.cpus)) {
        warnings.push_back(*moved);
    }
    const auto holding = [](const Snapshot& snapshot) {
        return std::ranges::count_if(snapshot.journal, &ChangeRecord::holds);
    };
    if (holding(end) < holding(*report.snapshot)) {
        warnings.push_back(
            {"tuning-changed",
             "During the run, another connection ended, and its trial changes were undone."});
    }
    return warnings;
}

} // namespace

Intent intentOf(const Run& run) {
    Intent intent{{}, static_cast<int>(run.plan.settings.numberOr("priority", Survey().priority))};
    for (const Series& series : run.series) {
        const auto cpus = series.info.inForce.values.find("cpus");
        if (cpus != series.info.inForce.values.end()) {
            intent.cpus =
                together(intent.cpus, cpusInList(valueText(cpus->second)).value_or(CpuList()));
        }
    }
    return intent;
}

RunSurvey::RunSurvey(Connection& connection, Library& library, const RunPlan& plan)
    : m_connection(connection), m_library(library) {
    callAgent(
        connection, this,
        Survey{static_cast<int>(plan.settings.numberOr("priority", Survey().priority))},
        [this](const Reply& reply) { m_atStart = reply.snapshot; },
        [](const Failure& /*noFindings*/) {});
}

void RunSurvey::record(const std::shared_ptr<Run>& run) {
    store(run, nullptr, [] {});
}

void RunSurvey::conclude(const std::shared_ptr<Run>& run, const std::function<void()>& done) {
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
                      intent = intentOf(*run)](Store& store) {
        const Report report =
            judge(atEnd ? std::make_shared<Snapshot>(spanning(*start, *atEnd)) : start, intent);
        const auto warnings = atEnd ? disturbances(report, *atEnd) : std::vector<Warning>();
        const RunChecks checks{report.findings, report.tuningFor({})};
        store.saveChecks(id, checks, *report.snapshot, warnings);
        return std::pair(checks, warnings);
    };
    const auto adopt = [run, done](const auto& result) {
        run->checks = result.first;
        std::ranges::copy(result.second, std::back_inserter(run->warnings));
        done();
    };
    m_library.ask(this, job, adopt, [done](const Failure& /*theRunReportsIt*/) { done(); });
}

} // namespace latlab
