#include "core/spikes/lanes.h"

#include <algorithm>
#include <map>

namespace latlab {

std::vector<Lane> lanesOf(const Spike& spike, std::int64_t fromNs, std::int64_t toNs) {
    std::map<std::pair<Lane::Kind, int>, Lane> lanes;
    std::map<int, std::int64_t> busyNs;
    for (const TraceSegment& segment : segmentsOf(spike)) {
        const std::int64_t startNs = std::max(segment.startNs, fromNs);
        const std::int64_t endNs = std::min(segment.endNs, toNs);
        const auto add = [&](Lane::Kind kind, const std::string& title, const std::string& name,
                             const TracedTask& task = {}) {
            auto& bars =
                lanes.try_emplace({kind, task.id}, Lane{kind, title, {}, task}).first->second.bars;
            if (!bars.empty() && bars.back().endNs == startNs && bars.back().name == name) {
                bars.back().endNs = endNs;
            } else {
                bars.push_back({startNs, endNs, name});
            }
        };
        const TracedTask& task = segment.task;
        if (endNs <= startNs) {
            continue;
        }
        if (segment.opening == nullptr) {
            add(Lane::Kind::Lost, "Not in the trace", "lost events");
        } else if (!segment.irq.empty()) {
            add(Lane::Kind::Irqs, "Interrupts", segment.irq);
        } else if (!segment.softirq.empty()) {
            add(Lane::Kind::Softirqs, "Softirqs", segment.softirq);
        } else if (task.id == 0) {
            add(Lane::Kind::Idle, "Idle",
                segment.sleep != nullptr && !segment.sleep->name.empty() ? segment.sleep->name
                                                                         : "idle");
        } else {
            add(task.id == spike.task ? Lane::Kind::Waiter : Lane::Kind::Task, task.name, task.name,
                task);
            busyNs[task.id] += endNs - startNs;
        }
    }
    if (spike.task != 0) { // also if it never ran
        const TracedTask waiter = taskIn(spike, spike.task);
        lanes.try_emplace({Lane::Kind::Waiter, waiter.id},
                          Lane{Lane::Kind::Waiter, waiter.name, {}, waiter});
    }
    std::vector<Lane> sorted;
    sorted.reserve(lanes.size());
    for (auto& [key, lane] : lanes) {
        sorted.push_back(std::move(lane));
    }
    std::ranges::stable_sort(
        sorted, {}, [&](const Lane& lane) { return std::pair(lane.kind, -busyNs[lane.task.id]); });
    return sorted;
}

} // namespace latlab
