// The choices of an export: its format, and the settings of its figure or its report.
#pragma once

#include "app/figures/exporting.h"

namespace latlab::app {

class CurveList;

/// A box with an entry for no reference, followed by each of allReferences().
QComboBox* makeReferenceBox();
const Reference* chosenReference(const QComboBox* box);

class ExportForm : public QWidget {
public:
    /// The runs must outlive it.
    ExportForm(std::span<const Run> runs, const TypedFigure& start, std::function<void()> changed);

    [[nodiscard]] const ExportFormatInfo& format() const;
    void setFormat(ExportFormat format);
    /// As typed, without the settings that the format does not use.
    [[nodiscard]] TypedFigure typed() const;
    [[nodiscard]] const TypedFigure& allTyped() const { return m_typed; }
    void fill(const TypedFigure& typed);
    [[nodiscard]] CurveList& curves() const { return *m_curves; }

private:
    struct Field {
        const FigureSetting* setting;
        QWidget* editor;
        QWidget* row;
    };

    QWidget* makeEditor(const FigureSetting& setting);
    QWidget* withBrowseButton(QLineEdit* line);
    void take(const std::string& name, std::vector<std::string> values);
    [[nodiscard]] bool applies(const std::string& name) const;
    void arrange();

    std::function<void()> m_changed;
    TypedFigure m_typed;
    bool m_isCompared;
    bool m_hasSpikes;
    QComboBox* m_format;
    QTabWidget* m_tabs = new QTabWidget;
    CurveList* m_curves;
    std::vector<Field> m_fields;
};

} // namespace latlab::app
