#include "app/widgets/fact_list.h"

#include "app/widgets/widgets.h"

namespace latlab::app {

FactList::FactList() : m_grid(makeLayout<QGridLayout>(this, 0, 6)) {
    m_grid->setHorizontalSpacing(18);
    m_grid->setColumnStretch(1, 1);
    m_grid->setAlignment(Qt::AlignTop);
}

void FactList::showLines(const Lines& lines) {
    for (; m_rows.size() > lines.size(); m_rows.pop_back()) {
        delete m_rows.back().first;
        delete m_rows.back().second;
    }
    while (m_rows.size() < lines.size()) {
        const int row = static_cast<int>(m_rows.size());
        m_rows.emplace_back(makeLabel({}, "muted"), makeParagraph({}));
        m_grid->addWidget(m_rows.back().first, row, 0, Qt::AlignTop);
        m_grid->addWidget(m_rows.back().second, row, 1);
    }
    for (std::size_t row = 0; row < lines.size(); ++row) {
        m_rows[row].first->setText(qs(lines[row].first));
        m_rows[row].second->setText(qs(lines[row].second));
    }
}

} // namespace latlab::app
