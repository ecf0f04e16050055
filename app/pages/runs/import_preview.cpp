#include "app/pages/runs/import_preview.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/import/fields.h"

#include <QHeaderView>
#include <QScreen>

namespace latlab::app {
namespace {

QString columnTitle(const std::vector<std::string>& titles, std::size_t column) {
    return titles[column].empty() ? QString("Column %1").arg(column + 1)
                                  : qs(printable(titles[column], 60));
}

/// Removes the hint about command-line options, because the preview has controls for them.
std::optional<Failure> withoutOptions(std::optional<Failure> failure) {
    if (failure && contains(failure->fix, " (on the command line")) {
        failure->fix = failure->fix.substr(0, failure->fix.find(" (on the command line")) + '.';
    }
    return failure;
}

} // namespace

ImportPreview::ImportPreview(QWidget* parent, const QString& fileName, ImportOptions options,
                             const ImportReading& first, Changed changed)
    : QDialog(parent), m_options(std::move(options)), m_changed(std::move(changed)) {
    const bool isTable = first.questions.table.has_value();
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("importPreview");
    setWindowTitle("Import " + fileName);
    m_rows->setEditTriggers(QTableWidget::NoEditTriggers);
    m_rows->setSelectionMode(QTableWidget::NoSelection);
    m_rows->setFocusPolicy(Qt::NoFocus);
    m_rows->setShowGrid(false);
    m_rows->setWordWrap(false);
    m_rows->verticalHeader()->hide();
    m_rows->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    m_rows->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_accept->setDefault(true);
    QPushButton* cancel = makeButton("Cancel", "cancelPreview");

    const QString introduction =
        isTable ? "The first rows of " + fileName + ". Click the column that holds the latencies."
                : "The unit is not stated in " + fileName + '.';
    auto* buttons = makeRow(nullptr, 0, 8, {{m_result, 1}, cancel, m_accept});
    makeColumn(this, 16, 12,
               {makeParagraph(introduction, "muted"),
                {m_rows, 1},
                buildChoices(isTable),
                m_notes,
                buttons});
    m_rows->setVisible(isTable);

    connect(m_rows, &QTableWidget::cellClicked, this,
            [this](int /*row*/, int column) { chooseColumn(column); });
    connect(m_rows->horizontalHeader(), &QHeaderView::sectionClicked, this,
            &ImportPreview::chooseColumn);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_accept, &QPushButton::clicked, this, &QDialog::accept);
    showReading(first);
    resize(QSize(760, isTable ? 520 : 0).boundedTo(screen()->availableSize() - QSize(40, 60)));
    open();
}

