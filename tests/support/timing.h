// Wall-clock times and their summaries, for benchmarks only.
#pragma once

#include <QElapsedTimer>
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace latlab::test {

/// Of several rounds.
struct Spread {
    explicit Spread(std::vector<double> values) {
        std::ranges::sort(values);
        lowest = values.front();
        median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
        highest = values.back();
    }
    Spread(int rounds, const std::function<double()>& measure) : Spread(taken(rounds, measure)) {}

    /// "2.1 (1.9 to 2.6)".
    [[nodiscard]] std::string text(int decimals = 1) const {
        return QString::asprintf("%.*f (%.*f to %.*f)", decimals, median, decimals, lowest,
                                 decimals, highest)
            .toStdString();
    }

    double lowest;
    double median;
    double highest;

private:
    static std::vector<double> taken(int rounds, const std::function<double()>& measure) {
        std::vector<double> values(rounds);
        std::ranges::generate(values, measure);
        return values;
    }
};

inline double medianMs(int rounds, const std::function<double()>& measure) {
    return Spread(rounds, measure).median;
}

inline double millisecondsOf(const std::function<void()>& action) {
    QElapsedTimer timer;
    timer.start();
    action();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

} // namespace latlab::test
