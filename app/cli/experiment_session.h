// An experiment on the command line: its targets, its progress, and a search's tuning.
#pragma once

#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "core/experiment/experiment.h"

namespace latlab::cli {

class ExperimentSession {
public:
    /// `options` must outlive the session, which connects only when it has to.
    ExperimentSession(const Options& options, Experiment experiment);

    /// Returns the failure if the experiment was aborted.
    std::optional<Failure> carryOut();
    /// The same for a guide. It explains each step, and asks before it unless the options say yes.
    std::optional<Failure> takeGuide();
    /// Carries out another experiment on the same target.
    std::optional<Failure> carryOutInstead(Experiment& other);
    /// Returns whether the load that the search has found was put into the requirement.
    bool offerWorstLoad(bool mayAsk);
    /// Asks whether to keep the tuning, but only on a terminal.
    bool asksToKeep();
    /// Keeps the search's tuning if `keep` is set, and exports it if the options name a folder.
    /// Returns lines of text that say what was done.
    std::string adoptTuning(bool keep);

    [[nodiscard]] const Experiment& experiment() const { return m_experiment; }
    [[nodiscard]] int signal() const { return m_signal; }

private:
    bool agrees(const std::string& question);

    const Options& m_options;
    Experiment m_experiment;
    Interrupts m_interrupts;
    DatabaseThread m_database;
    LiveBlock m_live;
    std::vector<std::shared_ptr<Connection>> m_connections;
    bool m_announced = false;
    int m_signal = 0;
};

} // namespace latlab::cli
