// Runs and failures as the command line prints them with --json. Keys are only ever added.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "agent/common/wire/json.h"
#include "core/model/run.h"

#include <ostream>

namespace latlab {

Json errorObject(const Failure& failure);
Json statisticsObject(const Tally& tally);
/// Null for a run on one machine.
Json peerObject(const Run& run);
/// A run that was interrupted says why under "error".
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
