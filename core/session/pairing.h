// The requests to each end of a test between two machines, and how their answers make one run.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/model/target.h"

namespace latlab {

/// The target that the setting "peer" names. One that is not saved is reached with the target's own
/// key and files. Throws if the two cannot be paired.
Target peerOf(const Target& target, const std::string& name, const std::vector<Target>& saved);

/// The target's numeric address, to which the peer sends; empty if the link is not a network. It
/// may wait for a name server.
std::string meetingAddress(const Settings& settings, const Target& target, const Target& peer);

bool isOneMachine(const Facts& target, const Facts& peer);

RunPlan planOfEnd(RunPlan plan, bool isPeer);

/// The series come from the end that measures, and their effective settings from the target.
RunSetup jointSetup(const Settings& settings, const std::string& address, const RunSetup& target,
                    const RunSetup& peer, const Facts& targetFacts, const Facts& peerFacts);

/// Adds an update from the end whose run began `aheadNs` earlier. Metrics of the same name add up.
void foldIn(Update& update, const Update& other, std::int64_t aheadNs);

/// The failure, saying that it is the peer's.
Failure onPeer(Failure failure, const Target& peer);

} // namespace latlab
