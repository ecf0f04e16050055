// A report or a worksheet on A4 pages, with its plots as vectors.
#pragma once

#include "app/figures/drawing.h"
#include "app/figures/page_breaks.h"

#include <QTextDocument>

namespace latlab::app {

class ReportPages {
public:
    /// `html` builds the report, and puts the markup that it is given in place of each plot.
    ReportPages(std::vector<Drawing> plots,
                const std::function<std::string(const std::vector<std::string>&)>& html,
                FirstPage first = FirstPage::Whole);

    static constexpr int maxPreviewed = 8;

    [[nodiscard]] int pageCount() const { return static_cast<int>(m_pages.size()); }
    std::string pdf();
    /// The first few pages, one under the other.
    QImage preview(int width);

private:
    void paintSpan(QCPPainter& painter, const PageSpan& span, double top);
    void paintPage(QCPPainter& painter, int page);

    std::vector<Drawing> m_plots;
    std::vector<QTextBlock> m_places;
    QTextDocument m_document;
    std::vector<Page> m_pages;
};

} // namespace latlab::app
