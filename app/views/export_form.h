// The choices of an export. Only those that apply to the chosen format are shown.
#pragma once

#include "app/figures/exporting.h"

namespace latlab::app {

/// A box with an entry for no reference, followed by each of allReferences().
QComboBox* makeReferenceBox();
const Reference* chosenReference(const QComboBox* box);

class ExportForm : public QWidget {
public:
    ExportForm(std::span<const Run> runs, const SheetOptions& start, std::function<void()> changed);

    [[nodiscard]] const ExportFormatInfo& format() const;
    void setFormat(ExportFormat format);
    [[nodiscard]] SheetOptions options() const;
    /// Throws for what was typed wrongly.
    [[nodiscard]] PictureSize pictureSize() const;

private:
    void arrange();

    SheetOptions m_start;
    bool m_compared;
    std::map<QWidget*, QLabel*> m_labels;
    QComboBox* m_format;
    QComboBox* m_plot;
    QComboBox* m_reference = makeReferenceBox();
    QLineEdit* m_title = new QLineEdit;
    QLineEdit* m_size = new QLineEdit;
    QLineEdit* m_dpi = new QLineEdit;
    QCheckBox* m_linear = new QCheckBox("Linear latency axis");
    QCheckBox* m_normalised = new QCheckBox("Fractions, not counts");
    QCheckBox* m_stacked = new QCheckBox("Stacked");
    QCheckBox* m_dark = new QCheckBox("Dark");
};

} // namespace latlab::app
