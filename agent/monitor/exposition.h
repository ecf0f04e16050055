// A monitor's statistics, in Prometheus's text format. docs/monitoring.md lists the metrics.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "agent/monitor/monitor_options.h"
#include "agent/standalone/run_totals.h"

#include <deque>

namespace latlab::agent {

class Exposition {
public:
    Exposition(MonitorOptions options, const RunSetup& setup);

    void take(const Update& update);
    [[nodiscard]] std::string text() const;
    /// The verdict that the run would have if it were stopped now.
    [[nodiscard]] Judgement judgement() const;

private:
    struct Recent {
        std::int64_t atNs = 0;
        std::int64_t maxNs = 0;
    };
    struct Watched {
        std::string labels;
        /// Candidates for the window's maximum. Each is later and lower than the previous one.
        std::deque<Recent> recent{};
    };

    [[nodiscard]] std::string histograms(const RunEvidence& run) const;
    [[nodiscard]] std::string verdictFamilies(const RunEvidence& run) const;

    MonitorOptions m_options;
    RunTotals m_totals;
    std::vector<Watched> m_series;
};

} // namespace latlab::agent
