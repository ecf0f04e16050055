// Passes the starts and ends of probed programs from the worker to the run's events.
#pragma once

#include "agent/measure/test_plan.h"

namespace latlab::agent {

inline constexpr const char* overwrittenCyclesMetric = "overwritten_cycles";
inline constexpr const char* impossibleCyclesMetric = "impossible_cycles";

/// The state of one probe, in shared memory. The last three fields count programs.
struct ProbeEvents {
    /// Set before the first program is counted, if the run did not know the name.
    std::array<char, 32> name{};
    bool wasOpenAtStart = false;
    std::atomic<bool> hasCycles{false};
    std::atomic<std::int64_t> lateByNs{0}; ///< If it was opened well after the run began.
    std::atomic<int> pid{0};
    std::atomic<int> thread{0};
    std::atomic<int> opened{0};
    std::atomic<int> closed{0};
    std::atomic<int> vanished{0};
};

/// A thread's policy, priority and CPUs. Empty if that process has no such thread, for example when
/// the thread id comes from inside a container.
Settings loopScheduling(int pid, int thread);

/// For the end of a run: what is wrong, if any probe has given no sample.
std::optional<Failure> silentProbes(const std::vector<std::string>& names,
                                    std::span<const ProbeEvents> news);

/// Adds events and warnings to each update, in the supervisor.
class ProbeReporter {
public:
    ProbeReporter(std::vector<std::string> names, std::shared_ptr<SharedArray<ProbeEvents>> news)
        : m_names(std::move(names)), m_news(std::move(news)), m_told(m_names.size()) {}

    void operator()(Update& update);

private:
    struct Told {
        int opened = 0;
        int ended = 0;
        int vanished = 0;
    };

    void tell(std::size_t probe, Update& update);
    void note(Update& update, const std::string& text, const Settings& settings = {});

    std::vector<std::string> m_names;
    std::shared_ptr<SharedArray<ProbeEvents>> m_news;
    std::vector<Told> m_told;
    FirstWarnings m_warnings;
    int m_events = 0;
};

} // namespace latlab::agent
