// Stored experiments, whose trials are normal runs.
#pragma once

#include "core/experiment/experiment.h"
#include "core/store/database.h"

namespace latlab {

class ExperimentStore : public Store {
public:
    using Store::Store;

    /// Both lock the experiment for this store, until releaseExperiment. takeUpExperiment throws if
    /// another store holds the lock.
    std::int64_t createExperiment(const Experiment& experiment);
    Experiment takeUpExperiment(std::int64_t id);
    void releaseExperiment(std::int64_t id, bool finished);
    /// Stores what the user has decided about a guide's steps. Throws while the guide is running.
    Experiment saveChoices(std::int64_t id, const std::array<StepChoice, guideStepCount>& choices);
    void savePlan(std::int64_t id, const ExperimentPlan& plan);
    /// The newest guide for this target.
    std::optional<Experiment> lastGuideOn(const std::string& target);
    /// Also tags the trial's run.
    void addTrial(std::int64_t experiment, const Trial& trial);
    /// A trial whose run is deleted is left out.
    Experiment loadExperiment(std::int64_t id);
    /// Newest first, and without the results of test plans.
    std::vector<ExperimentSummary> listExperiments();
    /// The experiment's runs are kept.
    void deleteExperiment(std::int64_t id);
};

} // namespace latlab
