// A connection and a library, as the window and the command line have them.
#pragma once

#include "core/session/run_controller.h"

#include <deque>

namespace latlab::test {

struct Lab {
    /// Host keys are accepted if `trusting`; other questions take the next of `answers`.
    explicit Lab(const Target& target = {}, std::deque<std::string> answers = {});

    /// Returns the failure's id and message, or "ready".
    std::string connect();

    void start(const TypedSettings& settings, const std::vector<LoadPlan>& loads = {});
    void startTest(const std::string& test, const TypedSettings& settings,
                   const std::vector<LoadPlan>& loads = {});
    void startDetached(const TypedSettings& settings, const std::vector<LoadPlan>& loads = {});
    void takeUp(std::int64_t id);
    Run leave() const;

    /// Waits for this many samples beyond those that are there.
    void awaitSamples(std::uint64_t more) const;
    /// Waits for an event of this kind, and returns the last of them.
    Event awaitEvent(Event::Kind kind) const;
    /// Waits for a reading of this name that is above zero.
    double awaitReading(const std::string& name) const;
    Run finish() const;
    Run stop() const;

    DatabaseThread database{defaultDatabasePath()};
    Connection connection;
    std::unique_ptr<RunController> controller;
    std::deque<std::string> answers;
    std::vector<Question> questions;
    std::vector<Step> steps;
    bool trusting = true;
};

} // namespace latlab::test
