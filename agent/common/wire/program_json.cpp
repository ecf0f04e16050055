#include "agent/common/wire/program_json.h"

#include "agent/common/util/text.h"

namespace latlab {
namespace {

/// Over a year, and small enough that sums cannot overflow.
constexpr std::int64_t largestAmount = std::int64_t{1} << 55U;

std::int64_t amountFrom(const Json& json) {
    return integerFrom(json, 0, largestAmount);
}

std::int64_t instantFrom(const Json& json) {
    return integerFrom(json, -largestAmount, largestAmount);
}

int cpuFrom(const Json& json) {
    return smallFrom(json, 0, maxCpus - 1);
}

int priorityFrom(const Json& json) {
    return smallFrom(json, -1, 140);
}

std::string labelFrom(const Json& json) {
    return printable(json.get_ref<const std::string&>(), 300);
}

template <typename Enum> Enum enumFrom(const Json& json, Enum last) {
    return static_cast<Enum>(smallFrom(json, 0, static_cast<int>(last)));
}

Json jobPartJson(const JobPart& part) {
    return {static_cast<int>(part.state),
            static_cast<int>(part.way),
            part.other,
            part.otherTid,
            part.otherPriority,
            part.call,
            part.place,
            part.ns};
}

JobPart jobPartFrom(const Json& row) {
    return {enumFrom(row.at(0), JobState::Behind),
            enumFrom(row.at(1), JobPart::Way::LateTimer),
            labelFrom(row.at(2)),
            smallFrom(row.at(3)),
            priorityFrom(row.at(4)),
            labelFrom(row.at(5)),
            labelFrom(row.at(6)),
            amountFrom(row.at(7))};
}

PartTotal partTotalFrom(const Json& row) {
    return {jobPartFrom(row.at(0)), instantFrom(row.at(1)), amountFrom(row.at(2)),
            amountFrom(row.at(3)),  amountFrom(row.at(4)),  amountFrom(row.at(5)),
            amountFrom(row.at(6))};
}

JobTrace::Span spanFrom(const Json& row) {
    const std::int64_t startNs = instantFrom(row.at(4));
    return {enumFrom(row.at(0), JobTrace::Span::Kind::Faulting),
            cpuFrom(row.at(1)),
            smallFrom(row.at(2)),
            priorityFrom(row.at(3)),
            startNs,
            startNs + amountFrom(row.at(5)),
            labelFrom(row.at(6))};
}

ThreadProfile threadProfileFrom(const Json& json) {
    const Json& startup = json.at("startup");
    return {static_cast<std::size_t>(smallFrom(json.at("series"), 0)),
            smallFrom(json.at("tid")),
            labelFrom(json.at("name")),
            labelFrom(json.at("policy")),
            priorityFrom(json.at("priority")),
            labelFrom(json.at("cpus")),
            cpuFrom(json.at("cpu")),
            enumFrom(json.at("released_by"), ReleasedBy::Thread),
            labelFrom(json.at("releaser")),
            labelFrom(json.at("waits_in")),
            amountFrom(json.at("period_ns")),
            amountFrom(json.at("deadline_ns")),
            amountFrom(json.at("sleep_ns")),
            amountFrom(json.at("shortest_gap_ns")),
            json.at("background").get<bool>(),
            amountFrom(json.at("misses")),
            amountFrom(json.at("blocked_ns")),
            amountFrom(json.at("latency_ns")),
            {amountFrom(startup.at(0)), amountFrom(startup.at(1)), amountFrom(startup.at(2))},
            listFrom(json.at("parts"), partTotalFrom, maxParts),
            amountFrom(json.at("runtime_ns")),
            amountFrom(json.at("declared_deadline_ns"))};
}

} // namespace

Json toJson(const ThreadProfile& thread) {
    Json parts = Json::array();
    for (const auto& [worst, worstAtNs, totalNs, count, jobs, misses, threats] : thread.parts) {
        parts.push_back({jobPartJson(worst), worstAtNs, totalNs, count, jobs, misses, threats});
    }
    return {{"series", thread.series},
            {"tid", thread.tid},
            {"name", thread.name},
            {"policy", thread.policy},
            {"priority", thread.priority},
            {"cpus", thread.cpus},
            {"cpu", thread.cpu},
            {"released_by", static_cast<int>(thread.releasedBy)},
            {"releaser", thread.releaser},
            {"waits_in", thread.waitsIn},
            {"period_ns", thread.periodNs},
            {"deadline_ns", thread.deadlineNs},
            {"sleep_ns", thread.sleepNs},
            {"shortest_gap_ns", thread.shortestGapNs},
            {"background", thread.isBackground},
            {"misses", thread.misses},
            {"blocked_ns", thread.worstBlockedNs},
            {"latency_ns", thread.worstLatencyNs},
            {"startup", {thread.startup.ns, thread.startup.jobs, thread.startup.faults}},
            {"parts", std::move(parts)},
            {"runtime_ns", thread.runtimeNs},
            {"declared_deadline_ns", thread.declaredDeadlineNs}};
}

std::vector<ThreadProfile> threadsFrom(const Json& json, std::size_t seriesCount) {
    auto threads = listFrom(json, threadProfileFrom, maxThreads);
    for (const ThreadProfile& thread : threads) {
        requireThat(thread.series + 1 < seriesCount, "a thread has no series");
    }
    return threads;
}

Json toJson(const JobTrace& job) {
    Json json = {{"slot", job.slot},         {"name", job.name},
                 {"priority", job.priority}, {"deadline_ns", job.deadlineNs},
                 {"thinned", job.isThinned}, {"threads", job.threads}};
    for (const char* list : {"parts", "spans", "wakes", "releases"}) {
        json[list] = Json::array();
    }
    std::ranges::transform(job.parts, std::back_inserter(json["parts"]), jobPartJson);
    for (const auto& [kind, cpu, task, priority, startNs, endNs, name] : job.spans) {
        json["spans"].push_back(
            {static_cast<int>(kind), cpu, task, priority, startNs, endNs - startNs, name});
    }
    for (const auto& [atNs, cpu, waker, woken] : job.wakes) {
        json["wakes"].push_back({atNs, cpu, waker, woken});
    }
    for (const auto& [atNs, task, deadlineNs] : job.releases) {
        json["releases"].push_back({atNs, task, deadlineNs});
    }
    return json;
}

JobTrace jobTraceFrom(const Json& json) {
    const auto wakeFrom = [](const Json& row) {
        return JobTrace::Wake{instantFrom(row.at(0)), cpuFrom(row.at(1)), smallFrom(row.at(2)),
                              smallFrom(row.at(3))};
    };
    const auto releaseFrom = [](const Json& row) {
        return JobTrace::Release{instantFrom(row.at(0)), smallFrom(row.at(1)),
                                 amountFrom(row.at(2))};
    };
    const auto namedFrom = [](const Json& row) {
        return std::pair(smallFrom(row.at(0)), labelFrom(row.at(1)));
    };
    const auto threads = listFrom(json.at("threads"), namedFrom, maxJobSpans);
    JobTrace job{smallFrom(json.at("slot"), 0, maxSpikes - 1),
                 labelFrom(json.at("name")),
                 priorityFrom(json.at("priority")),
                 amountFrom(json.at("deadline_ns")),
                 listFrom(json.at("parts"), jobPartFrom, maxParts),
                 {threads.begin(), threads.end()},
                 listFrom(json.at("spans"), spanFrom, maxJobSpans),
                 listFrom(json.at("wakes"), wakeFrom, maxJobSpans),
                 listFrom(json.at("releases"), releaseFrom, maxJobSpans),
                 json.at("thinned").get<bool>()};
    requireThat(!job.parts.empty(), "a job has no parts");
    return job;
}

} // namespace latlab
