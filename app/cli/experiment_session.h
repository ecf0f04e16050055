// An experiment on the command line: its targets, its progress, and a search's tuning.
#pragma once

#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "core/experiment/experiment.h"

namespace latlab::cli {

class ExperimentSession {
public:
    /// The options must outlive it. It connects only when it has to.
    ExperimentSession(const Options& options, Experiment experiment);

    /// Returns why it broke off, if it did.
    std::optional<Failure> carryOut();
    /// Whether the user wants the tuning kept. Only a terminal is asked.
    bool asksToKeep();
    /// Keeps the search's tuning if so told, and exports it if the options name a folder. Returns
    /// what it did, in lines.
    std::string adoptTuning(bool keep);

    [[nodiscard]] const Experiment& experiment() const { return m_experiment; }
    [[nodiscard]] int signal() const { return m_signal; }

private:
    const Options& m_options;
    Experiment m_experiment;
    Interrupts m_interrupts;
    Library m_library;
    LiveBlock m_live;
    std::vector<std::shared_ptr<Connection>> m_connections;
    int m_signal = 0;
};

} // namespace latlab::cli
