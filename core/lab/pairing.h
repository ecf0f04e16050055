// What each end of a test between two machines is asked, and how their answers make one run.
#pragma once

#include "agent/protocol/messages.h"
#include "core/link/target.h"

namespace latlab {

/// The target that the setting "peer" names. One that is not saved is reached with the target's own
/// key and files. Throws if the two cannot be paired.
Target peerOf(const Target& target, const std::string& name, const std::vector<Target>& saved);

/// In figures, the target's address to which the peer sends; empty if the link is no network. It
/// may wait for a name server.
std::string meetingAddress(const Settings& settings, const Target& target, const Target& peer);

bool isOneMachine(const Facts& target, const Facts& peer);

RunPlan planOfEnd(RunPlan plan, bool isPeer);

/// The series are those of the end that times, and what was in force for them is the target's.
RunSetup jointSetup(const Settings& settings, const std::string& address, const RunSetup& target,
                    const RunSetup& peer, const Facts& targetFacts, const Facts& peerFacts);

/// Adds what an end has reported whose run began `aheadNs` earlier. Metrics of one name add up.
void foldIn(Update& update, const Update& other, std::int64_t aheadNs);

/// The failure, saying that it is the peer's.
Failure onPeer(Failure failure, const Target& peer);

} // namespace latlab
