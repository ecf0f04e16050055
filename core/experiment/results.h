// The results of an experiment, computed from its trials.
#pragma once

#include "core/experiment/estimate.h"
#include "core/experiment/experiment.h"

namespace latlab {

/// What going from one level of a factor to another does to the tail.
struct Effect {
    std::string key;
    std::string from;
    std::string to;
    Estimate estimate;
    bool chosen = false; ///< By a search.
};

/// Each level against its factor's first, averaged over the other factors.
std::vector<Effect> effectsOf(const Experiment& experiment);

/// All trials of one combination together.
struct Cell {
    Levels levels{};
    std::string label{};
    std::vector<std::int64_t> runs{};
    Tally total{};
    std::string quantity = "latency";

    void add(const Trial& trial);
};

/// For a search, the cells are its confirming runs, without and with the tuning. For the guide,
/// they are its baseline and its confirming run.
std::vector<Cell> cellsOf(const Experiment& experiment);

/// The trials' own warnings, each kind once, and the warnings about comparing the trials.
std::vector<Warning> warningsOf(const Experiment& experiment);

} // namespace latlab
