#include "core/analysis/test_summary.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/stats/miss_counter.h"
#include "agent/common/util/text.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>

namespace latlab {
namespace {

Moments momentsOf(const Run& run, const std::string& quantity) {
    Moments all;
    for (const Series& series : run.series) {
        all.merge(series.info.quantity == quantity ? series.tally.moments : Moments());
    }
    return all;
}

/// Three digits would hide the variation of a period.
std::string periodText(std::int64_t ns) {
    return ns < 1'000'000 ? fixedText(static_cast<double>(ns) / 1e3, 1) + " µs"
                          : fixedText(static_cast<double>(ns) / 1e6, 3) + " ms";
}

std::string jitterSentence(const Metrics& metrics) {
    for (const char* name : {"min", "max", "mean", "stddev"}) {
        if (!metrics.contains(std::string("period_") + name + "_ns")) {
            return {};
        }
    }

    return "The period ran from " + periodText(metrics.at("period_min_ns")) + " to " +
           periodText(metrics.at("period_max_ns")) + ", with a mean of " +
           periodText(metrics.at("period_mean_ns")) + " and a standard deviation of " +
           roundedNs(metrics.at("period_stddev_ns")) + ".";
}

std::string hardwareSentence(const Metrics& metrics) {
    const auto count = [&](const char* name, const std::string& thing) {
        return metrics.contains(name) ? "The run saw " + counted(metrics.at(name), thing) + '.'
                                      : "The target does not report its " + thing + " count.";
    };
    return metrics.empty() ? "" : count("nmi_count", "NMI") + ' ' + count("smi_count", "SMI");
}

std::string noiseSentence(const Run& run, Metrics metrics) {
    if (metrics["spin_time_ns"] <= 0) {
        return {};
    }
    const double percent = 100 * static_cast<double>(metrics["gap_time_ns"]) /
                           static_cast<double>(metrics["spin_time_ns"]);
    return counted(metrics["gaps"], "gap") + " above " +
           exactTime(Nanoseconds(run.plan.settings.nsOf(key::threshold))) + " took " +
           fixedText(percent, 2) + "% of the time, the operating system's noise included.";
}

std::string irqSentence(const Run& run) {
    Moments handlers;
    for (const Series& series : run.series) {
        if (series.info.quantity == "irq_latency" && !run.isPrimary(series)) {
            handlers.merge(series.tally.moments);
        }
    }
    return handlers.samples == 0
               ? ""
               : "The interrupt handler was up to " + roundedNs(handlers.maxNs) + " late, by " +
                     run.effective.valueOr(key::source, "the tracer") + ".";
}

std::string inversionSentence(const Run& run) {
    std::vector<std::string> waits;
    for (const Series& series : run.series) {
        if (run.isPrimary(series) && series.tally.moments.samples > 0) {
            waits.push_back(series.info.name + ' ' + roundedNs(series.tally.moments.maxNs));
        }
    }
    return waits.empty() ? ""
                         : "Longest waits for a mutex held " +
                               exactTime(Nanoseconds(run.plan.settings.nsOf(key::hold))) + ": " +
                               join(waits, ", ") + ".";
}

std::string pageFaultSentence(const Run& run) {
    if (!run.metrics.contains("page_faults")) {
        return {};
    }
    return "The loop took " + counted(run.metrics.at("page_faults"), "page fault") +
           (run.effective.valueOr(key::mlockall, false) ? ", with" : ", without") + " mlockall.";
}

std::string pendulumSentence(const Run& run, Metrics metrics) {
    if (!metrics.contains("falls")) {
        return {};
    }
    return (metrics.contains("falls_b") ? "Pendulum A had " + counted(metrics["falls_a"], "fall") +
                                              ", and B had " + counted(metrics["falls_b"], "fall")
            : metrics["falls"] == 0 ? "The pole stayed up"
                                    : "The pole fell " + counted(metrics["falls"], "time")) +
           ". A pole of " + std::to_string(run.plan.settings.valueOr(key::pole, 0)) +
           " mm survives any one stall of up to " +
           exactTime(Nanoseconds(metrics["stall_limit_ns"])) + ".";
}

std::string wakeupSentence(const Run& run, Metrics metrics) {
    std::string text;
    if (const Event* worst = worstTaskOf(run)) {
        const std::int64_t priority = worst->settings.valueOr(key::priority, -1);
        text = "The worst wait was that of " + worst->subject + " (" +
               std::to_string(worst->settings.valueOr(key::tid, 0)) +
               (priority < 0    ? ""
                : priority == 0 ? ", normal thread"
                : priority > 99 ? ", SCHED_DEADLINE"
                                : ", priority " + std::to_string(priority)) +
               "). ";
    }
    const auto preempted =
        std::find_if(run.events.rbegin(), run.events.rend(),
                     [](const Event& event) { return event.kind == Event::Kind::Preempted; });
    if (preempted != run.events.rend() &&
        preempted->settings.nsOf(key::latency) > run.totalMoments().maxNs) {
        text += "The longest preemption was that of " + preempted->subject + " (" +
                std::to_string(preempted->settings.valueOr(key::tid, 0)) + "). ";
    }
    std::vector<std::string> maxima;
    for (const auto& [quantity, words] : {std::pair("timer_offset", "timer offset "),
                                          {"wakeup_delay", "wake-up delay "},
                                          {"preempted", "preempted at work "},
                                          {"irqs_off", "interrupts off "},
                                          {"preemption_off", "preemption off "}}) {
        if (const Moments all = momentsOf(run, quantity); all.samples > 0) {
            maxima.push_back(words + roundedNs(all.maxNs));
        }
    }
    const std::int64_t lost = metrics["lost_events"];
    const std::int64_t lostSections = metrics["lost_section_events"];
    return text + (maxima.empty() ? "" : "Maxima: " + join(maxima, ", ") + ". ") +
           (lost > 0 ? "The kernel lost " + counted(lost, "event") + '.'
            : run.maxIsLowerBound() || maxima.empty() ? ""
                                                      : "No wake-up was lost.") +
           (lostSections > 0 ? " It lost " + counted(lostSections, "event") +
                                   " of sections, whose maxima may be higher."
                             : "");
}

std::string probeSentence(const Run& run) {
    const Moments waking = momentsOf(run, "latency");
    const Moments working = momentsOf(run, "work_time");
    return working.samples == 0 ? ""
           : waking.samples == 0
               ? "The loop reports no due times, so only its work is timed."
               : "The loop woke up to " + roundedNs(waking.maxNs) + " late, and worked for up to " +
                     roundedNs(working.maxNs) + ".";
}

std::string roundTripParts(const Run& run) {
    std::vector<std::string> parts;
    for (const auto& [quantity, words] : {std::pair("send_time", "sending took "),
                                          {"wire_time", "the wire and the device "},
                                          {"receive_time", "receiving "}}) {
        if (const Statistics part = statisticsOf(run.totalOf(quantity)); part.p50Ns && part.maxNs) {
            parts.push_back(words + roundedNs(*part.p50Ns) + " (at most " + roundedNs(*part.maxNs) +
                            ')');
        }
    }
    return parts.empty() ? "" : "At the median, " + fullList(parts) + ". ";
}

std::string pairSentence(const Metrics& metrics) {
    std::vector<std::string> counts;
    for (const std::string name : {"lost", "late", "duplicated", "foreign"}) {
        if (!metrics.contains(name)) {
            return {};
        }
        counts.push_back(
            grouped(static_cast<std::uint64_t>(std::max<std::int64_t>(metrics.at(name), 0))) + ' ' +
            name);
    }
    return (metrics.contains("jitter_max_ns")
                ? "The RFC 3550 jitter was " + roundedNs(metrics.at("jitter_mean_ns")) +
                      " on average, and at most " + roundedNs(metrics.at("jitter_max_ns")) + ". "
                : "") +
           "Not timed: " + join(counts, ", ") + ".";
}

} // namespace

std::uint64_t unansweredCount(const Run& run) {
    std::uint64_t count = 0;
    for (const char* name : {"lost", "late"}) {
        count += run.metrics.contains(name)
                     ? std::clamp<std::int64_t>(run.metrics.at(name), 0, INT64_MAX / 2)
                     : 0;
    }
    return count;
}

std::string unansweredText(const Run& run) {
    const std::string thing = run.plan.traits().hasCycles() ? "answer" : "packet";
    const auto count = static_cast<std::int64_t>(unansweredCount(run));
    return count > 0 ? counted(count, thing) : "1 or more " + thing + 's';
}

std::string burstsText(const Run& run) {
    const RunEvidence evidence = run.evidence();
    const std::int64_t longest = evidence.longestMissRun().value_or(0);
    const std::int64_t most = evidence.metric(missWindowMetric).value_or(0);
    if (longest <= 0) {
        return {};
    }
    const auto window = static_cast<std::uint64_t>(allowedMissesOf(run.plan.settings).window);
    return std::string("The longest run of ") + (run.hasDeadline() ? "misses and " : "") +
           "overruns was " + counted(longest, "cycle") +
           (most <= 0 ? ""
                      : ", and the most in any " + grouped(window) + " was " +
                            (most >= MissCounter::capacity ? "at least " : "") + grouped(most)) +
           '.';
}

const Event* worstTaskOf(const Run& run) {
    const auto last = std::find_if(run.events.rbegin(), run.events.rend(), [](const Event& event) {
        return event.kind == Event::Kind::Worst;
    });
    if (last == run.events.rend()) {
        return nullptr;
    }
    // The event may lag by one slice. A wait that outlasted the run went on after the event.
    const bool outlasted = std::ranges::count(run.warnings, "still-stalled", &Warning::id) > 0;
    return outlasted || last->settings.nsOf(key::latency) >= run.totalMoments().maxNs ? &*last
                                                                                      : nullptr;
}

std::string eventText(const Event& event) {
    if (event.kind == Event::Kind::Fall) {
        return event.subject + " fell; the longest stall that affected it was " +
               roundedNs(event.settings.nsOf(key::stall));
    }
    if (event.kind == Event::Kind::Attached) {
        return "logged in again";
    }
    if (event.kind == Event::Kind::Setting) {
        std::vector<std::string> parts;
        parts.reserve(event.settings.values.size());
        for (const auto& [name, value] : event.settings.values) {
            parts.push_back(name + ' ' + valueText(value));
        }
        return event.subject + ": " + join(parts, ", ");
    }
    return event.subject + (event.kind == Event::Kind::LoadDied ? " load died"
                            : event.kind == Event::Kind::Nudge  ? " nudged"
                                                                : "");
}

std::string quantityOf(const Run& run) {
    const TestDescription* test = testNamed(run.plan.test);
    return test != nullptr ? test->timed.quantity : "latency";
}

bool isSigned(const Run& run) {
    return !run.series.empty() && run.series.front().info.quantity == "period_error";
}

std::string timedText(const std::string& test) {
    const TestDescription* known = testNamed(test);
    if (known == nullptr) {
        return {};
    }
    return "From " + known->timed.from + " to " + known->timed.to +
           (known->timed.otherEnd.empty() ? "" : ", or to " + known->timed.otherEnd);
}

Metrics metricsOf(const Run& run) {
    const auto whole = [](double ns) { return std::llround(std::clamp(ns, -0x1p62, 0x1p62)); };
    Metrics metrics = run.metrics;
    for (const Series& series : run.series) {
        if (series.info.quantity == "interarrival_jitter") {
            if (const Statistics statistics = statisticsOf(series.tally);
                statistics.meanNs && statistics.maxNs) {
                metrics["jitter_mean_ns"] = whole(*statistics.meanNs);
                metrics["jitter_max_ns"] = *statistics.maxNs;
            }
        }
    }
    if (run.plan.traits().summary != Summary::Periods || run.series.empty()) {
        return metrics;
    }
    const auto nominalNs =
        static_cast<double>(run.series.front().info.effective.nsOf(key::interval));
    if (const Statistics statistics = statisticsOf(run.total());
        statistics.minNs && statistics.stddevNs && nominalNs > 0) {
        metrics["period_min_ns"] = whole(nominalNs + static_cast<double>(*statistics.minNs));
        metrics["period_max_ns"] = whole(nominalNs + static_cast<double>(*statistics.maxNs));
        metrics["period_mean_ns"] = whole(nominalNs + *statistics.meanNs);
        metrics["period_stddev_ns"] = whole(*statistics.stddevNs);
    }
    return metrics;
}

namespace {

std::string ownSentence(const Run& run) {
    const Summary summary = run.plan.traits().summary;
    if (run.isImported() &&
        summary != Summary::HandlerLatency) { // the rest need the agent's metrics
        return {};
    }
    switch (summary) {
    case Summary::Periods:
        return jitterSentence(metricsOf(run));
    case Summary::HandlerLatency:
        return irqSentence(run);
    case Summary::FirmwareInterrupts:
        return hardwareSentence(run.metrics);
    case Summary::NoiseFraction:
        return noiseSentence(run, run.metrics);
    case Summary::MutexWaits:
        return inversionSentence(run);
    case Summary::PageFaults:
        return pageFaultSentence(run);
    case Summary::Falls:
        return pendulumSentence(run, run.metrics);
    case Summary::WorstTask:
        return wakeupSentence(run, run.metrics);
    case Summary::LoopStages:
        return probeSentence(run);
    case Summary::LostPackets:
        return roundTripParts(run) + pairSentence(metricsOf(run));
    case Summary::Findings:
        return findingsSentence(run);
    case Summary::None:
        break;
    }
    return {};
}

} // namespace

std::string testSentence(const Run& run) {
    const std::string own = ownSentence(run);
    // The verdict of a run that allows misses has this sentence already.
    const std::string bursts =
        run.hasDeadline() && allowedMissesOf(run.plan.settings).any() ? "" : burstsText(run);
    return own + (own.empty() || bursts.empty() ? "" : " ") + bursts;
}

} // namespace latlab
