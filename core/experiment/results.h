// What an experiment's trials add up to.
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
    bool chosen = false; ///< By a search, for the tuning.
};

/// Each level against its factor's first, averaged over the other factors.
std::vector<Effect> effectsOf(const Experiment& experiment);

/// All trials of one combination together.
struct Cell {
    Levels levels;
    std::string label;
    std::vector<std::int64_t> runs{};
    Tally total{};
    std::string quantity = "latency";
};

/// Those of a search are its confirming runs, without and with the tuning.
std::vector<Cell> cellsOf(const Experiment& experiment);

/// The trials' own, each kind once, and those about comparing them.
std::vector<Warning> warningsOf(const Experiment& experiment);

} // namespace latlab
