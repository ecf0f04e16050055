// This computer's end of a network load. agent/protocol/datagrams.h has the rules.
#pragma once

#include "agent/protocol/messages.h"
#include "core/link/target.h"

#include <stop_token>

namespace latlab {

/// Fills in what the agent cannot know about the way to it. Other loads pass unchanged.
LoadPlan routed(LoadPlan load, const Target& target);

/// Sends, on a thread of its own, for as long as it lives and the agent answers.
class UdpTraffic {
public:
    /// The settings are those that the agent reported, which include the port and the token.
    UdpTraffic(const Target& target, const LoadPlan& asked, const Settings& reported);
    UdpTraffic(const UdpTraffic&) = delete;
    UdpTraffic& operator=(const UdpTraffic&) = delete;
    ~UdpTraffic() { m_stop.request_stop(); }

private:
    std::stop_source m_stop;
};

} // namespace latlab
