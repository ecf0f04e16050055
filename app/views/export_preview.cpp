#include "app/views/export_preview.h"

#include "app/figures/figure_text.h"
#include "core/util/wording.h"

namespace latlab::app {

ExportPreview::ExportPreview(std::function<void()> changed) : m_changed(std::move(changed)) {
    m_picture->setAlignment(Qt::AlignCenter);
    m_scroller->setWidget(m_picture);
    m_scroller->setWidgetResizable(true);
    m_text->setReadOnly(true);
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_pages->addWidget(m_scroller);
    m_pages->addWidget(m_text);
    m_caption->setReadOnly(true);
    m_caption->setTabChangesFocus(true);
    m_caption->setFixedHeight(3 * (fontMetrics().lineSpacing() + 1) + 22);
    m_fit->setChecked(true);
    m_fit->setToolTip(
        tip("Fills the preview. When off, the figure has its true size on this screen."));
    m_grey->setToolTip(tip("Shows how it looks when printed in grey. The file keeps its colours."));
    for (QCheckBox* box : {m_fit, m_grey}) {
        connect(box, &QCheckBox::clicked, this, m_changed);
    }
    QPushButton* copy = makeButton("Copy caption", "copyCaption");
    connect(copy, &QPushButton::clicked, this, [this, copy] {
        QGuiApplication::clipboard()->setText(m_caption->toPlainText());
        copy->setMinimumWidth(copy->width());
        copy->setText("Copied");
        QTimer::singleShot(1500, copy, [copy] { copy->setText("Copy caption"); });
    });
    makeRow(m_below, 0, 8, {{m_caption, 1}, {copy, 0, Qt::AlignTop}});
    makeColumn(this, 0, 6,
               {{m_pages, 1}, makeRow(nullptr, 0, 12, {{m_scale, 1}, m_fit, m_grey}), m_below});
}

void ExportPreview::resizeEvent(QResizeEvent* /*event*/) {
    m_changed();
}

QSize ExportPreview::room() const {
    return (m_pages->size() - QSize(24, 24)).expandedTo({1, 1}) * devicePixelRatioF();
}

void ExportPreview::showImage(QImage image, bool isFigure) {
    image.setDevicePixelRatio(devicePixelRatioF());
    m_picture->setEnabled(true);
    m_picture->setPixmap(QPixmap::fromImage(std::move(image)));
    m_pages->setCurrentWidget(m_scroller);
    for (QWidget* part : std::initializer_list<QWidget*>{m_below, m_fit, m_grey}) {
        part->setVisible(isFigure);
    }
}

void ExportPreview::showFigure(const std::shared_ptr<const FigureContent>& content) {
    if (std::exchange(m_style, content->figure.style) != content->figure.style) {
        m_fit->setChecked(m_style == Figure::Style::Slide); // a slide has no true size
    }
    m_below->show();
    layout()->activate();
    const PictureSize size = content->size();
    const QSize real =
        (size.inches * screen()->physicalDotsPerInch() * devicePixelRatioF()).toSize();
    const bool fits = m_fit->isChecked() || std::max(real.width(), real.height()) > 8000;
    const QSize shown = (fits ? real.scaled(room(), Qt::KeepAspectRatio) : real).expandedTo({1, 1});
    // Small text is easier to read when it is drawn larger and then scaled down.
    const QImage image = imageOf(sheetOf(content), shown * (shown.width() < 1000 ? 2 : 1))
                             .scaled(shown, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    showImage(m_grey->isChecked() ? image.convertToFormat(QImage::Format_Grayscale8) : image, true);
    m_scale->setText(
        qs(size.text()) +
        QString(" · %1 × %2 pixels · ").arg(size.pixels().width()).arg(size.pixels().height()) +
        (fits ? QString("shown at %1%").arg(100 * shown.width() / real.width())
              : "shown at its true size"));
    m_caption->setPlainText(qs(captionText(*content)).trimmed());
}

void ExportPreview::showPages(ReportPages pages) {
    showImage(pages.preview(room().width()), false);
    m_scale->setText(pages.pageCount() > ReportPages::maxPreviewed
                         ? QString("The preview shows %1 of %2 pages.")
                               .arg(ReportPages::maxPreviewed)
                               .arg(pages.pageCount())
                         : qs(counted(pages.pageCount(), "page")));
}

void ExportPreview::showText(const std::string& text, bool isTable) {
    constexpr std::size_t limit = 60'000;
    showImage({}, false);
    m_scale->clear();
    m_text->setLineWrapMode(isTable ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
    m_text->setPlainText(qs(text.substr(0, limit)) + (text.size() > limit ? "\n…" : ""));
    m_pages->setCurrentWidget(m_text);
}

} // namespace latlab::app
