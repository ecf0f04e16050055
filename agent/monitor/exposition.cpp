#include "agent/monitor/exposition.h"

#include "agent/measure/test_plan.h"
#include "agent/system/clock.h"

#include <set>

namespace latlab::agent {
namespace {

std::string labelOf(const std::string& name, const std::string& value) {
    std::string text = name + "=\"";
    for (const char c : value) {
        text += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    }
    return text + '"';
}

/// Formats a time exactly, in seconds, as Prometheus expects.
std::string inSeconds(std::int64_t ns) {
    std::string digits = std::to_string(std::abs(ns) % nsPerSecond + nsPerSecond).substr(1);
    digits.erase(digits.find_last_not_of('0') + 1);
    return (ns < 0 ? "-" : "") + std::to_string(std::abs(ns) / nsPerSecond) +
           (digits.empty() ? "" : '.' + digits);
}

/// Returns empty text if the metric family has no lines.
std::string family(const std::string& name, const char* type, const char* help,
                   const std::vector<std::string>& lines) {
    std::string text =
        "# HELP latlab_" + name + ' ' + help + "\n# TYPE latlab_" + name + ' ' + type + '\n';
    for (const std::string& line : lines) {
        text += "latlab_" + name + line + '\n';
    }
    return lines.empty() ? "" : text;
}

std::string sampleLine(const std::string& labels, const std::string& value) {
    return '{' + labels + "} " + value;
}

std::string kindLabels(const std::string& test, const std::string& quantity) {
    return labelOf("test", test) + ',' + labelOf("quantity", quantity);
}

} // namespace

Exposition::Exposition(MonitorOptions options, const RunSetup& setup)
    : m_options(std::move(options)), m_totals(m_options.plan, m_options.deadline, setup) {
    for (const SeriesInfo& series : setup.series) {
        m_series.push_back({kindLabels(m_options.plan.test, series.quantity) + ',' +
                            labelOf("series", series.key) +
                            (series.cpu ? ',' + labelOf("cpu", std::to_string(*series.cpu)) : "")});
    }
}

void Exposition::take(const Update& update) {
    m_totals.take(update);
    for (std::size_t i = 0; i < m_series.size(); ++i) {
        std::deque<Recent>& recent = m_series[i].recent;
        const Moments& slice = update.slices.at(i).moments;
        if (slice.samples > 0) {
            while (!recent.empty() && recent.back().maxNs <= slice.maxNs) {
                recent.pop_back();
            }
            recent.push_back({update.endNs, slice.maxNs});
        }
        while (!recent.empty() && recent.front().atNs < update.endNs - m_options.window.count()) {
            recent.pop_front();
        }
    }
}

Judgement Exposition::judgement() const {
    RunEvidence run = m_totals.evidence();
    Judgement judgement = judgeDeadline(run);
    // Only a run with no length can be judged before its end.
    if (judgement.verdict == Verdict::None && run.state == RunState::Running && !hasEnd(run.plan) &&
        !run.metric(overdueMetric)) {
        run.state = RunState::Stopped;
        judgement = judgeDeadline(run);
    }
    return judgement;
}

std::string Exposition::verdictFamilies(const RunEvidence& run) const {
    if (!run.deadline) {
        return {};
    }
    std::set<std::string> deadlines;
    for (const RunEvidence::Series& series : run.series) {
        if (run.isJudged(series)) {
            deadlines.insert(sampleLine(kindLabels(run.plan.test, series.info.quantity),
                                        inSeconds(run.deadline->count())));
        }
    }
    const Judgement judged = judgement();
    std::vector<std::string> verdicts;
    for (const Verdict verdict : {Verdict::Met, Verdict::Missed, Verdict::None}) {
        verdicts.push_back(sampleLine(labelOf("verdict", verdictName(verdict)),
                                      verdict == judged.verdict ? "1" : "0"));
    }
    std::vector<std::string> reasons;
    reasons.reserve(judged.reasons.size());
    for (const EvidenceGap& reason : judged.reasons) {
        reasons.push_back(sampleLine(labelOf("id", reason.id), "1"));
    }
    return family("deadline_seconds", "gauge", "The longest tolerable latency.",
                  {deadlines.begin(), deadlines.end()}) +
           family("verdict", "gauge", "1 for the verdict since the monitor began.", verdicts) +
           family("verdict_reason", "gauge", "A reason why there is no verdict.", reasons);
}

std::string Exposition::histograms(const RunEvidence& run) const {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < m_series.size(); ++i) {
        const std::string& labels = m_series[i].labels;
        const Tally& total = run.series[i].tally;
        const auto addBucket = [&](const std::string& edge, std::uint64_t count) {
            lines.push_back("_bucket" +
                            sampleLine(labels + ',' + labelOf("le", edge), std::to_string(count)));
        };
        auto bin = total.histogram.bins.begin();
        std::uint64_t below = total.histogram.underflow;
        for (std::int64_t decadeNs = 1000; decadeNs < nsPerSecond; decadeNs *= 10) {
            for (const std::int64_t edgeNs : {decadeNs, 2 * decadeNs, 5 * decadeNs}) {
                for (; bin != total.histogram.bins.end() && bin->upperNs <= edgeNs; ++bin) {
                    below += bin->count;
                }
                addBucket(inSeconds(edgeNs), below);
            }
        }
        addBucket("+Inf", total.moments.samples);
        lines.push_back("_sum" + sampleLine(labels, inSeconds(static_cast<std::int64_t>(
                                                        total.moments.sum.low))));
        lines.push_back("_count" + sampleLine(labels, std::to_string(total.moments.samples)));
    }
    return family("latency_seconds", "histogram", "Every sample since the monitor began.", lines);
}

