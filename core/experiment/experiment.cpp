#include "core/experiment/experiment.h"

#include "core/analysis/program_findings.h"
#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/experiment/boots.h"
#include "core/experiment/guide.h"
#include "core/experiment/qualification.h"
#include "core/experiment/search.h"
#include "core/experiment/worst_load.h"
#include "core/model/run_request.h"
#include "core/model/target_facts.h"
#include "core/text/spike_text.h"
#include "core/util/lists.h"

#include <cmath>
#include <numeric>
#include <random>

namespace latlab {
namespace {

/// A program's other threads have other deadlines, so they must not count with the required loop.
Tally loopTotal(const Run& run) {
    const RunEvidence evidence = run.evidence();
    Tally total;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        if (evidence.isRequiredLoop(evidence.series[i])) {
            total.merge(run.series[i].tally);
        }
    }
    return total.moments.samples > 0 ? total : run.total();
}

} // namespace

void Trial::measuredBy(const Run& finished) {
    const Settings& settings = finished.plan.settings;
    run = finished.id;
    judgement = judgementOf(finished);
    loadsAsked = finished.plan.loads;
    loadsRun = loadsAsRun(finished);
    total = loopTotal(finished);
    total.unknown.flags |= finished.maxIsLowerBound() ? UnknownFields::Maximum : 0U;
    quantity = finished.series.empty() ? quantity : finished.series.front().info.quantity;
    thresholdNs = settings.nsOf(key::threshold);
    kernel = fact(finished.facts, "kernel_release");
    warnings = finished.warnings;
    std::erase_if(warnings, [&](const Warning& warning) { // the plan asked for these
        return (warning.id == "not-realtime" &&
                settings.valueOr(key::policy, std::string()) == "other") ||
               (warning.id == "memory-not-locked" && !settings.valueOr(key::mlockall, true));
    });
    if (stage == Stage::Confirm || stage == Stage::Baseline) {
        tuning = transformed(finished.checks.tuning, &ChangeRecord::change);
    }
    if (stage == Stage::Step) {
        evidence = StepEvidence::of(finished);
    }
    if (finished.followsProgram()) {
        programSummary = verdictSentence(finished) + ' ' +
                         findingsSentence(finished, judgement.verdict != Verdict::Met);
        for (const ProgramFinding& finding : findingsOfProgram(finished)) {
            leads.push_back({finding.summary + " Fix: " + finding.fix, ""});
        }
    }
    if (stage == Stage::Trace) {
        const std::vector<Explanation> explanations = explainAll(finished.spikes);
        for (const RankedCause& ranked : rankCauses(explanations)) {
            const Explanation& worst = explanations[ranked.worst];
            // PREEMPT_RT leaves interrupts on under most locks.
            const bool isModel =
                worst.cause.blame == Blame::IrqsOff && kernelType(finished.facts) != "PREEMPT_RT";
            leads.push_back({spikeSentence(finished.spikes[ranked.worst], worst),
                             isModel ? "preemption" : helpfulCheck(finished, worst)});
        }
        leads.resize(std::min<std::size_t>(leads.size(), 3));
    }
}

double Trial::statisticNs(TailStatistic statistic) const {
    return tailNsOf(total, statistic, thresholdNs);
}

std::optional<Trial> Experiment::next() const {
    if (plan.isSearch()) {
        return nextSearchTrial(*this);
    }
    if (plan.isGuide()) {
        return nextGuideTrial(*this);
    }
    if (plan.qualification) {
        return nextStepTrial(*this);
    }
    if (plan.seeksLoad) {
        return nextLoadTrial(*this);
    }
    if (plan.reboots()) {
        return nextBootTrial(*this);
    }
    const std::vector<Levels> design = plan.combinations();
    for (int round = 1; round <= plan.rounds; ++round) {
        if (auto trial = missing(Trial::Stage::Compare, round, design)) {
            return trial;
        }
    }
    return std::nullopt;
}

std::string stateName(ExperimentState state) {
    return nameIn(std::array{"running", "stopped", "finished"}, state);
}

bool Experiment::isFinished() const {
    return !next() && !(plan.isGuide() && openStep(*this));
}

ExperimentState Experiment::state() const {
    return running        ? ExperimentState::Running
           : isFinished() ? ExperimentState::Finished
                          : ExperimentState::Stopped;
}

Nanoseconds Experiment::timeSpent() const {
    return std::accumulate(trials.begin(), trials.end(), Nanoseconds(0),
                           [](Nanoseconds sum, const Trial& trial) { return sum + trial.took; });
}

void Experiment::keepLoadSizes(std::vector<LoadPlan>& loads) const {
    for (LoadPlan& load : loads) {
        for (const Trial& trial : trials) {
            const auto same = std::ranges::find(trial.loadsAsked, load);
            if (same != trial.loadsAsked.end()) {
                load = trial.loadsRun.at(static_cast<std::size_t>(same - trial.loadsAsked.begin()));
                break;
            }
        }
    }
}

std::vector<std::size_t> Experiment::shuffled(std::size_t count, int purpose) const {
    // The standard specifies the engine's output, but not what std::shuffle does with it.
    std::seed_seq seeds{seed, static_cast<std::uint32_t>(purpose)};
    std::mt19937_64 random(seeds);
    std::vector<std::uint64_t> keys(count);
    std::ranges::generate(keys, std::ref(random));
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t position) { return keys[position]; });
    return order;
}

std::optional<Trial> Experiment::missing(Trial::Stage stage, int round,
                                         const std::vector<Levels>& design) const {
    for (const std::size_t position :
         shuffled(design.size(), static_cast<int>(stage) * 1000 + round)) {
        if (std::ranges::none_of(trials, [&](const Trial& trial) {
                return trial.round == round && trial.stage == stage &&
                       trial.levels == design[position];
            })) {
            return Trial{stage, round, design[position]};
        }
    }
    return std::nullopt;
}

std::vector<double> Experiment::differences(Trial::Stage stage, std::size_t trialsInRound,
                                            const Choice& from, const Choice& to,
                                            bool byPass) const {
    std::map<int, std::vector<const Trial*>> rounds;
    for (const Trial& trial : trials) {
        if (trial.stage == stage) {
            rounds[trial.round].push_back(&trial);
        }
    }
    std::map<int, std::vector<double>> groups;
    for (const auto& round : rounds) {
        const auto meanOf = [&](const Choice& picks) {
            double sum = 0;
            int count = 0;
            for (const Trial* trial : round.second) {
                if (picks(trial->levels)) {
                    sum += std::log(trial->statisticNs(plan.statistic));
                    ++count;
                }
            }
            return count > 0 ? std::optional(sum / count) : std::nullopt;
        };
        const auto before = meanOf(from);
        const auto after = meanOf(to);
        if (round.second.size() >= trialsInRound && before && after) {
            groups[byPass ? passOfRound(plan, round.first) : round.first].push_back(*after -
                                                                                    *before);
        }
    }
    return transformed(groups, [](const auto& group) {
        return std::accumulate(group.second.begin(), group.second.end(), 0.0) /
               static_cast<double>(group.second.size());
    });
}

} // namespace latlab
