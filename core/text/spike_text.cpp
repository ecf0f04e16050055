#include "core/text/spike_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/model/target_facts.h"
#include "core/spikes/stack.h"

namespace latlab {
namespace {

/// As the subject of a sentence: "multipathd, FIFO 99,".
std::string taskSubject(const TracedTask& task) {
    const std::string priority = task.priorityText();
    return task.name + (priority.empty() ? "" : ", " + priority + ',');
}

bool isVirtual(const Run& run) {
    return run.wasEmulated() || !hypervisorOf(run.facts).empty();
}

std::string unknownClause(const Spike& spike, const Explanation& explanation) {
    if (spike.task == 0) {
        return spike.hints.empty() ? "its trace was not kept, so its cause is unknown"
                                   : "with no trace, its cause is unknown";
    }
    const SpikePart& largest = *std::ranges::find_if_not(explanation.parts, &SpikePart::isCause);
    if (largest.blame == Blame::TimerLate) {
        return "the timer interrupt came " + roundedNs(largest.ns) +
               " late, and the trace shows no reason";
    }
    return explanation.lostEvents
               ? "events were lost, so " + roundedNs(explanation.cause.ns) + " is unexplained"
               : "the trace cannot account for " + roundedNs(explanation.cause.ns);
}

std::string causeClause(const Explanation& explanation) {
    const auto& [blame, name, task, ns] = explanation.cause;
    const std::string frame =
        explanation.stackOwner.id == task.id ? tellingFrame(explanation.stack) : "";
    const std::string time = roundedNs(ns);
    switch (blame) {
    case Blame::Task:
        return taskSubject(task) + " ran for " + time;
    case Blame::KernelSection:
        return taskSubject(task) + " held the CPU in the kernel for " + time +
               (frame.empty() ? "" : ", in " + frame);
    case Blame::IrqsOff:
        return taskSubject(task) + " kept interrupts off for " + time +
               (frame.empty() ? "" : ", in " + frame);
    case Blame::Irq:
        return task.id != 0 ? "the interrupt thread " + taskSubject(task) + " ran for " + time
                            : "the interrupt " + name + " took " + time;
    case Blame::Softirq:
        return "the softirq " + name + " took " + time;
    case Blame::Device:
        return "the thread waited " + time + " for the answer to arrive";
    case Blame::IdleExit:
        return "the CPU took " + time + " to leave idle (" + name + ')';
    default:
        return name + " throttled the task for " + time;
    }
}

std::string jobClause(const SpikePart& part) {
    const std::string time = roundedNs(part.ns);
    switch (part.blame) {
    case Blame::Running:
        return "ran for " + time;
    case Blame::Waking:
        return "woke up " + time + " late";
    case Blame::Faulting:
        return "spent " + time + " in page faults";
    case Blame::Lock:
        return "waited " + time + " for " + (part.name.empty() ? "a lock" : part.name);
    case Blame::Blocked:
        return "slept for " + time + " in " + part.name;
    case Blame::Behind:
        return "began " + time + " late, behind earlier jobs";
    default:
        return "lost the CPU to " + part.name + " for " + time;
    }
}

std::vector<std::string> hintLines(const Spike& spike) {
    std::vector<std::string> items;
    for (const auto& [name, count, usual] : spike.hints) {
        const auto counted = [&, count = count, usual = usual](const std::string& things) {
            return grouped(count) + ' ' + things +
                   (usual ? " (usually " + grouped(*usual) + ')' : "");
        };
        if (name == "steal_ns") {
            items.push_back(count > 0 ? roundedNs(count) + " stolen by the hypervisor"
                                      : "no steal time");
        } else {
            items.push_back(counted(name.starts_with("irq:") ? "× " + name.substr(4)
                                    : name == "faults"       ? "page faults in the test"
                                    : name == "switches"     ? "task switches on all CPUs"
                                    : name == "smis"         ? "SMIs"
                                                             : name));
        }
    }
    return items;
}

} // namespace

std::string spikeSentence(const Spike& spike, const Explanation& explanation) {
    const SpikePart& cause = explanation.cause;
    if (spike.job) {
        return roundedNs(spike.latencyNs) + ": a job of " + spike.job->name + ' ' +
               jobClause(cause);
    }
    return roundedNs(spike.latencyNs) + ": " +
           (!cause.isCause()
                ? unknownClause(spike, explanation)
                : causeClause(explanation) +
                      (2 * cause.ns < spike.latencyNs ? ", the largest of several parts" : ""));
}

std::string spikeRemark(const Run& run, const Spike& spike, const Explanation& explanation) {
    const Blame blame = explanation.cause.blame;
    if (const auto& job = spike.job) {
        const std::int64_t spareNs = job->deadlineNs - spike.latencyNs;
        return (job->deadlineNs == 0 ? "It has no deadline."
                : spareNs < 0        ? "It missed its deadline by " + roundedNs(-spareNs) + '.'
                              : "It met its deadline with " + roundedNs(spareNs) + " to spare.") +
               (explanation.cause.blame == Blame::Waking && spareNs < 0
                    ? " Nothing ran instead: interrupts were off, or a hypervisor or firmware had "
                      "the CPU."
                    : "") +
               (job->isThinned ? " The schedule leaves out some of what ran." : "");
    }
    if (!spike.hints.empty()) {
        return "Hints only: the counters show what happened around the spike, not what caused it.";
    }
    if (spike.task == 0 || (blame == Blame::Unknown && explanation.lostEvents)) {
        const bool wasCut = std::ranges::any_of(spike.events, [](const TraceEvent& event) {
            return event.kind == TraceEvent::Kind::Lost && event.id == 1;
        });
        return wasCut ? "The spike had over 2,000 events, so only its start and its end were kept. "
                        "The parts listed cover only those."
                      : "The kernel wrote its trace faster than the agent could keep it.";
    }
    if (blame == Blame::Unknown) {
        const bool late = std::ranges::find_if_not(explanation.parts, &SpikePart::isCause)->blame ==
                          Blame::TimerLate;
        const bool mayBeOff = late && (!explanation.stack.empty() ||
                                       !run.plan.settings.valueOr(key::explainStacks, true));
        return std::string(isVirtual(run) ? "The hypervisor or firmware"
                                          : "Firmware or a hypervisor") +
               " may have taken the CPU, which no kernel can see." +
               (mayBeOff ? " The kernel may also have had interrupts off." : "");
    }
    if (blame == Blame::Device) {
        return "Nothing on this CPU held the thread up. The time is in the device, the link, the "
               "card, or its interrupt on another CPU.";
    }
    if (blame == Blame::Task && explanation.cause.task.priority == explanation.waiter.priority &&
        explanation.waiter.priority < firstNormalPriority) {
        return "It has the same priority as " + explanation.waiter.name +
               ", so it was not preempted.";
    }
    return isVirtual(run) && blame != Blame::Task && blame != Blame::Throttling
               ? "On a virtual machine, this includes any time for which the host stopped the CPU."
               : "";
}

std::string spikePlace(const Spike& spike) {
    return (spike.cpu >= 0 ? "CPU " + std::to_string(spike.cpu) + " at " : "At ") +
           lengthText(spike.atNs);
}

std::string partText(const SpikePart& part) {
    const std::string priority = part.task.priorityText();
    const std::string task = part.name + (priority.empty() ? "" : ", " + priority);
    switch (part.blame) {
    case Blame::Task:
        return "Task " + task;
    case Blame::KernelSection:
        return "Non-preemptible section of " + part.name;
    case Blame::Irq:
        return (part.task.id != 0 ? "Interrupt thread " : "Interrupt ") + task;
    case Blame::Softirq:
        return "Softirq " + part.name;
    case Blame::IrqsOff:
        return "Interrupts off in " + part.name;
    case Blame::IdleExit:
        return "Leaving idle (" + part.name + ')';
    case Blame::Throttling:
        return "Throttled by " + part.name;
    case Blame::Running:
        return "Running";
    case Blame::Waking:
        return "Waking up";
    case Blame::Faulting:
        return "Page faults";
    case Blame::Lock:
        return "Waiting for " + (part.name.empty() ? "a lock" : part.name);
    case Blame::Blocked:
        return "Asleep in " + part.name;
    case Blame::Behind:
        return "Behind earlier jobs";
    case Blame::Device:
        return "Waiting for the answer";
    case Blame::TimerLate:
        return "Timer interrupt late";
    case Blame::Own:
        return "Return to the task";
    default:
        return "Unexplained";
    }
}

std::string helpfulCheck(const Run& run, const Explanation& explanation) {
    const SpikePart& cause = explanation.cause;
    const bool isOrdinary = explanation.waiter.priority >= firstNormalPriority;
    if (run.followsProgram()) { // its findings have the fixes
        return {};
    }
    switch (cause.blame) {
    case Blame::Task:
        return isOrdinary ? "priority" : "competing-tasks";
    case Blame::KernelSection:
        return "preemption";
    case Blame::Irq: // the CPU's own timer cannot be moved
        return cause.task.id != 0              ? (isOrdinary ? "priority" : "irq-threading")
               : contains(cause.name, "timer") ? ""
                                               : "irq-affinity";
    case Blame::Softirq:
        return "irq-affinity";
    case Blame::IrqsOff:
        return "affinity";
    case Blame::IdleExit:
        return "idle-states";
    case Blame::Device:
        return "devices";
    case Blame::Throttling:
        return isOrdinary ? "priority" : "rt-throttling";
    default:
        return explanation.waiter.id == 0 || explanation.lostEvents ? ""
               : isVirtual(run)                                     ? "virtualization"
                                                                    : "smi";
    }
}

std::pair<std::string, std::vector<std::string>> furtherEvidence(const Spike& spike,
                                                                 const Explanation& explanation) {
    if (!spike.hints.empty()) {
        return {"Hints, from the " + roundedNs(spike.hintSpanNs) + " around it", hintLines(spike)};
    }
    std::map<std::string, std::int64_t> afterCallsNs;
    for (const TraceEvent& event : spike.events) {
        if (event.kind == TraceEvent::Kind::Call) {
            afterCallsNs[event.name] += event.value;
        }
    }
    if (afterCallsNs.empty()) {
        return {"Stack of " + explanation.stackOwner.name, explanation.stack};
    }
    std::multimap<std::int64_t, std::string, std::greater<>> longest;
    for (const auto& [name, ns] : afterCallsNs) {
        longest.emplace(ns, name);
    }
    std::vector<std::string> lines;
    for (auto next = longest.begin(); next != longest.end() && lines.size() < 12; ++next) {
        lines.push_back(next->second + " (" + roundedNs(next->first) + ')');
    }
    return {"Time by the function last called", lines};
}

TextTable causesTable(const Run& run, std::span<const RankedCause> ranking) {
    TextTable table{{"Cause", "Spikes", "Maximum", "Total time"}};
    for (const auto& [cause, spikes, worst] : ranking) {
        table.push_back({partText(cause), grouped(spikes),
                         roundedNs(run.spikes.at(worst).latencyNs), roundedNs(cause.ns)});
    }
    return table;
}

std::string spikeCountText(const Run& run) {
    const auto threshold = run.metrics.find(spikeThresholdMetric);
    if (threshold == run.metrics.end()) {
        return run.followsProgram() ? "Each thread's worst jobs are kept, with their surroundings."
                                    : "";
    }
    if (run.totalMoments().samples == 0) {
        return "There is no sample to explain.";
    }
    const std::string above = " above " + roundedNs(threshold->second);
    const auto [count, exact] = countAbove(run.total(), threshold->second);
    if (count == 0) {
        return "No sample was" + above + (run.spikes.empty() ? "." : "; the maximum is explained.");
    }
    if (run.plan.settings.nsOf(key::explainAbove) == 0 && run.spikes.size() < maxSpikes) {
        // The threshold has followed the median, so a count above its last value would not match.
        return counted(run.spikes.size(), "spike") + " above about " +
               roundedNs(threshold->second) + '.';
    }
    return (exact ? "" : "About ") + grouped(count) +
           (count == 1 ? " sample was" : " samples were") + above +
           (count > run.spikes.size()
                ? "; " + grouped(run.spikes.size()) + " of the worst are kept."
                : ".");
}

} // namespace latlab
