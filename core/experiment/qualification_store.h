// The stored results of test plans.
#pragma once

#include "core/experiment/experiment_store.h"

namespace latlab {

/// One start of a test plan, with a result for each of its targets.
struct PlanRun {
    std::vector<Experiment> results;

    [[nodiscard]] std::int64_t id() const {
        return results.front().plan.qualification.value().planRun;
    }
    [[nodiscard]] const TestPlan& plan() const {
        return results.front().plan.qualification.value().plan;
    }
    [[nodiscard]] ExperimentState state() const;
    [[nodiscard]] Verdict verdict() const;
};

class QualificationStore : public Store {
public:
    using Store::Store;

    /// Stores all results or none, so that a target cannot go missing from the verdict.
    PlanRun createPlanRun(std::vector<Experiment> results);
    PlanRun loadPlanRun(std::int64_t id);
    /// The last hundred, newest first.
    std::vector<PlanRun> newestPlanRuns();
    /// The newest results of this plan on this target, oldest first.
    std::vector<Experiment> history(const std::string& name, const std::string& target,
                                    std::size_t limit);
    /// Makes its results the baseline of the plan's gate. Throws unless all steps ran to their end.
    PlanRun accept(std::int64_t id);
    void deletePlanRun(std::int64_t id);

    /// Adds a finished attempt's comparisons with the accepted result and with the one before.
    Trial compared(std::int64_t experiment, const ExperimentPlan& plan, Trial attempt);
};

} // namespace latlab
