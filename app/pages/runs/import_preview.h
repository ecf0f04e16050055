// Shows how a table will be read, before it is stored, and lets the user change that. For other
// files it only asks for the unit, if the file does not state it.
#pragma once

#include "app/widgets/banner.h"
#include "core/import/import.h"

#include <QDialog>
#include <QTableWidget>

namespace latlab::app {

/// The outcome of reading one file with some options.
struct ImportReading {
    std::vector<WholeRun> runs;
    std::optional<Failure> failure;
    ImportQuestions questions;
};

/// Whether a warning only reports a guess that the user has already seen in the preview.
bool isSettledByPreview(const std::string& warningId);

class ImportPreview : public QDialog {
public:
    using Changed = std::function<void(const ImportOptions&)>;

    /// It opens at once, and deletes itself when it is closed.
    ImportPreview(QWidget* parent, const QString& fileName, ImportOptions options,
                  const ImportReading& first, Changed changed);

    void showProgress(const QString& text);
    void showReading(const ImportReading& reading);
    [[nodiscard]] const ImportOptions& options() const { return m_options; }

private:
    QLayout* buildChoices(bool isTable);
    void showRows(const TableOutline& table);
    void showChoices(const TableOutline& table);
    void showResult(const ImportReading& reading);
    void chooseColumn(int column);
    void change();

    ImportOptions m_options;
    Changed m_changed;
    std::vector<std::string> m_titles;
    QTableWidget* m_rows = named(new QTableWidget, "previewRows", "The first rows");
    QComboBox* m_column = makeComboBox();
    QComboBox* m_unit = makeComboBox();
    QComboBox* m_layout = makeComboBox();
    QComboBox* m_mark = makeComboBox();
    QLabel* m_result = named(makeHeading({}, 1.3), "previewResult");
    Banner* m_notes = new Banner("previewNotes");
    QPushButton* m_accept = makeButton("Import", "acceptImport", "primary");
};

} // namespace latlab::app
