#include "core/checks/report.h"

#include "core/checks/checks.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"

#include <algorithm>
#include <functional>
#include <set>

namespace latlab {
namespace {

/// The checks by id. The boot parameter check is null here, since it needs the other findings.
std::map<std::string, Judge>& judges() {
    static std::map<std::string, Judge> byId;
    return byId;
}

bool isChosen(const std::vector<std::string>& checks, const std::string& id) {
    return checks.empty() || std::ranges::count(checks, id) > 0;
}

/// Notes the changes that the kernel refused. A finding that passes does not offer them again.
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

/// The commands are run by a shell that does not have the agent's own mounts.
void addMountCommands(const Evidence& evidence, Finding& finding) {
    for (const auto& [folder, type] : {std::pair("/sys/kernel/tracing", "tracefs"),
                                       {"/sys/kernel/debug", "debugfs"},
                                       {"/sys", "sysfs"},
                                       {"/proc", "proc"}}) {
        if (std::ranges::count(wordsOf(evidence.fact("private_mounts")), folder) > 0 &&
            contains(join(finding.commands, " "), ' ' + std::string(folder))) {
            finding.commands.insert(finding.commands.begin(),
                                    std::string("mount -t ") + type + ' ' + type + ' ' + folder);
        }
    }
}

/// A journal of release 0.1 does not name the CPUs, but these two kinds of change reveal them.
bool wasMadeForOthers(const Change& change, const CpuList& cpus) {
    const auto listed = [](const std::string& list) {
        return cpusInList(list).value_or(CpuList());
    };
    return !change.forCpus.empty() ? listed(change.forCpus) != cpus
           : change.kind == Change::Kind::Shield
               ? listed(change.value) != cpus
               : change.kind == Change::Kind::Irq && !change.needed &&
                     overlap(listed(change.value), cpus);
}

/// The offered changes would be based on masks that the other tuning has narrowed.
void withdrawOffers(Finding& finding) {
    if (textOfCheck(finding.id).forCpus && (finding.needsWork() || !finding.changes.empty())) {
        finding.changes.clear();
        finding.commands.clear();
        finding.fix = "The applied tuning was made for other CPUs. Undo it first, or choose those.";
    }
}

/// For each CPU in /proc/stat, its total ticks and its idle ticks.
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
        state.freed = !state.isolated && !state.shielded && !within({cpu}, evidence.inherited);
        if (const double all = now[cpu].first - before[cpu].first;
            before[cpu].first > 0 && all > 0) {
            state.busyFraction =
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

RegisteredCheck::RegisteredCheck(const char* id, const char* title, CheckStep step, int position,
                                 int weight, Judge judge, const char* why,
                                 const CheckOptions& options) {
    judges()[id] = std::move(judge);
    addCheckText({id, step, position, title, weight, why, options.risk, options.canChange,
                  options.forCpus, options.needsProgram});
}

Report judge(const std::shared_ptr<const Snapshot>& snapshot, const Intent& intent) {
    Evidence evidence(*snapshot, intent);
    Report report{snapshot,
                  evidence.intent,
                  evidence.online,
                  evidence.suggested,
                  evidence.suggestionReason,
                  {},
                  cpuStates(evidence),
                  rankThreads(evidence),
                  evidence.irqs};
    const bool isMistuned = !report.tunedForOtherCpus().empty();
    for (const CheckText& check : allCheckTexts()) {
        const Judge& judgeOne = judges().at(check.id);
        if (judgeOne == nullptr || (check.needsProgram && snapshot->watchedPid == 0)) {
            continue;
        }
        Finding& finding = report.findings.emplace_back(Finding{check.id});
        judgeOne(evidence, finding);
        if (finding.found.empty()) {
            report.findings.pop_back();
            continue;
        }
        for (Change& change : finding.changes) {
            change.forCpus = check.forCpus ? formatCpuList(report.intent.cpus) : "";
        }
        noteRefusals(*snapshot, finding);
        addMountCommands(evidence, finding);
        if (isMistuned) {
            withdrawOffers(finding);
        }
    }
    Finding boot{"boot-parameters"};
    checkBootParameters(evidence, report.bootParameters(), boot);
    report.findings.push_back(std::move(boot));
    sortByStep(report.findings);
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
               : change.movesAllTasks()                ? 1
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
        return "Nothing that could be checked needs work. Now measure under load, for a long time.";
    }
    const auto fixable = std::ranges::count_if(steps, [](const Finding* finding) {
        return !finding->changes.empty() && textOfCheck(finding->id).risk.empty();
    });
    return counted(steps.size(), "finding") + (steps.size() == 1 ? " needs work" : " need work") +
           (fixable > 0 ? ", and the lab has a fix for " + std::to_string(fixable) : "") +
           ". Most important: " + textOfCheck(steps.front()->id).title + ".";
}

std::string Report::suggestionText() const {
    const std::string cpus = cpusText(suggested);
    if (online.size() == 1) {
        return "The target has only " + cpus + ".";
    }
    return "The lab suggests " + cpus +
           (suggestionReason == plainSuggestion
                ? ", the last core, because the first one has the most work that cannot be moved."
                : " (" + suggestionReason + ").");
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
        if (checks.empty() ? textOfCheck(finding.id).risk.empty() : isChosen(checks, finding.id)) {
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

std::vector<std::string> Report::tunedForOtherCpus(const std::vector<std::string>& checks) const {
    const auto dependsOnCpus = [](const std::string& id) { return textOfCheck(id).forCpus; };
    const std::vector<ChangeRecord> tuning = tuningFor({});
    std::set<std::string> ids;
    if ((checks.empty() || std::ranges::any_of(checks, dependsOnCpus)) &&
        std::ranges::any_of(tuning, [&](const ChangeRecord& record) {
            return wasMadeForOthers(record.change, intent.cpus);
        })) {
        for (const ChangeRecord& record : tuning) {
            ids.insert(record.change.check);
        }
        std::erase_if(ids, std::not_fn(dependsOnCpus));
    }
    return {ids.begin(), ids.end()};
}

void Report::requireSameCpus(const std::vector<std::string>& checks) const {
    if (!tunedForOtherCpus(checks).empty()) {
        throw usageFailure("other-cpus",
                           "The applied tuning was made for other CPUs than " +
                               cpusText(intent.cpus) + ".",
                           "Choose those CPUs, or undo it first.");
    }
}

std::string Report::valueBefore(const Change& change) const {
    if (change.kind == Change::Kind::File || change.kind == Change::Kind::Network) {
        return printable(chosenWord(fact(snapshot->files, change.subject)), 80);
    }
    if (change.kind == Change::Kind::Irq) {
        return printable(
            fact(snapshot->files, "/proc/irq/" + change.subject + "/smp_affinity_list"), 80);
    }
    const auto thread = std::ranges::find(
        snapshot->threads, parseInteger(change.subject).value_or(0), &ThreadFacts::tid);
    return change.movesAllTasks()              ? "none"
           : thread == snapshot->threads.end() ? ""
           : change.kind == Change::Kind::Schedule
               ? thread->policy + ' ' + std::to_string(thread->priority)
               : thread->cpus;
}

bool Report::fails() const {
    return std::ranges::count(findings, Status::Fail, &Finding::status) > 0;
}

} // namespace latlab
