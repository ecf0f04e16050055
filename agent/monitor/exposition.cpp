#include "agent/monitor/exposition.h"

#include "agent/measure/test_plan.h"
#include "agent/system/clock.h"

namespace latlab::agent {
namespace {

std::string labelOf(const std::string& name, const std::string& value) {
    std::string text = name + "=\"";
    for (const char c : value) {
        text += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    }
    return text + '"';
}

/// Exactly, and in the way that Prometheus wants every time: in seconds.
std::string inSeconds(std::int64_t ns) {
    std::string digits = std::to_string(std::abs(ns) % nsPerSecond + nsPerSecond).substr(1);
    digits.erase(digits.find_last_not_of('0') + 1);
    return (ns < 0 ? "-" : "") + std::to_string(std::abs(ns) / nsPerSecond) +
           (digits.empty() ? "" : '.' + digits);
}

/// Nothing if it has no lines.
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

} // namespace

Exposition::Exposition(MonitorOptions options, const RunSetup& setup)
    : m_options(std::move(options)) {
    const auto kindOf = [&](const SeriesInfo& series) {
        return labelOf("test", m_options.plan.test) + ',' + labelOf("quantity", series.quantity);
    };
    m_primaryLabels = kindOf(setup.series.front());
    for (const SeriesInfo& series : setup.series) {
        m_series.push_back({kindOf(series) + ',' + labelOf("series", series.key) +
                            (series.cpu ? ',' + labelOf("cpu", std::to_string(*series.cpu)) : "")});
    }
    for (const Warning& warning : setup.warnings) {
        m_warnings.insert(warning.id);
    }
}

void Exposition::take(const Update& update) {
    for (std::size_t i = 0; i < m_series.size(); ++i) {
        auto& [labels, total, recent] = m_series[i];
        const Moments& slice = update.slices.at(i).moments;
        total.merge(update.slices[i]);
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
    for (const Warning& warning : update.warnings) {
        m_warnings.insert(warning.id);
    }
    m_metrics = update.metrics;
    m_ended = update.ending && !update.ending->failure;
}

std::string Exposition::histograms() const {
    std::vector<std::string> lines;
    for (const auto& [labels, total, recent] : m_series) {
        const auto addBucket = [&, &own = labels](const std::string& edge, std::uint64_t count) {
            lines.push_back("_bucket" +
                            sampleLine(own + ',' + labelOf("le", edge), std::to_string(count)));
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
    const bool recording = m_options.plan.test == "wakeup"; // it does not know its tasks' periods
    std::map<std::string, std::vector<std::string>> lines;
    for (const auto& [labels, total, recent] : m_series) {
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
    if (const auto lost = m_metrics.find(lostEventsMetric); lost != m_metrics.end()) {
        lines["lost"] = {' ' + std::to_string(lost->second)};
    }
    if (m_options.deadline) {
        lines["deadline"] = {sampleLine(m_primaryLabels, inSeconds(m_options.deadline->count()))};
    }
    for (const std::string& id : m_warnings) {
        lines["warning"].push_back(sampleLine(labelOf("id", id), "1"));
    }
    return histograms() +
           family("latency_window_max_seconds", "gauge", "The worst sample in the last window.",
                  lines["window"]) +
           family("latency_max_seconds", "gauge", "The worst sample since the monitor began.",
                  lines["max"]) +
           family("missed_periods_total", "counter", "Periods that passed without a wake-up.",
                  lines["missed"]) +
           family("lost_events_total", "counter", "Trace events that were not read in time.",
                  lines["lost"]) +
           family("deadline_seconds", "gauge", "The longest tolerable latency.",
                  lines["deadline"]) +
           family("window_seconds", "gauge", "The length of the window.",
                  {' ' + inSeconds(m_options.window.count())}) +
           family("warning", "gauge", "A reason why the figures could mislead.", lines["warning"]) +
           family("monitor_running", "gauge", "1 until the monitor has ended in good order.",
                  {m_ended ? " 0" : " 1"}) +
           family("monitor_written_timestamp_seconds", "gauge",
                  "When this was written, by the target's clock.",
                  {' ' + std::to_string(nowNs(CLOCK_REALTIME) / nsPerSecond)});
}

} // namespace latlab::agent
