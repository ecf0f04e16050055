#include "app/pages/runs/filter_bar.h"

#include <QAbstractItemView>
#include <QShortcut>
#include <set>

namespace latlab::app {

FilterBar::FilterBar(const std::function<void()>& changed) {
    m_search->setPlaceholderText("Search names, notes and tags (Ctrl+F)");
    m_search->setToolTip(tip(
        "Every word must occur in a run's name, notes, tags, target, kernel, test or warnings."));
    m_search->setClearButtonEnabled(true);
    auto* layout = makeRow(this, 0, 6, {{m_search, 2}});
    connect(m_search, &QLineEdit::textChanged, this, changed);
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this, [this] {
        m_search->setFocus();
        m_search->selectAll();
    });
    std::size_t position = 0;
    for (const QString name : {"target", "test", "kernel", "tag"}) {
        QComboBox* box = m_boxes.at(position++) = makeComboBox();
        box->setObjectName("filter." + name);
        box->setAccessibleName(name);
        box->setToolTip("Lists only the runs with this " + name + '.');
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->addItem("Any " + name);
        layout->addWidget(box, 1);
        connect(box, &QComboBox::currentIndexChanged, this, changed);
    }
}

void FilterBar::offer(const std::vector<RunSummary>& runs) {
    std::array<std::set<std::string>, 4> values;
    for (const RunSummary& run : runs) {
        values[0].insert(run.target);
        values[1].insert(run.test);
        values[2].insert(run.kernel);
        values[3].insert(run.labels.tags.begin(), run.labels.tags.end());
    }
    for (std::size_t i = 0; i < m_boxes.size(); ++i) {
        QComboBox* box = m_boxes[i];
        const QString chosen = box->currentIndex() > 0 ? box->currentText() : QString();
        values[i].insert(chosen.toStdString()); // a choice stays, even if its last run has gone
        values[i].erase("");
        QStringList wanted{box->itemText(0)};
        std::ranges::transform(values[i], std::back_inserter(wanted), qs);
        QStringList present;
        for (int item = 0; item < box->count(); ++item) {
            present << box->itemText(item);
        }
        if (wanted != present) {
            const QSignalBlocker quiet(box);
            box->clear();
            box->addItems(wanted);
            box->setCurrentIndex(
                static_cast<int>(std::max<qsizetype>(wanted.lastIndexOf(chosen), 0)));
            box->view()->setMinimumWidth(std::min(box->view()->sizeHintForColumn(0) + 20, 500));
        }
    }
}

RunFilter FilterBar::filter() const {
    const auto chosen = [&](std::size_t i) {
        return m_boxes[i]->currentIndex() > 0 ? m_boxes[i]->currentText().toStdString() : "";
    };
    return {m_search->text().trimmed().toStdString(), chosen(0), chosen(1), chosen(2), chosen(3)};
}

void FilterBar::reset() {
    m_search->clear();
    for (QComboBox* box : m_boxes) {
        box->setCurrentIndex(0);
    }
}

} // namespace latlab::app
