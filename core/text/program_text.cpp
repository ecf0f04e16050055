#include "core/text/program_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/response_estimate.h"
#include "core/analysis/statistics.h"
#include "core/text/run_json.h"
#include "core/util/lists.h"

#include <numeric>

namespace latlab {
namespace {

constexpr const char* estimateCaveat =
    "These are estimates from observed times, not guarantees. They assume that the longest "
    "execution "
    "times, blocking and latency of this run all come together, and that none is ever longer.";

const std::string& labelOf(const Run& run, std::size_t thread) {
    return run.series.at(run.threads.at(thread).series).info.name;
}

std::string timeOrDash(std::int64_t ns) {
    return ns > 0 ? roundedNs(ns) : "–";
}

Json timeOrNull(std::int64_t ns) {
    return ns > 0 ? Json(ns) : Json();
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

int userPriorityOf(const ThreadProfile& thread) {
    return thread.priority < 0 ? 0 : std::max(firstNormalPriority - 1 - thread.priority, 0);
}

std::string schedulingText(const ThreadProfile& thread) {
    return thread.priority < 0 ? "deadline"
           : !thread.isRealTime()
               ? "normal"
               : (thread.policy == "rr" ? "RR " : "FIFO ") + std::to_string(userPriorityOf(thread));
}

std::array<std::int64_t, jobStateNames.size()> totalsByState(const ThreadProfile& thread) {
    std::array<std::int64_t, jobStateNames.size()> totals{};
    for (const PartTotal& part : thread.parts) {
        totals.at(static_cast<std::size_t>(part.worst.state)) += part.totalNs;
    }
    return totals;
}

/// Whoever ends a wait for I/O is not to blame for it.
std::string otherOf(const ProgramFinding& finding) {
    return finding.kind == ProgramFinding::Kind::BlockingIo ? "" : finding.evidence.worst.other;
}

std::optional<std::int64_t> headroomOf(const Run& run, const ThreadEstimate& estimate) {
    return estimate.worstNs
               ? std::optional(run.threads.at(estimate.thread).deadlineNs - *estimate.worstNs)
               : std::nullopt;
}

/// About the thread that needs the largest fraction of its deadline.
std::string tightestClause(const Run& run, const std::vector<ThreadEstimate>& threads) {
    const ThreadEstimate& tightest =
        *std::ranges::max_element(threads, {}, [&](const ThreadEstimate& one) {
            return static_cast<double>(one.worstNs.value_or(INT64_MAX)) /
                   static_cast<double>(run.threads.at(one.thread).deadlineNs);
        });
    const auto headroomNs = headroomOf(run, tightest);
    const std::string& name = labelOf(run, tightest.thread);
    return !headroomNs ? name + " has no limit, because its longest jobs and those of higher "
                                "priority can fill the CPU"
                       : name + " may take " + roundedNs(tightest.worstNs.value()) +
                             (*headroomNs < 0
                                  ? ", which is " + roundedNs(-*headroomNs) + " beyond its deadline"
                                  : ", which leaves " + roundedNs(*headroomNs) + " of headroom");
}

std::string estimateSentence(const Run& run, const CpuEstimate& estimate) {
    const auto nameOf = [&](const ThreadEstimate& one) { return labelOf(run, one.thread); };
    const bool mayMove = std::ranges::any_of(estimate.threads, [&](const ThreadEstimate& one) {
        return run.threads.at(one.thread).cpus != std::to_string(estimate.cpu);
    });
    return "If every job took its longest time, the real-time threads would need " +
           fixedText(100 * estimate.utilization, 0) +
           "% of this CPU. In the estimated worst case, " + tightestClause(run, estimate.threads) +
           '.' +
           (estimate.better.empty() ? ""
                                    : " A better order of priorities is, from the highest: " +
                                          join(transformed(estimate.better, nameOf), ", ") +
                                          ". Then " + tightestClause(run, estimate.better) + '.') +
           (mayMove ? " A thread that is not pinned counts on the CPU of its last job." : "");
}

Json threadObject(const Run& run, const ThreadProfile& thread) {
    const Tally& response = run.series.at(thread.series).tally;
    Json split;
    const auto totals = totalsByState(thread);
    for (std::size_t i = 0; i < totals.size(); ++i) {
        split[jobStateNames.at(i) + std::string("_ns")] = totals.at(i);
    }
    return {{"name", thread.name},
            {"tid", thread.tid},
            {"series", run.series.at(thread.series).info.key},
            {"policy", thread.policy},
            {"priority", userPriorityOf(thread)},
            {"cpus", thread.cpus},
            {"released_by", nameIn(releaserNames, thread.releasedBy)},
            {"releaser", textOrNull(thread.releaser)},
            {"waits_in", thread.waitsIn},
            {"period_ns", timeOrNull(thread.periodNs)},
            {"deadline_ns", timeOrNull(thread.deadlineNs)},
            {"jobs", response.moments.samples},
            {"misses", thread.misses},
            {"response", statisticsObject(response)},
            {"execution", statisticsObject(run.series.at(thread.series + 1).tally)},
            {"split", split},
            {"startup",
             {{"time_ns", thread.startup.ns},
              {"jobs", thread.startup.jobs},
              {"page_faults", thread.startup.faults}}}};
}

Json findingObject(const Run& run, const ProgramFinding& finding) {
    const PartTotal& evidence = finding.evidence;
    return {{"kind", nameIn(programFindingNames, finding.kind)},
            {"thread", run.threads.at(finding.thread).name},
            {"tid", run.threads.at(finding.thread).tid},
            {"other", textOrNull(otherOf(finding))},
            {"worst_ns", evidence.worst.ns},
            {"at_ns", evidence.worstAtNs},
            {"total_ns", evidence.totalNs},
            {"jobs", evidence.jobs},
            {"misses", evidence.misses},
            {"call", textOrNull(evidence.worst.call)},
            {"place", textOrNull(evidence.worst.place)},
            {"summary", finding.summary},
            {"fix", finding.fix}};
}

Json estimateObject(const Run& run, const CpuEstimate& estimate) {
    const auto objectOf = [&](const ThreadEstimate& one) {
        return Json{{"name", run.threads.at(one.thread).name},
                    {"tid", run.threads.at(one.thread).tid},
                    {"worst_ns", orNull(one.worstNs)},
                    {"headroom_ns", orNull(headroomOf(run, one))}};
    };
    return {{"cpu", estimate.cpu},
            {"utilization", estimate.utilization},
            {"threads", transformed(estimate.threads, objectOf)},
            {"better_order",
             estimate.better.empty() ? Json() : Json(transformed(estimate.better, objectOf))},
            {"summary", estimateSentence(run, estimate) + ' ' + estimateCaveat}};
}

} // namespace

TextTable threadsTable(const Run& run) {
    TextTable table{{"Thread", "Priority", "Period", "Deadline", "Jobs", "Misses", "Response",
                     "Execution", "Estimate", "Headroom"}};
    const std::vector<CpuEstimate> estimates = estimateResponses(run);
    for (std::size_t i = 0; i < run.threads.size(); ++i) {
        const ThreadProfile& thread = run.threads[i];
        const auto maximum = [&](std::size_t series) {
            return maximumText(statisticsOf(run.series.at(series).tally).maxNs, false);
        };
        std::string estimate = "–";
        std::string headroom = "–";
        for (const CpuEstimate& cpu : estimates) {
            if (const auto own = std::ranges::find(cpu.threads, i, &ThreadEstimate::thread);
                own != cpu.threads.end()) {
                estimate = own->worstNs ? roundedNs(*own->worstNs) : "no bound";
                const std::int64_t ns = headroomOf(run, *own).value_or(0);
                headroom = ns > 0 ? roundedNs(ns) : "none";
            }
        }
        table.push_back(
            {labelOf(run, i), schedulingText(thread), timeOrDash(thread.periodNs),
             timeOrDash(thread.deadlineNs),
             grouped(run.series.at(thread.series).tally.moments.samples),
             thread.deadlineNs > 0 ? grouped(static_cast<std::uint64_t>(thread.misses)) : "–",
             maximum(thread.series), maximum(thread.series + 1), estimate, headroom});
    }
    return table;
}

TextTable jobSplitTable(const Run& run) {
    TextTable table{{"Thread", "Running", "Waking up", "Preempted", "Page faults", "Locks", "I/O",
                     "Earlier jobs"}};
    for (std::size_t i = 0; i < run.threads.size(); ++i) {
        const auto totals = totalsByState(run.threads[i]);
        const double allNs = std::max(std::accumulate(totals.begin(), totals.end(), 0.0), 1.0);
        std::vector<std::string>& row = table.emplace_back(1, labelOf(run, i));
        for (const std::int64_t ns : totals) {
            const double percent = 100 * static_cast<double>(ns) / allNs;
            row.push_back(ns == 0 ? "0" : percent < 0.1 ? "<0.1%" : fixedText(percent, 1) + '%');
        }
    }
    return table;
}

TextTable findingsTable(const Run& run, std::span<const ProgramFinding> findings) {
    TextTable table{{"Finding", "In one job", "In all jobs", "Misses"}};
    for (const ProgramFinding& finding : findings) {
        const PartTotal& evidence = finding.evidence;
        const std::string other = otherOf(finding);
        table.push_back({labelOf(run, finding.thread) + ": " +
                             nameIn(programFindingTitles, finding.kind) +
                             (other.empty() ? "" : " (" + other + ')'),
                         roundedNs(evidence.worst.ns), roundedNs(evidence.totalNs),
                         grouped(static_cast<std::uint64_t>(evidence.misses))});
    }
    return table;
}

std::vector<std::pair<std::string, std::string>> programLines(const Run& run) {
    std::vector<std::pair<std::string, std::string>> lines;
    for (const CpuEstimate& estimate : estimateResponses(run)) {
        lines.emplace_back("CPU " + std::to_string(estimate.cpu), estimateSentence(run, estimate));
    }
    if (!lines.empty()) {
        lines.emplace_back("Estimate", estimateCaveat);
    }
    if (const std::string board = lateWakeUpsSentence(run); !board.empty()) {
        lines.emplace_back("The board", board);
    }
    std::vector<std::string> startups;
    std::vector<std::string> waits;
    for (std::size_t i = 0; i < run.threads.size(); ++i) {
        const ThreadProfile& thread = run.threads[i];
        if (thread.startup.ns > 0) {
            startups.push_back(labelOf(run, i) + ' ' + roundedNs(thread.startup.ns) + " with " +
                               counted(thread.startup.faults, "page fault"));
        }
        waits.push_back(labelOf(run, i) + " in " + thread.waitsIn + " for " +
                        (thread.releaser.empty() ? "a timer" : thread.releaser) +
                        (thread.isJudged() ? "" : " (a background thread, not judged)"));
    }
    if (!waits.empty()) {
        lines.emplace_back("Waits for work", join(waits, "; ") + '.');
    }
    if (!startups.empty()) {
        lines.emplace_back(
            "Start-up",
            "Each thread's time until it had been through its loop once is not judged: " +
                join(startups, "; ") + '.');
    }
    return lines;
}

void addProgramKeys(const Run& run, Json& json) {
    json["threads"] = json["findings"] = json["estimates"] = Json::array();
    for (const ThreadProfile& thread : run.threads) {
        json["threads"].push_back(threadObject(run, thread));
    }
    for (const ProgramFinding& finding : findingsOfProgram(run)) {
        json["findings"].push_back(findingObject(run, finding));
    }
    for (const CpuEstimate& estimate : estimateResponses(run)) {
        json["estimates"].push_back(estimateObject(run, estimate));
    }
}

} // namespace latlab
