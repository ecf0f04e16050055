#include "app/views/curve_list.h"

#include "agent/common/util/text.h"
#include "app/widgets/theme.h"
#include "core/analysis/comparison.h"
#include "core/util/lists.h"
#include <QColorDialog>
#include <numeric>
#include <set>

namespace latlab::app {

CurveList::CurveList(std::span<const Run> runs, TypedFigure& typed, std::function<void()> changed)
    : m_runs(runs), m_typed(typed), m_changed(std::move(changed)),
      m_column(makeLayout<QVBoxLayout>(nullptr, 0, 4)) {
    for (const std::string& name : sharedSeriesNames(runs)) {
        QAction* action = m_series->addAction(qs(name).replace('&', "&&"));
        action->setData(qs(name));
        action->setCheckable(true);
    }
    connect(m_series, &QMenu::triggered, this, &CurveList::chooseSeries);
    QPushButton* series = makeButton("Series", "export.series");
    series->setMenu(m_series);
    series->setToolTip(tip(runs.size() > 1 ? "The series that stands for each run."
                                           : "The series that get a curve."));
    makeColumn(this, 0, 6, {series, m_column});
}

void CurveList::chooseSeries(const QAction* chosen) {
    std::vector<std::string> names;
    for (const QAction* action : m_series->actions()) {
        if (m_runs.size() > 1 ? action == chosen : action->isChecked()) {
            names.push_back(action->data().toString().toStdString());
        }
    }
    m_typed["series"] = names;
    if (m_runs.size() == 1) { // these were for other curves
        for (const char* setting : {"label", "colour", "order"}) {
            m_typed.erase(setting);
        }
    }
    m_changed();
}

void CurveList::setEntry(const char* setting, std::size_t row, const std::string& value) {
    std::vector<std::string>& values = m_typed[setting];
    values.resize(std::max(values.size(), m_order.at(row) + 1), "auto");
    values[m_order[row]] = value.empty() ? "auto" : value;
    m_changed();
}

void CurveList::addRow() {
    const std::size_t row = m_rows.size();
    const QString number = QString::number(row + 1);
    const Row& added = m_rows.emplace_back(
        Row{new QWidget,
            named(makeButton({}, ""), "export.colour" + number, "Colour of curve " + number),
            named(new QLineEdit, "export.label" + number, "Name of curve " + number),
            named(makeButton("↑", ""), "export.up" + number, "Move curve " + number + " up")});
    added.name->setMaxLength(80);
    added.colour->setToolTip(tip("The curve's colour."));
    added.up->setToolTip(tip("Moves the curve up."));
    added.up->setEnabled(row > 0);
    makeRow(added.widget, 0, 4, {added.colour, {added.name, 1}, added.up});
    m_column->addWidget(added.widget);
    connect(added.name, &QLineEdit::textEdited, this,
            [this, row](const QString& text) { setEntry("label", row, text.toStdString()); });
    connect(added.up, &QPushButton::clicked, this, [this, row] {
        std::swap(m_order.at(row - 1), m_order.at(row));
        m_typed["order"] = {
            join(transformed(m_order, [](std::size_t i) { return std::to_string(i + 1); }), ",")};
        m_changed();
    });
    connect(added.colour, &QPushButton::clicked, this, [this, row] {
        auto* dialog = new QColorDialog(m_colours.at(row), this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QColorDialog::colorSelected, this, [this, row](const QColor& colour) {
            setEntry("colour", row, colour.name().toStdString());
        });
        dialog->open();
    });
}

void CurveList::follow(const FigureContent& content) {
    const Figure& figure = content.figure;
    m_order.resize(std::min(content.curves.size(), maxPlotted));
    std::iota(m_order.begin(), m_order.end(), 0);
    m_order = figure.order.empty() ? m_order : figure.order;
    m_colours = transformed(content.curves, [](const Curve& curve) { return curve.pen.color(); });
    while (m_rows.size() < m_order.size()) {
        addRow();
    }
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        const auto& [widget, colour, name, up] = m_rows[row];
        widget->setVisible(row < m_order.size());
        if (row < m_order.size()) {
            const QString label =
                qs(m_order[row] < figure.labels.size() ? figure.labels[m_order[row]] : "");
            colour->setIcon(swatchIcon(content.curves[row].pen));
            name->setPlaceholderText(qs(content.curves[row].name));
            if (name->text().trimmed() != label && name->text() != "auto") {
                name->setText(label);
            }
        }
    }
    std::set<std::string> shown;
    for (const Curve& curve : content.curves) {
        const Run& run = content.runs[content.isCompared() ? curve.position : 0];
        const std::string name = content.isCompared() ? run.compared.series
                                 : curve.position < run.series.size()
                                     ? run.series[curve.position].info.name
                                     : "";
        shown.insert(name.empty() ? "All" : name);
    }
    for (QAction* action : m_series->actions()) {
        action->setChecked(shown.contains(action->data().toString().toStdString()));
    }
}

} // namespace latlab::app
