// Shows a figure at its true size, the pages of a report, or a text.
#pragma once

#include "app/figures/exporting.h"
#include "app/widgets/widgets.h"

namespace latlab::app {

class ExportPreview : public QWidget {
public:
    /// `changed` is called when it needs to be filled again.
    explicit ExportPreview(std::function<void()> changed);

    /// Throws if the figure cannot be drawn.
    void showFigure(const std::shared_ptr<const FigureContent>& content);
    void showPages(ReportPages pages);
    void showText(const std::string& text, bool isTable);
    /// What is shown no longer matches the settings.
    void setOutdated() { m_picture->setEnabled(false); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showImage(QImage image, bool isFigure);
    [[nodiscard]] QSize room() const;

    std::function<void()> m_changed;
    QStackedWidget* m_pages = new QStackedWidget;
    QScrollArea* m_scroller = named(new QScrollArea, "previewArea", "Preview");
    QLabel* m_picture = named(makeLabel({}), "preview");
    QPlainTextEdit* m_text = named(new QPlainTextEdit, "textPreview", "Preview");
    QWidget* m_below = new QWidget;
    QLabel* m_scale = makeElided("previewScale", "muted");
    QCheckBox* m_fit = named(new QCheckBox("Fit"), "previewFit");
    QCheckBox* m_grey = named(new QCheckBox("Preview in grey"), "previewGrey");
    QPlainTextEdit* m_caption = named(new QPlainTextEdit, "caption", "Caption");
    Figure::Style m_style = Figure::Style::Slide;
};

} // namespace latlab::app
