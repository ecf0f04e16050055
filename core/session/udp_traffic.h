// This computer's end of a network load. agent/common/wire/datagrams.h has the rules.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/model/target.h"

#include <deque>
#include <list>
#include <stop_token>

namespace latlab {

/// Fills in what the agent cannot know about the route to it. Other loads pass unchanged.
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

/// This computer's ends of the network loads of one run.
class TrafficLoads {
public:
    /// Returns the load to send to the agent. Its traffic starts once the agent reports it as on.
    LoadPlan request(const LoadPlan& load, const Target& target);
    void noteRefusal(const std::string& load);
    void follow(const Event& event, const Target& target);
    void stop() { m_running.clear(); }

private:
    std::deque<LoadPlan> m_requested;
    std::list<UdpTraffic> m_running;
};

} // namespace latlab
