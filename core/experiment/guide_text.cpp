#include "core/experiment/guide_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/search.h"
#include "core/model/check_texts.h"
#include "core/text/run_line.h"
#include "core/util/lists.h"

#include <QRegularExpression>
#include <QString>
#include <cmath>

namespace latlab {
namespace {

/// The geometric mean over the cell's trials, which is what the estimate compares.
std::string statisticText(const Experiment& guide, const Cell& cell) {
    double sum = 0;
    for (const Trial& trial : guide.trials) {
        sum += std::ranges::count(cell.runs, trial.run) > 0
                   ? std::log(trial.statisticNs(guide.plan.statistic))
                   : 0;
    }
    return cell.runs.empty() ? "–"
                             : roundedTime(std::exp(sum / static_cast<double>(cell.runs.size())));
}

std::string maximumOf(const Trial& trial) {
    const Statistics statistics = statisticsOf(trial.total);
    return maximumText(statistics.maxNs, statistics.maxIsLowerBound);
}

std::string deadlineText(const Experiment& guide, const Trial& trial) {
    const Judgement& judgement = trial.judgement;
    if (!trial.programSummary.empty()) {
        return trial.programSummary +
               (judgement.reasons.empty() ? "" : ' ' + judgement.reasons.front().message);
    }
    const std::string deadline = "The deadline of " + guide.plan.base.deadline;
    if (judgement.verdict == Verdict::Missed) {
        const auto [count, isExact] =
            countAbove(trial.total, parseTime(guide.plan.base.deadline).count());
        return deadline + " was missed" +
               (count == 0 ? ""
                           : (isExact ? " by " : " by at least ") + grouped(count) + " of " +
                                 grouped(trial.total.moments.samples) + " samples") +
               (judgement.allowed.any() ? ',' + judgement.allowed.clause() : "") + '.';
    }
    return deadline +
           (judgement.verdict == Verdict::Met
                ? " was met" + judgement.allowed.clause() + '.'
                : " has no verdict." +
                      (judgement.reasons.empty() ? "" : ' ' + judgement.reasons.front().message));
}

/// A sentence with a space before it, or empty text.
std::string earlierFixesText(const Experiment& guide) {
    const Trial* baseline = baselineOf(guide);
    const std::size_t count = baseline == nullptr ? 0 : baseline->tuning.size();
    return count == 0 ? ""
                      : " The target already had " + counted(count, "change") +
                            " by the lab, which a reboot removes. The export includes them.";
}

bool wasRefused(const Experiment& guide, const StepResult& result) {
    return std::ranges::any_of(result.findings, [&](const Finding& finding) {
        return guide.plan.leftOut.contains(finding.id);
    });
}

std::string whyNoChange(const Experiment& guide, const StepResult& result) {
    if (result.step == PriorityStep || result.step == MemoryStep) {
        return std::string("This user may not ") +
               (result.step == PriorityStep ? "use SCHED_FIFO" : "lock memory") +
               ". Connect with root access, or raise the limit.";
    }
    if (wasRefused(guide, result)) {
        return "The target refused the change. Most changes need root access.";
    }
    return result.step == AffinityStep && std::ranges::none_of(result.findings, &Finding::needsWork)
               ? "The target has no CPU to reserve."
               : "The lab cannot change what was found.";
}

/// Whether a command has the id of a thread or the number of an interrupt.
bool usesBootNumber(const std::string& command) {
    return QString::fromStdString(command).contains(
        QRegularExpression(R"(^(chrt|taskset) .* \d+$|/proc/irq/\d)"));
}

} // namespace

const StepTexts& textsOf(GuideStep step) {
    static const std::array<StepTexts, guideStepCount> texts{
        {{"Clock source",
          "The kernel reads the clock source for every timestamp and every timer. A slow one adds "
          "its cost to each wake-up, and a coarse one hides short delays.",
          "time to read the clock", "on an idle system"},
         {"Priority",
          "A normal thread takes turns with all the others, and can wait for milliseconds. Under "
          "SCHED_FIFO it runs as soon as it is ready, before all work with a lower priority.",
          "wake-up latency", "under competing work"},
         {"Memory locking",
          "The first access to a page of memory causes a page fault, which stops the thread until "
          "the kernel has supplied the page. mlockall maps all pages at the start, and keeps them "
          "in RAM.",
          "time to write 32 fresh pages", "under memory pressure"},
         {"Affinity",
          "Interrupts and other programs take time from your thread's CPU, and a migration to "
          "another CPU empties its caches. A CPU that is reserved for the thread avoids both.",
          "wake-up latency", "under interrupts and migration"},
         {"Other findings",
          "These are the other findings that need work, with the largest likely effect first. The "
          "guide tries their fixes together, except those that have a risk or need a reboot.",
          "wake-up latency", "under your loads"}}};
    return texts.at(step);
}

std::vector<std::string> foundLines(const Experiment& guide, const StepResult& result) {
    std::vector<std::string> lines;
    for (const Finding& finding : result.findings) {
        const std::string title = textOfCheck(finding.id).title;
        std::string line =
            finding.found.starts_with(title) ? finding.found : title + ": " + finding.found;
        if (const std::string refusal = fact(guide.plan.leftOut, finding.id); !refusal.empty()) {
            line += ' ' + refusal;
        } else if (finding.needsWork() && !guide.plan.varies(finding.id) && !finding.fix.empty()) {
            line += " Fix: " + finding.fix;
        }
        lines.push_back(line);
    }
    return lines.empty() ? std::vector<std::string>{"No other finding needs work."} : lines;
}

std::string changeText(const Experiment& guide, const StepResult& result) {
    const Requirement requirement = requirementOf(guide.plan);
    if (result.need == StepResult::Need::AlreadyRight) {
        return "There is nothing to change.";
    }
    if (result.need == StepResult::Need::NoChangePossible) {
        return whyNoChange(guide, result);
    }
    if (result.step == PriorityStep) {
        return "Run the thread under SCHED_FIFO, at priority " + requirement.priority + ".";
    }
    if (result.step == MemoryStep) {
        return "Lock the program's memory with mlockall.";
    }
    if (result.step == ClockStep) {
        const auto source = std::ranges::find(result.findings, "clocksource", &Finding::id);
        return source == result.findings.end() ? "" : source->fix;
    }
    if (result.step == OthersStep) {
        return "Apply the fixes for: " +
               fullList(transformed(result.switched,
                                    [](const std::string& id) { return textOfCheck(id).title; })) +
               ".";
    }
    const std::string cpus = cpusText(parseCpuList(requirement.cpus));
    std::vector<std::string> moved;
    for (const auto& [id, what] : {std::pair("affinity", "other programs"),
                                   {"irq-affinity", "interrupts"},
                                   {"workqueues", "kernel workqueues"}}) {
        if (std::ranges::count(result.switched, id) > 0) {
            moved.emplace_back(what);
        }
    }
    return "Pin the thread to " + cpus +
           (moved.empty() ? "" : ", and move " + fullList(moved) + " away") + "." +
           (wasRefused(guide, result) ? " The rest needs root, or was refused." : "");
}

std::string outcomeText(const StepResult& result) {
    if (result.choice == StepChoice::Skip) {
        return result.trialsDone > 0 ? "Undone" : "Skipped";
    }
    if (result.need != StepResult::Need::Change) {
        return result.need == StepResult::Need::AlreadyRight ? "Already right"
                                                             : "No change possible";
    }
    const Conclusion conclusion = result.estimate.conclusion();
    return !result.isMeasured()               ? "Not measured yet"
           : conclusion == Conclusion::Better ? "Better"
           : conclusion == Conclusion::Worse  ? "Worse"
                                              : "No clear difference here";
}

std::string stepConclusion(const Experiment& guide, const StepResult& result) {
    const StepTexts& texts = textsOf(result.step);
    const std::string outcome = outcomeText(result) + ". ";
    const std::string subject = "The " + std::string(guide.plan.statisticWords()) + " of the " +
                                texts.quantity + ' ' + texts.disturbance;
    if (result.choice == StepChoice::Skip) {
        return outcome + "This step is not part of the tuning.";
    }
    if (result.need != StepResult::Need::Change) {
        return outcome +
               (result.need == StepResult::Need::NoChangePossible ? whyNoChange(guide, result) + ' '
                                                                  : "") +
               (result.isMeasured() ? subject + " is " + statisticText(guide, result.after) + "."
                                    : "");
    }
    if (!result.isMeasured() || !result.estimate.interval) {
        return result.isMeasured() ? "There are too few rounds for a conclusion." : outcome;
    }
    return outcome + subject + " went from " + statisticText(guide, result.before) + " to " +
           statisticText(guide, result.after) + ", which is " + intervalText(result.estimate) +
           " as long with 95% confidence." +
           (result.isInTuning() ? "" : " The guide leaves this change out.");
}

std::vector<std::string> codeLines(const Experiment& guide, const StepResult& result) {
    const Requirement requirement = requirementOf(guide.plan);
    std::vector<std::string> lines;
    if (result.step == PriorityStep) {
        lines = {"struct sched_param p = {.sched_priority = " + requirement.priority + "};",
                 "pthread_setschedparam(pthread_self(), SCHED_FIFO, &p);",
                 "# or from a shell:", "chrt -f " + requirement.priority + " ./your-program"};
    } else if (result.step == MemoryStep) {
        lines = {"/* In main, before the real-time loop starts: */",
                 "if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)", "    perror(\"mlockall\");"};
    } else if (result.step == AffinityStep && (result.need != StepResult::Need::NoChangePossible)) {
        lines = {"taskset -c " + requirement.cpus + " ./your-program"};
    }
    std::vector<std::string> untried;
    std::vector<std::string> boot;
    for (const Finding& finding : result.findings) {
        if (textOfCheck(finding.id).risk.empty()) {
            if (!finding.commands.empty() && !guide.plan.varies(finding.id)) {
                untried.push_back("# Not tried by the guide, for " + textOfCheck(finding.id).title +
                                  ':');
            }
            std::ranges::copy(finding.commands,
                              std::back_inserter(guide.plan.varies(finding.id) ? lines : untried));
            std::ranges::copy(finding.bootParameters, std::back_inserter(boot));
        }
    }
    std::erase_if(untried,
                  [&](const std::string& line) { return std::ranges::count(lines, line) > 0; });
    lines.insert(lines.end(), untried.begin(), untried.end());
    if (std::ranges::any_of(lines, usesBootNumber)) {
        lines.emplace_back(
            "# These numbers can change with each boot. The exported script uses names.");
    }
    if (!boot.empty()) {
        lines.push_back("# On the kernel's command line: " + join(boot, " "));
    }
    if (lines.empty() && result.step == ClockStep) {
        lines = {"cat /sys/devices/system/clocksource/clocksource0/current_clocksource"};
    }
    return lines;
}

const char* baselineText(const ExperimentPlan& plan) {
    return plan.guide.value().followsProgram
               ? "The baseline follows your program as it is now, under your loads, and times its "
                 "jobs."
               : "The baseline measures a thread as an untuned program would run it: SCHED_OTHER, "
                 "with unlocked "
                 "memory, on any CPU. It has your period and your loads.";
}

std::string baselineConclusion(const Experiment& guide) {
    const Trial* baseline = baselineOf(guide);
    return baseline == nullptr
               ? ""
               : (guide.plan.guide.value().followsProgram
                      ? "For your loop as it is, the maximum response time in "
                      : "For an untuned program, the maximum wake-up latency in ") +
                     lengthOfTrial(guide, *baseline) + " was " + maximumOf(*baseline) + ". " +
                     deadlineText(guide, *baseline) + earlierFixesText(guide);
}

std::string guideConclusion(const Experiment& guide) {
    const Trial* confirmed = confirmation(guide);
    if (confirmed == nullptr) {
        return "The guide has not made its confirming run yet.";
    }
    std::vector<std::string> helped;
    for (const GuideStep step : guideSteps) {
        if (const StepResult result = resultOf(guide, step);
            result.isInTuning() && result.estimate.conclusion() == Conclusion::Better) {
            helped.push_back(QString(textsOf(step).title).toLower().toStdString());
        }
    }
    const Trial* baseline = baselineOf(guide);
    return deadlineText(guide, *confirmed) +
           (guide.plan.guide.value().followsProgram ? " Your loop's maximum response time in "
                                                    : " The maximum wake-up latency in ") +
           lengthOfTrial(guide, *confirmed) +
           (guide.plan.base.loads.empty() ? " with no load" : " under your loads") + " was " +
           maximumOf(*confirmed) +
           (helped.empty()
                ? ". No step made a clear difference."
                : (baseline == nullptr
                       ? ""
                       : (guide.plan.guide.value().followsProgram ? " (before: " : " (untuned: ") +
                             maximumOf(*baseline) + " in " + lengthOfTrial(guide, *baseline) +
                             ')') +
                      (guide.plan.guide.value().followsProgram ? ". What helped the test thread: "
                                                               : ". What helped: ") +
                      fullList(helped) + ".") +
           earlierFixesText(guide);
}

TextTable stepsTable(const Experiment& guide) {
    TextTable table{{"Step", "Conclusion", "Measured", "Before", "After", "After ÷ before"}};
    for (const GuideStep step : guideSteps) {
        const StepResult result = resultOf(guide, step);
        table.push_back({textsOf(step).title, outcomeText(result), textsOf(step).quantity,
                         statisticText(guide, result.before),
                         result.switched.empty() ? "–" : statisticText(guide, result.after),
                         intervalText(result.estimate)});
    }
    return table;
}

std::string guideTrialText(const ExperimentPlan& plan, const Trial& trial) {
    const std::optional<GuideStep> step = stepOf(trial.stage);
    if (!step) {
        return trial.stage == Trial::Stage::Baseline  ? "Baseline"
               : trial.stage == Trial::Stage::Confirm ? "Confirming run"
                                                      : "Tracing the spikes";
    }
    const StepResult result = resultOf({.plan = plan, .trials = {trial}}, *step);
    return textsOf(*step).title +
           (result.switched.empty()
                ? ""
                : ", round " + std::to_string(trial.round) + " of " + std::to_string(plan.rounds) +
                      (result.isAfter(trial) ? ": after" : ": before"));
}

std::string guideLine(const ExperimentPlan& plan) {
    const Requirement requirement = requirementOf(plan);
    std::string line = "latlab tune guide";
    const auto add = [&](const char* option, const std::string& value) {
        if (!value.empty()) {
            addOption(line, option, value);
        }
    };
    add("target", plan.target == localTargetName ? "" : plan.target);
    add("interval", compactTime(requirement.interval));
    add("deadline", compactTime(requirement.deadline));
    add("allow-misses", requirement.allowedMisses);
    add("cpus", requirement.cpus);
    add("priority", requirement.priority);
    add("process", requirement.program);
    add("duration", compactTime(fact(plan.base.settings, "duration")));
    for (const std::string& load : requirement.loads) {
        add("load", load);
    }
    for (const std::string& irq : requirement.neededIrqs) {
        add("keep-irq", irq);
    }
    for (const std::string& device : requirement.devices) {
        add("device", device);
    }
    return line;
}

std::string lengthOfTrial(const Experiment& guide, const Trial& trial) {
    return exactTime(guideRequest(guide.plan, trial).plan.settings.get(key::duration));
}

} // namespace latlab
