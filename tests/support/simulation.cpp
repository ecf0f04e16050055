#include "tests/support/simulation.h"

#include <cmath>

namespace latlab::test {

Tally correlatedSamples(Random& random, int count, double scaleNs) {
    std::normal_distribution<double> normal;
    Tally tally;
    double state = normal(random);
    for (int i = 0; i < count; ++i) {
        state = 0.9 * state + std::sqrt(1 - 0.9 * 0.9) * normal(random);
        const double beyond = std::erfc(state / std::sqrt(2.0)) / 2;
        tally.add(std::llround(scaleNs * std::pow(beyond, -0.3)), i); // Pareto: no fourth moment
    }
    return tally;
}

Experiment simulated(Experiment experiment, const std::function<Tally(const Trial&)>& measure) {
    const Nanoseconds usual = experiment.plan.lengthAt(Levels(experiment.plan.factors.size()));
    const auto deadline = parseDeadline(experiment.plan.base.deadline);
    while (auto trial = experiment.next()) {
        const auto own = trial->overrides.find("duration");
        trial->took = (own == trial->overrides.end() ? usual : parseTime(own->second)) +
                      std::chrono::milliseconds(500);
        Run run;
        run.id = std::ssize(experiment.trials) + 1;
        run.state = RunState::Finished;
        run.deadline = deadline;
        run.series = {{{"thread0", "CPU 0", "latency", 0, {}}, measure(*trial)}};
        trial->measuredBy(run);
        experiment.trials.push_back(*trial);
    }
    return experiment;
}

} // namespace latlab::test