QLayout* ImportPreview::buildChoices(bool isTable) {
    using Layout = ImportOptions::Layout;
    for (const auto& [name, ns] : {std::pair("Nanoseconds", 1),
                                   {"Microseconds", 1000},
                                   {"Milliseconds", 1'000'000},
                                   {"Seconds", 1'000'000'000}}) {
        m_unit->addItem(name, ns);
    }
    for (const auto& [name, layout] : {std::pair("Samples", Layout::Samples),
                                       {"Bins and their counts", Layout::Bins},
                                       {"A Latency Box's counts", Layout::LatencyBox}}) {
        m_layout->addItem(name, static_cast<int>(layout));
    }
    m_mark->addItems({"Point (1,234.5)", "Comma (1.234,5)"});
    auto* grid = makeLayout<QGridLayout>(nullptr, 0, 4);
    grid->setHorizontalSpacing(12);
    int place = 0;
    for (const auto& [box, name, title] : {std::tuple(m_column, "importColumn", "&Column"),
                                           {m_unit, "importUnit", "&Unit"},
                                           {m_layout, "importLayout", "&Layout"},
                                           {m_mark, "importDecimal", "&Decimal mark"}}) {
        QLabel* label = makeLabel(title, "muted");
        label->setBuddy(box);
        box->setObjectName(name);
        box->setAccessibleName(QString(title).remove('&'));
        box->setPlaceholderText("Choose…");
        box->setCurrentIndex(-1);
        grid->addWidget(label, 0, place);
        grid->addWidget(box, 1, place);
        label->setHidden(!isTable && box != m_unit);
        box->setHidden(!isTable && box != m_unit);
        grid->setColumnStretch(place++, isTable || box == m_unit ? 1 : 0);
    }
    connect(m_column, &QComboBox::activated, this, &ImportPreview::chooseColumn);
    connect(m_unit, &QComboBox::activated, this, [this] {
        m_options.unitNs = m_unit->currentData().toInt();
        m_options.overrulesTitles = true;
        change();
    });
    connect(m_layout, &QComboBox::activated, this, [this] {
        m_options.layout = static_cast<Layout>(m_layout->currentData().toInt());
        change();
    });
    connect(m_mark, &QComboBox::activated, this, [this](int index) {
        m_options.decimalComma = index == 1;
        change();
    });
    return grid;
}

void ImportPreview::showRows(const TableOutline& table) {
    m_titles = table.titles;
    const auto columns = static_cast<int>(m_titles.size());
    m_column->clear();
    m_rows->setColumnCount(columns);
    m_rows->setRowCount(static_cast<int>(table.rows.size()));
    for (int column = 0; column < columns; ++column) {
        m_rows->setHorizontalHeaderItem(column,
                                        new QTableWidgetItem(columnTitle(m_titles, column)));
        m_column->addItem(columnTitle(m_titles, column));
        for (int row = 0; row < m_rows->rowCount(); ++row) {
            const std::vector<std::string>& cells = table.rows[row];
            auto* item = new QTableWidgetItem(
                column < std::ssize(cells) ? qs(printable(cells[column], 60)) : QString());
            item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            m_rows->setItem(row, column, item);
        }
        m_rows->resizeColumnToContents(column);
        m_rows->setColumnWidth(column, std::max(m_rows->columnWidth(column) + 24, 120));
    }
}

void ImportPreview::showChoices(const TableOutline& table) {
    QColor wash = palette().color(QPalette::Highlight);
    wash.setAlpha(60);
    for (int column = 0; column < m_rows->columnCount(); ++column) {
        const bool isChosen = std::ranges::count(table.columns, column) > 0;
        for (int row = 0; row < m_rows->rowCount(); ++row) {
            m_rows->item(row, column)->setBackground(isChosen ? QBrush(wash) : QBrush());
        }
    }
    m_column->setPlaceholderText(
        table.columns.size() > 1 ? QString("%1 columns").arg(table.columns.size()) : "Choose…");
    if (table.columns.size() == 1 || m_options.columns.empty()) {
        m_column->setCurrentIndex(table.columns.size() == 1 ? static_cast<int>(table.columns[0])
                                                            : -1);
    }
    m_mark->setCurrentIndex(table.decimalComma ? static_cast<int>(*table.decimalComma) : -1);
    if (m_options.layout == ImportOptions::Layout::Automatic) {
        m_layout->setCurrentIndex(m_layout->findData(static_cast<int>(table.layout)));
    }
    m_unit->setCurrentIndex(
        m_unit->findData(static_cast<int>(m_options.unitNs.value_or(table.unitNs.value_or(0)))));
}

void ImportPreview::showResult(const ImportReading& reading) {
    const bool needsUnit = reading.questions.needsUnit;
    m_accept->setEnabled(!reading.failure && !needsUnit);
    m_unit->setPlaceholderText(needsUnit || reading.failure ? "Choose…" : "As in the file");
    m_mark->setPlaceholderText(
        reading.failure && contains(reading.failure->fix, "decimal mark") ? "Choose…" : "None");
    if (reading.failure) {
        m_result->clear();
        const Failure failure = *withoutOptions(reading.failure);
        // If the controls can fix the failure, show it as a warning and not as an error.
        if (failure.fix != reading.failure->fix) {
            m_notes->showWarnings({{failure.id, failure.message + ' ' + failure.fix}});
        } else {
            m_notes->showFailure(failure);
        }
        return;
    }
    Moments total;
    bool isLowerBound = false;
    std::vector<Warning> warnings = reading.runs.front().run.warnings;
    for (const WholeRun& whole : reading.runs) {
        total.merge(whole.run.totalMoments());
        isLowerBound = isLowerBound || whole.run.maxIsLowerBound();
    }
    std::erase_if(warnings, [](const Warning& one) { return isSettledByPreview(one.id); });
    m_notes->showWarnings(warnings);
    const std::string maximum = total.samples > 0 ? maximumText(total.maxNs, isLowerBound) : "–";
    m_result->setText(qs(counted(total.samples, "sample") +
                         (needsUnit ? ". Choose their unit." : ", maximum " + maximum)));
}

void ImportPreview::showReading(const ImportReading& reading) {
    if (reading.questions.table) {
        if (reading.questions.table->titles != m_titles) { // a comma is now read differently
            showRows(*reading.questions.table);
        }
        showChoices(*reading.questions.table);
    }
    showResult(reading);
}

void ImportPreview::showProgress(const QString& text) {
    m_result->setText(text);
}

void ImportPreview::chooseColumn(int column) {
    m_options.columns = {std::to_string(column + 1)};
    m_column->setCurrentIndex(column);
    if (unitInTitle(m_titles.at(column))) {
        m_options.unitNs.reset();
    }
    change();
}

void ImportPreview::change() {
    m_accept->setEnabled(false);
    m_changed(m_options);
}

bool isSettledByPreview(const std::string& warningId) {
    return warningId == "unit-assumed" || warningId == "layout-assumed" ||
           warningId == "columns-ignored";
}

} // namespace latlab::app
