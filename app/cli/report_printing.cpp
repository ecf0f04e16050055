#include "app/cli/report_printing.h"

#include "app/cli/terminal.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/text/run_line.h"

#include <QString>

namespace latlab::cli {
namespace {

constexpr std::size_t indent = 11;

std::string findingText(const Finding& finding) {
    constexpr std::size_t maxCommands = 6;
    const CheckText texts = textOfCheck(finding.id);
    const QString status = QString::fromStdString(statusName(finding.status));
    std::string text =
        "  " + (finding.needsWork() ? status.toUpper() : status).leftJustified(9).toStdString() +
        texts.title + " (" + finding.id + ")\n" + wrapped(finding.found, indent) +
        wrapped("From: " + join(finding.sources, ", "), indent);
    if (finding.needsWork()) {
        text += wrapped("Why: " + texts.why, indent);
    }
    if (!finding.fix.empty()) {
        text += wrapped("Fix: " + finding.fix, indent);
    }
    if (!texts.risk.empty() && !finding.changes.empty()) {
        text += wrapped("Risk: " + texts.risk, indent);
    }
    for (std::size_t i = 0; i < finding.commands.size(); ++i) {
        if (i == maxCommands) {
            return text + wrapped("and " + std::to_string(finding.commands.size() - i) + " more",
                                  indent + 2);
        }
        text += std::string(indent + 2, ' ') + finding.commands[i] + '\n';
    }
    return text;
}

std::string processTable(const Report& report) {
    const auto rate = [](const std::optional<double>& value) {
        return value ? rateText(*value) : "–";
    };
    TextTable table{
        {"Thread", "Policy", "CPUs", "Priority", "Id", "On CPU", "Page faults", "Migrations"}};
    for (const RankedThread& ranked : report.ranking) {
        if (const ThreadFacts& thread = ranked.thread; ranked.watched) {
            table.push_back({thread.name, thread.policy, thread.cpus,
                             std::to_string(thread.priority), std::to_string(thread.tid),
                             ranked.lastCpu ? std::to_string(*ranked.lastCpu) : "–",
                             rate(ranked.faultsPerSecond), rate(ranked.migrationsPerSecond)});
        }
    }
    return table.size() > 1 ? "\nYour program\n" + tableText(table, 3) : "";
}

std::string howToFix(const Finding& finding, const Options& options) {
    const bool isLive = options.run.empty(); // a stored run's target is not the one in the options
    if (!finding.changes.empty() && isLive) {
        return tuneLine(options, "apply") + ' ' + finding.id +
               (textOfCheck(finding.id).risk.empty() ? "" : "  # has a risk");
    }
    return finding.bootParameters.empty() || !finding.changes.empty()
               ? "see " + finding.id + " above"
               : "boot with " + join(finding.bootParameters, " ");
}

std::string nextStepsText(const Report& report, const Options& options) {
    std::string text = "\nWhat to do next (" + statusCounts(report.findings) + ")\n" +
                       wrapped(report.summary(), 2);
    TextTable table;
    for (const Finding* finding : report.nextSteps()) {
        table.push_back({std::to_string(table.size() + 1) + '.', textOfCheck(finding->id).title,
                         statusName(finding->status), howToFix(*finding, options)});
    }
    text += table.empty() ? "" : '\n' + tableText(table, 4);
    if (const auto parameters = report.bootParameters(); !parameters.empty()) {
        text += "\nTo add to the kernel's command line:\n  " + join(parameters, " ") + '\n';
    }
    if (const auto tuning = report.tuningFor({}); !tuning.empty()) {
        text += '\n' + counted(tuning.size(), "change") + " applied by the lab." +
                (options.run.empty() ? " To undo: " + tuneLine(options, "undo") : "") + '\n';
    }
    return text;
}

} // namespace

std::string tuneLine(const Options& options, const std::string& action) {
    std::string line = "latlab tune " + action + (options.sudo ? " --sudo" : "");
    const bool isUndo = action == "undo";
    for (const auto& [option, value] :
         {std::pair("target", options.targetGiven && !options.target.starts_with(viaPrefix)
                                  ? options.target
                                  : ""),
          {"via", options.via.empty() ? "" : options.via.substr(viaPrefix.size())},
          {"identity", options.identity},
          {"ssh-config", options.sshConfig},
          {"known-hosts", options.knownHosts},
          {"cpus", isUndo ? "" : options.cpus},
          {"priority", isUndo ? "" : options.priority},
          {"process", isUndo ? "" : options.process}}) {
        if (!value.empty()) {
            addOption(line, option, value);
        }
    }
    for (const std::string& device : isUndo ? std::vector<std::string>() : options.devices) {
        addOption(line, "device", device);
    }
    return line;
}

std::string reportText(const Report& report, const Options& options) {
    std::string text;
    if (report.snapshot) {
        text = wrapped(fact(report.snapshot->facts, "hostname") + ", for real-time work on " +
                           cpusText(report.intent.cpus) +
                           (report.intent.cpus == report.suggested
                                ? " (" + report.suggestionReason + ')'
                                : "") +
                           " at priority " + std::to_string(report.intent.priority) +
                           ". --cpus and --priority change these.",
                       0);
    }
    for (const auto& [step, id, title] : checklistSteps) {
        std::string items;
        for (const Finding& finding : report.findings) {
            items += textOfCheck(finding.id).step == step ? findingText(finding) : "";
        }
        text += items.empty() ? "" : '\n' + (title + ('\n' + items));
    }
    return text + processTable(report) + nextStepsText(report, options);
}

std::string plannedText(const Report& report, const std::vector<Change>& changes) {
    TextTable table{{"Check", "Setting", "Now", "New value"}};
    for (const Change& change : changes) {
        table.push_back({change.check, subjectText(change),
                         valueText(change, report.valueBefore(change)),
                         valueText(change, change.value)});
    }
    return tableText(table, 4);
}

std::string risksText(const std::vector<std::string>& checks) {
    std::string text;
    for (const CheckText& check : allCheckTexts()) {
        if (!check.risk.empty() && std::ranges::count(checks, check.id) > 0) {
            text += wrapped("Risk of " + check.id + ": " + check.risk, 0);
        }
    }
    return text;
}

std::string outcomesText(const std::vector<ChangeRecord>& outcomes) {
    TextTable table{{"Setting", "Before", "Tuned", "Result"}};
    for (const ChangeRecord& record : outcomes) {
        table.push_back({subjectText(record.change), valueText(record.change, record.before),
                         valueText(record.change, record.change.value), stateText(record)});
    }
    return tableText(table, 4) + '\n' + outcomeCounts(outcomes) + ".\n";
}

} // namespace latlab::cli
