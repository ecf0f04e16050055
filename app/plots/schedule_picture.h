// Paints the schedule around a spike or a job, for the window and for an exported sheet.
#pragma once

#include "app/widgets/theme.h"
#include "core/model/run.h"
#include "core/spikes/explanation.h"
#include "core/spikes/schedule.h"
#include <QPainter>

namespace latlab::app {

QColor blameColour(Blame blame, const Theme& theme);

/// A program's thread has the colour of its curves. Any other part has that of its blame.
QColor partColour(const Run& run, const SpikePart& part, const Theme& theme);

class SchedulePicture {
public:
    /// In nanoseconds from the start of the spike.
    struct Range {
        double from = 0;
        double to = 1;

        [[nodiscard]] double size() const { return to - from; }
        bool operator==(const Range&) const = default;
    };

    SchedulePicture(const Run& run, const Spike& spike, const Explanation& explanation);

    /// The spike with a little on both sides, and all that is known around it.
    [[nodiscard]] Range usualRange() const;
    [[nodiscard]] Range wholeRange() const;
    Range range;

    /// Uses the painter's font.
    void paint(QPainter& painter, const QRect& area, const Theme& theme);
    /// These three are about what was last painted. The text is empty if nothing is there.
    [[nodiscard]] QString textAt(const QPoint& point) const;
    [[nodiscard]] double timeAt(double x) const;
    [[nodiscard]] const QStringList& titles() const { return m_titles; }

private:
    [[nodiscard]] double xOf(std::int64_t ns) const;
    [[nodiscard]] bool isInView(std::int64_t ns) const;
    /// Leaves out the tasks that are not in view. Those that ran least share a row.
    [[nodiscard]] Schedule fitted(int rows) const;
    void paintBar(QPainter& painter, const QRectF& row, const ScheduleBar& bar,
                  const QColor& colour, bool labelled);
    void paintWait(QPainter& painter, const QRectF& row, const ScheduleBar& bar,
                   const Theme& theme);
    void paintRow(QPainter& painter, const QRectF& box, const ScheduleRow& row, const Theme& theme);
    void paintMarks(QPainter& painter, const Schedule& shown, const std::vector<QRectF>& boxes,
                    const Theme& theme);
    [[nodiscard]] QColor colourOf(const ScheduleBar& bar, const Theme& theme) const;
    void paintLines(QPainter& painter, const Theme& theme) const;
    static void paintKey(QPainter& painter, const QRectF& box, const Theme& theme);
    void paintScale(QPainter& painter, const Theme& theme) const;

    std::int64_t m_startNs;
    std::int64_t m_endNs;
    std::int64_t m_deadlineNs;
    bool m_isJob;
    std::vector<SpikePart> m_course;
    Schedule m_schedule;
    std::map<int, std::size_t> m_pens; ///< Of the program's threads, by their ids.
    QRectF m_plot;
    QStringList m_titles;
    std::vector<std::pair<QRectF, QString>> m_painted;
};

} // namespace latlab::app
