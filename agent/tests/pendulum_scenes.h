// What disturbs the controllers in each scene. Both pendulums get the same disturbance, and none
// of it touches the physics.
#pragma once

#include "agent/tests/pendulum_steering.h"

namespace latlab::agent {

/// What a controller does in each cycle, after it has set the motor.
class SideJob {
public:
    virtual ~SideJob() = default;

    virtual void run(std::int64_t /*atNs*/) {}
    /// Called after the controller's last cycle.
    virtual void end() {}
};
using SideJobMaker = std::function<std::shared_ptr<SideJob>()>;

/// Adds the scene's loads and tasks. For each pendulum it returns a function that makes the side
/// job, on the controller's thread. Throws if the target cannot show the scene.
std::vector<SideJobMaker> addScene(TestPlan& plan, const Settings& settings,
                                   const PendulumSteering& steering);

/// Refuses settings with which the scene would show nothing.
void checkScene(const Settings& settings);
std::optional<Failure> whyNoScene(const Facts& facts, const Settings& settings);

} // namespace latlab::agent
