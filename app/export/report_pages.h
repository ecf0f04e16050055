// A report on A4 pages, with its plots as vectors.
#pragma once

#include "app/export/sheet.h"

#include <QTextDocument>

namespace latlab::app {

struct ReportPlot {
    SheetOptions options;
    QSize size;
};
/// The histogram, the tail and, where the run has them, the timeline and the worst spike.
std::vector<ReportPlot> reportPlots(std::span<const Run> runs, SheetOptions options);

class ReportPages {
public:
    /// The runs must outlive it.
    ReportPages(std::span<const Run> runs, const SheetOptions& options);

    std::string pdf();
    /// The first few pages, one under the other.
    QImage preview(int width);

private:
    void paintPage(QCPPainter& painter, int page);

    std::span<const Run> m_runs;
    std::vector<ReportPlot> m_plots;
    std::vector<QTextBlock> m_places;
    QTextDocument m_document;
};

} // namespace latlab::app
