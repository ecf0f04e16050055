#include "core/checks/report.h"

#include "core/checks/check_texts.h"
#include "core/checks/checks.h"
#include "core/checks/target_facts.h"
#include "core/formats/change_text.h"

#include <algorithm>

namespace latlab {
namespace {

bool isChosen(const std::vector<std::string>& checks, const std::string& id) {
    return checks.empty() || std::ranges::count(checks, id) > 0;
}

/// Names what the kernel refused. A finding that passes anyway does not offer that again.
void noteRefusals(const Snapshot& snapshot, Finding& finding) {
    std::map<std::string, std::vector<std::string>> byReason;
    for (const ChangeRecord& record : snapshot.journal) {
        const auto offered = record.wasRefused() ? std::ranges::find(finding.changes, record.change)
                                                 : finding.changes.end();
        if (offered == finding.changes.end()) {
            continue;
        }
        byReason[record.note].push_back(subjectText(record.change));
        if (finding.status == Status::Pass && record.state == ChangeRecord::State::Unmovable) {
            std::erase(finding.commands, commandFor(*offered));
            finding.changes.erase(offered);
        }
    }
    for (const auto& [reason, subjects] : byReason) {
        finding.also("Refused for " + listText(subjects, 3) + ": " + reason + ".");
        finding.fix = finding.changes.empty() && !finding.needsWork() ? "" : finding.fix;
    }
}

/// For each CPU in /proc/stat, its ticks in all and those spent idle.
std::map<int, std::pair<double, double>> ticksIn(const std::string& stat) {
    std::map<int, std::pair<double, double>> ticks;
    for (const std::string& line : split(stat, '\n')) {
        const auto words = wordsOf(line);
        const auto cpu = words.size() > 8 && line.starts_with("cpu")
                             ? parseInteger(words[0].substr(3))
                             : std::nullopt;
        for (std::size_t i = 1; cpu && i <= 8; ++i) {
            const auto value = static_cast<double>(parseInteger(words[i]).value_or(0));
            auto& [all, idle] = ticks[static_cast<int>(*cpu)];
            all += value;
            idle += i == 4 || i == 5 ? value : 0;
        }
    }
    return ticks;
}

std::vector<CpuState> cpuStates(const Evidence& evidence) {
    auto before = ticksIn(fact(evidence.snapshot.earlier, "/proc/stat"));
    auto now = ticksIn(fact(evidence.snapshot.files, "/proc/stat"));
    std::map<int, std::multimap<double, const Irq*, std::greater<>>> residents;
    for (const Irq& irq : evidence.irqs) {
        if (irq.name.empty() || irq.isLocalTimer()) {
            continue;
        }
        auto rates = irq.perSecond;
        if (const CpuList& home = irq.effective.empty() ? irq.mask : irq.effective;
            home.size() == 1) {
            rates.emplace(home.front(), 0);
        }
        for (const auto& [cpu, rate] : rates) {
            residents[cpu].emplace(rate, &irq);
        }
    }
    std::vector<CpuState> states;
    for (const int cpu : evidence.online) {
        CpuState state{cpu, within({cpu}, evidence.isolated), within({cpu}, evidence.shielded)};
        if (const double all = now[cpu].first - before[cpu].first;
            before[cpu].first > 0 && all > 0) {
            state.busyShare =
                std::clamp(1 - (now[cpu].second - before[cpu].second) / all, 0.0, 1.0);
        }
        double total = 0;
        for (const auto& [rate, irq] : residents[cpu]) {
            total += rate;
            state.disturbed = state.disturbed || (rate > 0 && !irq->kept);
            state.irqs.push_back((irq->kept ? "needed " : "") + irq->label() +
                                 (rate > 0 ? " at " + rateText(rate) : ""));
        }
        state.irqsPerSecond = evidence.ratesKnown ? std::optional(total) : std::nullopt;
        states.push_back(std::move(state));
    }
    return states;
}

} // namespace

Report judge(const std::shared_ptr<const Snapshot>& snapshot, const Intent& intent) {
    Evidence evidence(*snapshot, intent);
    Report report{snapshot, evidence.intent,     evidence.online,    evidence.suggested,
                  {},       cpuStates(evidence), ladderOf(evidence), evidence.irqs};
    for (const Checks& group : {clockChecks(), priorityChecks(), memoryChecks(), isolationChecks(),
                                interruptChecks(), kernelChecks(), hardwareChecks(),
                                snapshot->watchedPid != 0 ? processChecks() : Checks()}) {
        for (const Check& check : group) {
            Finding& finding = report.findings.emplace_back(Finding{check.id});
            check.judge(evidence, finding);
            noteRefusals(*snapshot, finding);
        }
    }
    sortByStep(report.findings);
    Finding boot{"boot-parameters"};
    checkBootParameters(evidence, report.bootParameters(), boot);
    report.findings.push_back(std::move(boot));
    return report;
}

void sortByStep(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::ranges::find(allCheckTexts(), finding.id, &CheckText::id);
    });
}

