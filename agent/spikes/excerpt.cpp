#include "agent/spikes/excerpt.h"

#include <algorithm>

namespace latlab::agent {
namespace {

using Events = std::vector<TraceEvent>;

auto isA(TraceEvent::Kind kind) {
    return [kind](const TraceEvent& event) { return event.kind == kind; };
}

/// Removes the function calls from the events. Returns the longest calls within the time range, as
/// many as may be sent.
Events takeCalls(Events& events, std::int64_t fromNs, std::int64_t toNs) {
    Events calls;
    std::ranges::copy_if(events, std::back_inserter(calls), isA(TraceEvent::Kind::Call));
    std::erase_if(events, isA(TraceEvent::Kind::Call));
    for (std::size_t i = 0; i + 1 < calls.size(); ++i) {
        calls[i].value =
            static_cast<int>(std::min<std::int64_t>(calls[i + 1].atNs - calls[i].atNs, INT32_MAX));
    }
    std::erase_if(calls, [&](const TraceEvent& call) {
        return call.atNs + call.value < fromNs || call.atNs > toNs;
    });
    if (calls.size() > maxSpikeCalls) {
        std::vector<int> lengths(calls.size());
        std::ranges::transform(calls, lengths.begin(), &TraceEvent::value);
        std::ranges::nth_element(lengths, lengths.begin() + maxSpikeCalls, std::greater());
        std::erase_if(calls,
                      [&](const TraceEvent& call) { return call.value <= lengths[maxSpikeCalls]; });
    }
    return calls;
}

} // namespace

Events excerptOf(Events events, std::int64_t fromNs, std::int64_t toNs) {
    constexpr std::ptrdiff_t before = 40;
    constexpr std::ptrdiff_t after = 12;
    for (std::size_t i = 1; i < events.size(); ++i) { // an NMI can interrupt an event's write
        events[i].atNs = std::max(events[i].atNs, events[i - 1].atNs);
    }
    const Events calls = takeCalls(events, fromNs, toNs);
    auto first = std::ranges::lower_bound(events, fromNs, {}, &TraceEvent::atNs);
    auto last = std::ranges::upper_bound(events, toNs, {}, &TraceEvent::atNs);
    first -= std::min(first - events.begin(), before);
    last += std::min(events.end() - last, after);
    Events kept;
    // Only the switch to a task gives the priority with which it began to run.
    const auto none = std::make_reverse_iterator(events.begin());
    const auto began =
        std::find_if(std::make_reverse_iterator(first), none, [](const TraceEvent& event) {
            return event.kind == TraceEvent::Kind::SwitchIn || event.kind == TraceEvent::Kind::Lost;
        });
    if (began != none && began->kind == TraceEvent::Kind::SwitchIn) {
        kept = {*began, {began->atNs, TraceEvent::Kind::Lost}};
    }
    if (constexpr std::ptrdiff_t half = maxSpikeEvents / 2 - 2; last - first > 2 * half) {
        kept.insert(kept.end(), first, first + half);
        kept.push_back({.atNs = kept.back().atNs, .kind = TraceEvent::Kind::Lost, .id = 1});
        first = last - half;
    }
    kept.insert(kept.end(), first, last);
    Events all;
    std::ranges::merge(kept, calls, std::back_inserter(all), {}, &TraceEvent::atNs,
                       &TraceEvent::atNs);
    return all;
}

int waiterIn(const Events& events, const std::string& name, std::int64_t fromNs,
             std::int64_t toNs) {
    const TraceEvent* running = nullptr;
    const TraceEvent* woken = nullptr;
    for (const TraceEvent& event : events) {
        if (event.atNs > toNs) {
            if (running == nullptr && event.kind == TraceEvent::Kind::SwitchOut &&
                event.name == name) {
                return event.task;
            }
        } else if (event.kind == TraceEvent::Kind::SwitchIn) {
            running = &event;
        } else if (event.kind == TraceEvent::Kind::Waking && woken == nullptr &&
                   event.atNs >= fromNs && event.name == name) {
            woken = &event;
        }
    }
    if (running != nullptr && running->name == name) {
        return running->id;
    }
    return woken != nullptr ? woken->id : 0;
}

} // namespace latlab::agent
