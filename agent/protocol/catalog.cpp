#include "agent/protocol/catalog.h"

#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"

#include <algorithm>

namespace latlab {
namespace {

const Activity& findIn(const std::vector<Activity>& activities, std::string_view name,
                       const std::string& kind) {
    if (const Activity* activity = activityNamed(activities, name)) {
        return *activity;
    }
    std::vector<std::string> known;
    std::ranges::transform(activities, std::back_inserter(known), &Activity::name);
    throw usageFailure("unknown-" + kind, "There is no " + kind + " named " + inQuotes(name) + ".",
                       "Choose from: " + join(known, ", ") + ".");
}

} // namespace

const Activity* activityNamed(const std::vector<Activity>& activities, std::string_view name) {
    const auto found = std::ranges::find(activities, name, &Activity::name);
    return found == activities.end() ? nullptr : &*found;
}

const Activity& findTest(std::string_view name) {
    return findIn(allTests(), name, "test");
}

const Activity& findLoad(std::string_view name) {
    return findIn(allLoads(), name, "load");
}

Sampling samplingOf(std::string_view test) {
    const Activity* known = activityNamed(allTests(), test);
    return known != nullptr ? known->sampling : Sampling::Periodic;
}

std::int64_t hertzOf(Nanoseconds period) {
    return std::max<std::int64_t>((std::chrono::seconds(1) + period / 2) / period, 1);
}

} // namespace latlab
