// The worst sample over time, with loads, marks, kernel messages, temperature and frequency.
#pragma once

#include "app/plots/condition_lanes.h"
#include "app/plots/run_plot.h"
#include "app/plots/time_zoom.h"

namespace latlab::app {

class TimelinePlot : public RunPlot {
public:
    TimelinePlot();

    [[nodiscard]] TimeZoom& zoom() { return m_zoom; }
    [[nodiscard]] Points pointsOf(std::size_t position) const override;
    /// Draws these raw samples of each series as dots.
    void showSamples(std::vector<RawSamples> samples);
    /// If the maximum is out of view, this label points to it.
    [[nodiscard]] QString maximumText() const {
        return m_maximum->visible() ? m_maximum->text() : "";
    }

protected:
    void arrange(const Run& run) override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    struct Band {
        QCPItemRect* area;
        QCPItemText* label;
    };

    /// Returns the range of the values.
    QCPRange fillCurves(const Run& run, std::int64_t widthNs);
    void placeDeadline(QCPRange& values);
    void fillDots(QCPRange& values);
    [[nodiscard]] QStringList samplesNear(double key, double reach) const;
    /// Returns the number of rows of labels.
    int placeLoads(const Run& run);
    /// Returns whether there are any notes.
    bool placeNotes(const Run& run);
    [[nodiscard]] Moments shownMoments(const Run& run) const;
    void pointToMaximum(const Run& run);

    TimeZoom m_zoom{this};
    QCPItemText* m_maximum = makeText();
    Mark m_deadline = makeMark();
    ConditionLanes m_lanes{this};
    std::vector<Band> m_bands;
    std::vector<Mark> m_notes;
    std::vector<QCPCurve*> m_lows; ///< The other side of a signed series.
    std::vector<RawSamples> m_samples;
    std::vector<QCPCurve*> m_dots;
    bool m_signed = false;
    std::vector<Timeline> m_shown;
};

} // namespace latlab::app