std::string Exposition::text() const {
    const bool recording =
        m_options.plan.traits().sampling == Sampling::Recorded; // its periods are unknown
    std::map<std::string, std::vector<std::string>> lines;
    const RunEvidence run = m_totals.evidence();
    for (std::size_t i = 0; i < m_series.size(); ++i) {
        const auto& [labels, recent] = m_series[i];
        const Tally& total = run.series[i].tally;
        if (!recent.empty()) {
            lines["window"].push_back(sampleLine(labels, inSeconds(recent.front().maxNs)));
        }
        if (total.moments.samples > 0) {
            lines["max"].push_back(sampleLine(labels, inSeconds(total.moments.maxNs)));
        }
        if (!recording) {
            lines["missed"].push_back(
                sampleLine(labels, std::to_string(total.moments.missedPeriods)));
        }
    }
    if (const auto lost = run.metric(lostEventsMetric)) {
        lines["lost"] = {' ' + std::to_string(*lost)};
    }
    std::set<std::string> warnings;
    for (const Warning& warning : run.warnings) {
        warnings.insert(sampleLine(labelOf("id", warning.id), "1"));
    }
    const bool ended = m_totals.ending() && !m_totals.ending()->failure;
    return histograms(run) +
           family("latency_window_max_seconds", "gauge", "The worst sample in the last window.",
                  lines["window"]) +
           family("latency_max_seconds", "gauge", "The worst sample since the monitor began.",
                  lines["max"]) +
           family("missed_periods_total", "counter",
                  "Overruns: periods that passed without a wake-up.", lines["missed"]) +
           family("lost_events_total", "counter", "Trace events that were not read in time.",
                  lines["lost"]) +
           verdictFamilies(run) +
           family("window_seconds", "gauge", "The length of the window.",
                  {' ' + inSeconds(m_options.window.count())}) +
           family("warning", "gauge", "A reason why the results could mislead.",
                  {warnings.begin(), warnings.end()}) +
           family("monitor_running", "gauge", "1 until the monitor has exited normally.",
                  {ended ? " 0" : " 1"}) +
           family("monitor_written_timestamp_seconds", "gauge",
                  "When this was written, by the target's clock.",
                  {' ' + std::to_string(nowNs(CLOCK_REALTIME) / nsPerSecond)});
}

} // namespace latlab::agent
