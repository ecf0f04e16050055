// A monitor's figures, in Prometheus's text format. docs/monitoring.md lists the metrics.
#pragma once

#include "agent/monitor/monitor_options.h"

#include <deque>
#include <set>

namespace latlab::agent {

class Exposition {
public:
    Exposition(MonitorOptions options, const RunSetup& setup);

    void take(const Update& update);
    [[nodiscard]] std::string text() const;

private:
    struct Recent {
        std::int64_t atNs = 0;
        std::int64_t maxNs = 0;
    };
    struct Watched {
        std::string labels;
        Tally total{};
        /// The maxima that are, or may yet become, the window's: each later and lower than the
        /// last.
        std::deque<Recent> recent{};
    };

    [[nodiscard]] std::string histograms() const;

    MonitorOptions m_options;
    std::string m_primaryLabels;
    std::vector<Watched> m_series;
    std::set<std::string> m_warnings;
    Metrics m_metrics;
    bool m_ended = false;
};

} // namespace latlab::agent
