#include "core/session/target_status.h"

#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "core/model/check_texts.h"
#include "core/text/run_text.h"

namespace latlab {
namespace {

using Tone = TargetStatus::Tone;

TargetStatus statusAfter(const Failure& failure) {
    return {failure.message, Tone::Bad, failure.message + ' ' + failure.fix};
}

TargetStatus statusOfRun(const Run& run) {
    const Judgement judgement = judgementOf(run);
    const Verdict verdict = judgement.verdict;
    const std::string deadline =
        (judgement.deadline ? exactTime(*judgement.deadline) : "its deadlines") +
        judgement.allowed.clause();
    const std::string detail = runTitle(run) + ". " + verdictWithMaximum(run) +
                               (run.failure ? ' ' + run.failure->message : "");
    if (run.state == RunState::Running) {
        const bool missed = verdict == Verdict::Missed;
        const std::string rest = progressOf(run).text;
        if (missed) {
            return {"Missed " + deadline + " · " + rest, Tone::Bad, detail};
        }
        if (!std::ranges::all_of(judgement.reasons, &EvidenceGap::mayClose)) {
            return {"No verdict · " + rest, Tone::Undecided, detail};
        }
        for (const auto& [id, label] :
             {std::pair("ends-at-logout", "Ends at logout"), {"not-realtime", "Not real-time"}}) {
            if (const auto warning = std::ranges::find(run.warnings, id, &Warning::id);
                warning != run.warnings.end()) {
                return {label + (" · " + rest), Tone::Caution, warning->message};
            }
        }
        if (judgement.hasMisses) {
            return {"Has allowed misses · " + rest, Tone::Caution, detail};
        }
        return {rest, Tone::Busy, detail};
    }
    return {"Run " + std::to_string(run.id) + ' ' + stateName(run.state) +
                (verdict == Verdict::Met      ? ", met " + deadline
                 : verdict == Verdict::Missed ? ", missed " + deadline
                 : run.hasDeadline()          ? ", no verdict on " + deadline
                                              : ""),
            verdict == Verdict::Missed || brokeOff(run.state) ? Tone::Bad
            : verdict == Verdict::Met                         ? Tone::Good
            : run.hasDeadline()                               ? Tone::Undecided
                                                              : Tone::Quiet,
            detail};
}

} // namespace

TargetStatus statusOfTarget(const Connection& connection, const Fleet& fleet,
                            const History* history) {
    const auto controller = fleet.on(connection);
    const auto run = controller ? controller->run() : nullptr;
    const auto failure = controller ? controller->failure() : std::nullopt;
    if (fleet.isMeasuring(connection)) {
        if (controller->isReconnecting()) {
            const auto& cause = controller->linkFailure();
            return {controller->isStopping() ? "Reconnecting, to stop…" : "Reconnecting…",
                    Tone::Caution, cause ? cause->message : ""};
        }
        return run ? statusOfRun(*run)
                   : TargetStatus{connection.state() == Connection::State::Ready ? "Starting…"
                                                                                 : "Connecting…",
                                  Tone::Busy};
    }
    if (const Run* waiting = fleet.waitingOn(connection.target().name)) {
        return {"Run " + std::to_string(waiting->id) + " waits to be collected", Tone::Caution,
                failure ? failure->message + ' ' + failure->fix
                        : "It was detached, and may have ended on its target."};
    }
    if (history != nullptr && history->isFollowed && (!run || run->id != history->latest.id)) {
        TargetStatus status = statusOfRun(history->latest);
        status.detail += " Another program is storing it.";
        return status;
    }
    if (failure && !run) {
        return statusAfter(*failure);
    }
    if (run && run->state != RunState::Running &&
        (history == nullptr || history->latest.id <= run->id)) {
        return statusOfRun(*run);
    }
    if (history != nullptr) {
        return statusOfRun(history->latest);
    }
    return connection.failure() ? statusAfter(*connection.failure()) : TargetStatus{"No run yet"};
}

TargetStatus findingsOf(const Run& run) {
    const std::vector<Finding>& findings = run.checks.findings;
    if (findings.empty()) {
        return {"–"};
    }
    std::vector<std::string> counts;
    std::vector<std::string> titles;
    for (const Status status : {Status::Fail, Status::Warn}) {
        const std::size_t before = titles.size();
        for (const Finding& finding : findings) {
            if (finding.status == status) {
                titles.push_back(textOfCheck(finding.id).title);
            }
        }
        if (titles.size() > before) {
            counts.push_back(std::to_string(titles.size() - before) + ' ' + statusName(status));
        }
    }
    if (counts.empty()) {
        return {"None", Tone::Good};
    }
    return {join(counts, ", "), counts.front().ends_with("fail") ? Tone::Bad : Tone::Caution,
            join(titles, "; ")};
}

} // namespace latlab