void sortForApplying(std::vector<Change>& changes) {
    std::ranges::stable_sort(changes, {}, [](const Change& change) {
        return change.check == "rt-throttling"         ? 0
               : change.kind == Change::Kind::Shield   ? 1
               : change.kind == Change::Kind::Schedule ? 3
                                                       : 2;
    });
}

std::string statusCounts(const std::vector<Finding>& findings) {
    std::vector<std::string> parts;
    for (const Status status :
         {Status::Fail, Status::Warn, Status::Pass, Status::Unknown, Status::NotApplicable}) {
        if (const auto count = std::ranges::count(findings, status, &Finding::status); count > 0) {
            parts.push_back(std::to_string(count) + ' ' + statusName(status));
        }
    }
    return join(parts, ", ");
}

std::string Report::suggestionReason() const {
    const auto first = std::ranges::find(cpus, suggested.at(0), &CpuState::cpu);
    return first->shielded                                     ? "shielded"
           : first->isolated                                   ? "isolated"
           : intent.advice && intent.advice->cpus == suggested ? "as last time"
                                                               : "suggested";
}

std::vector<const Finding*> Report::nextSteps() const {
    std::vector<const Finding*> steps;
    for (const Finding& finding : findings) {
        if (finding.needsWork()) {
            steps.push_back(&finding);
        }
    }
    std::ranges::stable_sort(steps, std::greater(), [](const Finding* finding) {
        return std::pair(finding->status == Status::Fail, textOfCheck(finding->id).weight);
    });
    return steps;
}

std::string Report::summary() const {
    const auto steps = nextSteps();
    if (steps.empty()) {
        return "Nothing that could be checked needs work. Now measure, under load and for long.";
    }
    const auto fixable = std::ranges::count_if(
        steps, [](const Finding* finding) { return !finding->changes.empty(); });
    return counted(steps.size(), "finding") + (steps.size() == 1 ? " needs work" : " need work") +
           (fixable > 0 ? ", and the lab has a fix for " + std::to_string(fixable) : "") +
           ". Most important: " + textOfCheck(steps.front()->id).title + ".";
}

std::vector<std::string> Report::bootParameters(const std::vector<std::string>& checks) const {
    std::vector<std::string> parameters;
    for (const Finding& finding : findings) {
        if (isChosen(checks, finding.id)) {
            std::ranges::copy(finding.bootParameters, std::back_inserter(parameters));
        }
    }
    return parameters;
}

std::vector<Change> Report::changesFor(const std::vector<std::string>& checks) const {
    std::vector<Change> changes;
    for (const Finding& finding : findings) {
        if (isChosen(checks, finding.id)) {
            std::ranges::copy(finding.changes, std::back_inserter(changes));
        }
    }
    sortForApplying(changes);
    return changes;
}

std::vector<ChangeRecord> Report::tuningFor(const std::vector<std::string>& checks) const {
    std::vector<ChangeRecord> records;
    if (snapshot) {
        std::ranges::copy_if(snapshot->journal, std::back_inserter(records),
                             [&](const auto& record) {
                                 return record.holds() && isChosen(checks, record.change.check);
                             });
    }
    return records;
}

std::string Report::valueBefore(const Change& change) const {
    if (change.kind == Change::Kind::File) {
        return printable(chosenWord(fact(snapshot->files, change.subject)), 80);
    }
    if (change.kind == Change::Kind::Irq) {
        return printable(
            fact(snapshot->files, "/proc/irq/" + change.subject + "/smp_affinity_list"), 80);
    }
    const auto thread = std::ranges::find(
        snapshot->threads, parseInteger(change.subject).value_or(0), &ThreadFacts::tid);
    return change.kind == Change::Kind::Shield ? "none"
           : thread == snapshot->threads.end() ? ""
           : change.kind == Change::Kind::Schedule
               ? thread->policy + ' ' + std::to_string(thread->priority)
               : thread->cpus;
}

bool Report::fails() const {
    return std::ranges::count(findings, Status::Fail, &Finding::status) > 0;
}

} // namespace latlab
