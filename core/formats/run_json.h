// Runs and failures as the command line prints them with --json. Keys are only ever added.
#pragma once

#include "agent/protocol/json.h"
#include "core/lab/run.h"

#include <span>

namespace latlab {

Json errorObject(const Failure& failure);
Json figuresObject(const Tally& tally);
/// A run that broke off says why under "error".
/// Null for a run on one machine.
Json peerObject(const Run& run);
Json runObject(const Run& run);
std::string runJson(const Run& run);
std::string runsJson(std::span<const Run> runs);
std::string failureJson(const Failure& failure);

} // namespace latlab
