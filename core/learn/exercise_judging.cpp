#include "core/learn/exercise_judging.h"

#include "core/analysis/comparison.h"
#include "core/analysis/program_findings.h"
#include "core/learn/judging.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

const ThreadProfile* threadNamed(const Run& run, const std::string& name) {
    const auto found = std::ranges::find(run.threads, name, &ThreadProfile::name);
    return found == run.threads.end() ? nullptr : &*found;
}

/// A fault of a program comes again and again. A busy or a virtual machine causes single delays.
std::optional<ProgramFinding> repeatedFindingOf(const Run& run, const ThreadProfile& thread) {
    using enum ProgramFinding::Kind;
    for (const ProgramFinding& finding : findingsOfProgram(run)) {
        const PartTotal& evidence = finding.evidence;
        const bool isInEachJob = finding.kind == RelativeSleep || finding.kind == NotRealTime;
        const bool isOwnDoing = finding.kind == PageFaults || finding.kind == BlockingIo;
        if (&run.threads.at(finding.thread) == &thread &&
            (isInEachJob ||
             (isOwnDoing ? evidence.jobs : std::max(evidence.misses, evidence.threats)) >= 5)) {
            return finding;
        }
    }
    return std::nullopt;
}

std::optional<std::string> lackOfWork(const Run& run, const Exercise::Thread& wanted) {
    const std::string task = " It must do " + exactTime(wanted.work) + " of work every " +
                             exactTime(wanted.period) + '.';
    const ThreadProfile* thread = threadNamed(run, wanted.name);
    if (thread == nullptr) {
        return "No thread named " + wanted.name + " was seen to work and sleep in a loop." + task;
    }
    if (std::abs(thread->periodNs - wanted.period.count()) > wanted.period.count() / 20) {
        return "The thread " + wanted.name +
               (thread->periodNs > 0 ? " has a period of " + roundedNs(thread->periodNs) + '.'
                                     : " has no steady period.") +
               task;
    }
    const Statistics execution = statisticsOf(run.series.at(thread->series + 1).tally);
    const std::int64_t due = run.plan.settings.get(key::duration) / wanted.period;
    if (std::cmp_less(execution.samples * 10, due * 7)) {
        return "The thread " + wanted.name + " did " + counted(execution.samples, "job") +
               ", of about " + std::to_string(due) + '.' + task;
    }
    if (const std::int64_t usualNs = execution.p50Ns.value_or(0);
        usualNs < wanted.work.count() * 9 / 10) {
        return "The thread " + wanted.name + " worked for only " + roundedNs(usualNs) +
               " in a typical job." + task;
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> faultOfProgram(const Exercise& exercise, const Run& run) {
    for (const char* id : {"program-ended", "samples-lost", "faults-not-seen", "load-died"}) {
        if (const auto warning = std::ranges::find(run.warnings, id, &Warning::id);
            warning != run.warnings.end()) {
            return warning->message;
        }
    }
    const ThreadProfile* first = threadNamed(run, exercise.threads.front().name);
    if (const auto finding = first != nullptr ? repeatedFindingOf(run, *first) : std::nullopt) {
        return "The thread " + finding->summary;
    }
    for (const Exercise::Thread& thread : exercise.threads) {
        if (auto lack = lackOfWork(run, thread)) {
            return lack;
        }
    }
    const std::uint64_t jobs = run.series.at(first->series).tally.moments.samples;
    if (std::cmp_greater(first->misses * 5, jobs)) {
        return "The thread " + first->name + " missed its deadline in " +
               grouped(static_cast<std::uint64_t>(first->misses)) + " of " + counted(jobs, "job") +
               ". " + lateWakeUpsSentence(run);
    }
    const std::int64_t lines = std::ranges::count(run.events, Event::Kind::Output, &Event::kind);
    if (const std::int64_t due = std::min<std::int64_t>(
            exercise.linesPerSecond * run.plan.settings.nsOf(key::duration) / 1'000'000'000, 200);
        lines * 2 < due) {
        return "The program printed " + counted(lines, "line") + ", and should print about " +
               std::to_string(due) + ". It must keep its log.";
    }
    return std::nullopt;
}

TextTable exerciseTable(const LessonStep& step, std::span<const Run> views) {
    const std::string& name = step.exercise.threads.front().name;
    TextTable table{{"Run", "Period", "Misses", "Maximum", "Finding"}};
    for (std::size_t i = 0; i < step.runs.size(); ++i) {
        auto& row = table.emplace_back(table.front().size(), "–");
        row[0] = letterOf(i) + "  " + step.runs[i].name;
        if (const ThreadProfile* thread =
                i < views.size() ? threadNamed(views[i], name) : nullptr) {
            const Moments& response = views[i].series.at(thread->series).tally.moments;
            const auto finding = repeatedFindingOf(views[i], *thread);
            row = {row[0], thread->periodNs > 0 ? roundedNs(thread->periodNs) : "–",
                   std::to_string(thread->misses) + " of " + grouped(response.samples),
                   response.samples > 0 ? roundedNs(response.maxNs) : "–",
                   finding ? nameIn(programFindingTitles, finding->kind) : "None"};
        }
    }
    return table;
}

StepRecord judgeExercise(const LessonStep& step, std::span<const Run> views) {
    StepRecord record = recordOfRuns(views);
    record.table = exerciseTable(step, views);
    const auto before = faultOfProgram(step.exercise, views.front());
    const auto after = faultOfProgram(step.exercise, views.back());
    if (!before) {
        record.explanation = "The program as handed out showed no fault on this target, so a "
                             "repair cannot be judged here. "
                             "Run it again, or use a practice board.";
    } else if (views.size() == 1) {
        record.explanation =
            "As handed out: " + *before + "\n\nRepair the program, and run it again.";
    } else if (after) {
        record.explanation = "Not yet. " + *after;
    } else {
        record.done = true;
        record.wasRight = true;
        record.explanation = "Passed. " + step.because + "\n\nAs handed out: " + *before;
    }
    return record;
}

} // namespace latlab
