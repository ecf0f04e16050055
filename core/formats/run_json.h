// Runs and failures as the command line prints them with --json. Keys are only ever added.
#pragma once

#include "agent/protocol/json.h"
#include "agent/protocol/verdict.h"
#include "core/lab/run.h"

#include <ostream>
#include <span>

namespace latlab {

Json errorObject(const Failure& failure);
Json figuresObject(const Tally& tally);
/// A run that broke off says why under "error".
/// Null for a run on one machine.
Json peerObject(const Run& run);
Json runObject(const Run& run);
std::string runJson(const Run& run);
std::string failureJson(const Failure& failure);

/// Adds "verdict" and "verdict_reasons".
void addVerdictKeys(const Judgement& judgement, Json& json);

/// Prints an array of runs one by one, so that a long list is never in memory.
class RunsJsonWriter {
public:
    explicit RunsJsonWriter(std::ostream& out) : m_out(out) {}

    void add(const Run& run);
    void finish();

private:
    std::ostream& m_out;
    bool m_isEmpty = true;
};

} // namespace latlab
