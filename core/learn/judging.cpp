#include "core/learn/judging.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/util/text.h"
#include "core/analysis/comparison.h"
#include "core/learn/exercise_judging.h"
#include "core/learn/formula.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

/// False if the lesson asked for this condition, or if placeText already says it (virtual machine).
bool isNew(const Warning& warning, const Run& run) {
    const Settings& asked = run.plan.settings;
    const auto policy = asked.valueOr(key::policy, "fifo");
    return warning.id == "not-realtime" ? policy != "other"
           : warning.id == "memory-not-locked"
               ? asked.valueOr(key::mlockall, true)
               : warning.id != "program-ended" && warning.id != "virtual-machine" &&
                     warning.id != "traced" && warning.id != "dma-latency-not-held";
}

/// A shorter warning. The run itself keeps the full one, with the reason and the fix.
Warning forLearner(const Warning& warning) {
    return warning.id != "not-realtime"
               ? warning
               : Warning{warning.id, "This target gives you no real-time priority, so the test ran "
                                     "as a normal thread. The step still counts."};
}

} // namespace

Run lessonViewOf(const LessonStep& step, std::size_t position, Run run) {
    if (step.kind == LessonStep::Kind::Exercise) {
        const std::string& name = step.exercise.threads.front().name;
        const auto isNamed = [&](const Series& series) { return series.info.name == name; };
        run.compared.series = std::ranges::any_of(run.series, isNamed) ? name : "";
        return run;
    }
    const LessonRun& planned = step.runs.at(position);
    std::vector<std::string> keys;
    std::erase_if(run.series, [&](const Series& series) {
        keys.push_back(series.info.key);
        return !planned.series.empty() && series.info.key != planned.series;
    });
    if (const auto kept = std::ranges::find(keys, planned.series); kept != keys.end()) {
        std::erase_if(run.spikes, [&](const Spike& spike) {
            return std::cmp_not_equal(spike.series, kept - keys.begin());
        });
        for (Spike& spike : run.spikes) {
            spike.series = 0;
        }
    }
    if (run.series.empty()) {
        throw badLesson("The lesson asks for the series " + inQuotes(planned.series) +
                            ", which the run does not have.",
                        "It has " + join(keys, ", ") + ".");
    }
    return run;
}

TextTable experimentTable(const LessonStep& step, std::span<const Run> views) {
    if (step.kind == LessonStep::Kind::Exercise) {
        return exerciseTable(step, views);
    }
    TextTable table{{"Run"}};
    std::ranges::transform(step.statistics, std::back_inserter(table.front()), statisticTitle);
    for (std::size_t i = 0; i < step.runs.size(); ++i) {
        auto& row = table.emplace_back(1, letterOf(i) + "  " + step.runs[i].name);
        for (const std::string& statistic : step.statistics) {
            row.push_back(i < views.size() ? statisticText(statistic, views[i]) : "–");
        }
    }
    return table;
}

bool lacksRights(const LessonStep& step, const Facts& facts) {
    if (step.kind == LessonStep::Kind::Exercise) {
        return fact(facts, "realtime_rights") == "0" ||
               whyUnavailable(step.runs.front().test, facts);
    }
    return fact(facts, "realtime_rights") == "0" &&
           std::ranges::any_of(step.runs, [](const LessonRun& run) {
               return !run.board && run.settings.contains("policy") &&
                      run.settings.at("policy") != "other";
           });
}

std::string placeText(const std::string& target, const Facts& facts) {
    return target + " (" + kernelType(facts) +
           (isEmulated(facts)             ? ", emulated"
            : hypervisorOf(facts).empty() ? ""
                                          : ", a virtual machine") +
           ')';
}

const LessonOutcome& outcomeOf(const LessonStep& step, std::span<const Run> views) {
    return *std::ranges::find_if(step.outcomes, [&](const LessonOutcome& one) {
        return one.when.empty() || holds(one.when, views);
    });
}

StepRecord judgeExperiment(const LessonStep& step, std::span<const Run> views,
                           std::optional<std::size_t> prediction) {
    const LessonOutcome& outcome = outcomeOf(step, views);
    StepRecord record = recordOfRuns(views);
    record.done = step.goal.empty() || holds(step.goal, views);
    record.explanation = filledIn(outcome.text, views);
    record.table = experimentTable(step, views);
    if (prediction) {
        record.choice = step.choices.at(*prediction);
        record.wasRight =
            outcome.answer ? std::optional(outcome.answer == prediction) : std::nullopt;
    }
    return record;
}

StepRecord recordOfRuns(std::span<const Run> views) {
    StepRecord record;
    std::vector<std::string> places;
    for (const Run& run : views) {
        record.runs.push_back(run.uuid);
        if (const std::string place = placeText(targetLabel(run), run.facts);
            std::ranges::count(places, place) == 0) {
            places.push_back(place);
        }
        for (const Warning& warning : run.warnings) {
            if (isNew(warning, run) &&
                std::ranges::count(record.warnings, warning.id, &Warning::id) == 0) {
                record.warnings.push_back(forLearner(warning));
            }
        }
    }
    record.where = fullList(places);
    return record;
}

StepRecord judgeCheck(const LessonStep& step, const std::vector<Finding>& findings,
                      const std::string& where) {
    StepRecord record{.done = true, .where = where};
    std::vector<std::string> paragraphs;
    for (const Finding& finding : findings) {
        if (std::ranges::count(step.checks, finding.id) > 0) {
            paragraphs.push_back(
                (finding.needsWork()              ? "⚠ "
                 : finding.status == Status::Pass ? "✓ "
                                                  : "– ") +
                textOfCheck(finding.id).title + ": " + statusName(finding.status) + ". " +
                finding.found +
                (finding.needsWork() && !finding.fix.empty() ? ' ' + finding.fix : ""));
            record.done = record.done && (step.goal.empty() || finding.status != Status::Fail);
        }
    }
    if (paragraphs.empty()) {
        paragraphs.emplace_back("These checks need a running program to examine.");
        record.done = false;
    }
    record.explanation = join(paragraphs, "\n\n");
    return record;
}

StepRecord withCause(const LessonStep& step, StepRecord record, std::size_t cause) {
    record.done = false;
    record.chosen["culprit"] = step.choices.at(cause);
    return record;
}

std::optional<StepRecord> judgeAccusation(const LessonStep& step, StepRecord record,
                                          std::size_t accused) {
    if (!record.chosen.contains("culprit")) {
        return std::nullopt;
    }
    record.choice = step.choices.at(accused);
    record.done = record.choice == record.chosen.at("culprit");
    record.wasRight = record.done;
    record.explanation = record.done ? step.suspects.at(accused).because : "";
    return record;
}

StepRecord judgeAnswer(const LessonStep& step, std::size_t answer) {
    const bool right = answer == step.answer;
    return {.done = right,
            .choice = step.choices.at(answer),
            .wasRight = right,
            .explanation = right ? step.because : ""};
}

} // namespace latlab
