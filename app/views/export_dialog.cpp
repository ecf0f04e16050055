#include "app/views/export_dialog.h"

#include "app/figures/report_pages.h"
#include "app/widgets/parts.h"
#include "core/analysis/comparison.h"
#include "core/export/archive.h"
#include "core/store/run_reader.h"
#include "core/text/run_text.h"
#include "core/util/background.h"
#include "core/util/save_file.h"

namespace latlab::app {

ExportDialog::ExportDialog(QWidget* parent, DatabaseThread& database, std::vector<Run> runs,
                           const SheetOptions& start)
    : QDialog(parent), m_database(database),
      m_runs(std::make_shared<std::vector<Run>>(std::move(runs))),
      m_form(new ExportForm(*m_runs, start, [this] { m_previewTimer.start(); })) {
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("exportDialog");
    setWindowTitle(m_runs->size() == 1 ? "Export" : QString("Export %1 runs").arg(m_runs->size()));
    m_picture->setAlignment(Qt::AlignCenter);
    scrollVertically(m_scroller, m_picture);
    m_text->setReadOnly(true);
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_previews->addWidget(m_scroller);
    m_previews->addWidget(m_text);
    m_form->setFixedWidth(fontMetrics().averageCharWidth() * 31);
    QPushButton* close = makeButton("Close", "closeExport");
    m_copy->setToolTip(tip("Puts the picture or the text on the clipboard."));
    m_save->setDefault(true);

    auto* buttons = makeRow(nullptr, 0, 8, {{m_status, 1}, close, m_copy, m_save});
    auto* grid = makeLayout<QGridLayout>(this, 16, 12);
    grid->addWidget(m_form, 0, 0, 2, 1);
    grid->addWidget(m_failure, 0, 1);
    grid->addWidget(m_previews, 1, 1);
    grid->addLayout(buttons, 2, 0, 1, 2);
    grid->setRowStretch(1, 1);

    m_previewTimer.setSingleShot(true);
    m_previewTimer.setInterval(60);
    connect(&m_previewTimer, &QTimer::timeout, this, &ExportDialog::preview);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_copy, &QPushButton::clicked, this, &ExportDialog::copy);
    connect(m_save, &QPushButton::clicked, this, &ExportDialog::chooseFile);
    if (m_runs->size() > maxCompared) {
        m_form->setFormat(ExportFormat::Archive);
    }
    resize(QSize(1180, 640).boundedTo(screen()->availableSize() - QSize(40, 60)));
    open();
}

void ExportDialog::resizeEvent(QResizeEvent* event) {
    QDialog::resizeEvent(event);
    m_previewTimer.start();
}

OnFailure ExportDialog::showFailure() {
    return [this](const Failure& failure) {
        m_status->clear();
        m_failure->showFailure(failure);
    };
}

void ExportDialog::showPicture(QImage image) {
    image.setDevicePixelRatio(devicePixelRatioF());
    m_picture->setPixmap(QPixmap::fromImage(std::move(image)));
    m_previews->setCurrentWidget(m_scroller);
}

void ExportDialog::showText(const std::string& text) {
    constexpr std::size_t limit = 60'000;
    const bool table = m_form->format().format == ExportFormat::Csv;
    m_text->setLineWrapMode(table ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
    m_text->setPlainText(qs(text.substr(0, limit)) + (text.size() > limit ? "\n…" : ""));
    m_previews->setCurrentWidget(m_text);
}

void ExportDialog::preview() {
    const ExportFormat format = m_form->format().format;
    const int number = ++m_previewNumber;
    const QSize room = (m_previews->size() - QSize(24, 24)) * devicePixelRatioF();
    m_failure->hide();
    m_status->clear();
    m_copy->setVisible(!isReport(format) && format != ExportFormat::Archive);
    try {
        if (isReport(format)) {
            requireComparableCount(m_runs->size());
            ReportPages pages = reportPages(*m_runs, m_form->options());
            showPicture(pages.preview(room.width()));
            if (pages.pageCount() > ReportPages::maxPreviewed) {
                m_status->setText(QString("The preview shows %1 of %2 pages.")
                                      .arg(ReportPages::maxPreviewed)
                                      .arg(pages.pageCount()));
            }
        } else if (isPicture(format)) {
            requireComparableCount(m_runs->size());
            showPicture(
                sheetImage(*m_runs, m_form->options(),
                           {m_form->pictureSize().pixels.scaled(room, Qt::KeepAspectRatio)}));
        } else if (format == ExportFormat::Archive) {
            std::string text = "Each complete run, for a colleague to import: its histograms, "
                               "timeline, settings, loads,\n"
                               "checklist and notes. That includes the target's name, its kernel's "
                               "command line, the\n"
                               "names of its threads and the output of a command load.\n";
            for (const Run& run : *m_runs) {
                text += '\n' + runTitle(run);
            }
            showText(text);
        } else {
            showText({});
            const auto show = [this, number](const std::string& text) {
                if (number == m_previewNumber) {
                    showText(text);
                }
            };
            inBackground(this, prepareExport(m_runs, m_form->format(), {}, {}), show,
                         showFailure());
        }
    } catch (const Failure& failure) {
        m_picture->clear();
        showFailure()(failure);
    }
}

void ExportDialog::produce(const std::function<void(const std::string&)>& use,
                           const std::function<void(const std::string&)>& done) {
    const auto failed = [this](const Failure& failure) {
        --m_working;
        m_closing = false;
        showFailure()(failure);
    };
    const auto finish = [this, use, done, failed](const std::function<std::string()>& make) {
        const auto work = [make, use] {
            std::string bytes = make();
            use(bytes);
            return bytes;
        };
        const auto succeeded = [this, done](const std::string& bytes) {
            done(bytes);
            if (--m_working == 0 && m_closing) {
                reject();
            }
        };
        inBackground(this, work, succeeded, failed);
    };
    const auto load = [runs = m_runs](RunReader store) {
        auto whole = std::make_shared<std::vector<WholeRun>>();
        for (const Run& run : *runs) {
            whole->push_back(store.loadWhole(run.id));
        }
        return whole;
    };
    if (const ExportFormat format = m_form->format().format; format != ExportFormat::Archive) {
        finish(prepareExport(m_runs, m_form->format(), m_form->options(), m_form->pictureSize()));
    } else {
        m_database.ask(
            this, load,
            [finish](const auto& whole) { finish([whole] { return archiveOf(*whole); }); }, failed);
    }
    ++m_working;
    m_failure->hide();
    m_status->setText("Working…");
}

void ExportDialog::reject() {
    m_closing = true;
    if (m_working == 0) {
        QDialog::reject();
    }
}

void ExportDialog::chooseFile() {
    const ExportFormatInfo& format = m_form->format();
    const QString stem = m_runs->size() > 1 ? "runs" : QString("run-%1").arg(m_runs->front().id);
    auto* dialog = new QFileDialog(
        this, "Export", stem + (isReport(format.format) ? "-report." : ".") + format.extension,
        QString("%1 (*.%2)").arg(QString(format.title).section(" (", 0, 0), format.extension));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(format.extension);
    connect(dialog, &QFileDialog::fileSelected, this, &ExportDialog::saveTo);
    dialog->open();
}

void ExportDialog::saveTo(const QString& path) {
    // The format follows an extension that the user typed.
    const QString suffix = QFileInfo(path).suffix().toLower();
    const auto* typed = std::ranges::find(exportFormats, suffix,
                                          [](const auto& info) { return QString(info.extension); });
    if (suffix != m_form->format().extension && typed != exportFormats.end()) {
        m_form->setFormat(typed->format);
    }
    if (m_previewTimer.isActive()) { // a later preview would erase the message about the result
        m_previewTimer.stop();
        preview();
    }
    try {
        produce([path](const std::string& bytes) { saveFile(path.toStdString(), bytes); },
                [this, path](const std::string&) {
                    m_status->setText("Saved " +
                                      fontMetrics().elidedText(path, Qt::ElideMiddle, width() / 2));
                });
    } catch (const Failure& failure) {
        showFailure()(failure);
    }
}

void ExportDialog::copy() {
    const ExportFormat format = m_form->format().format;
    try {
        const QImage image = isPicture(format)
                                 ? sheetImage(*m_runs, m_form->options(), m_form->pictureSize())
                                 : QImage();
        produce([](const std::string&) {},
                [this, image, format](const std::string& bytes) {
                    auto* data = new QMimeData;
                    image.isNull() ? data->setText(qs(bytes)) : data->setImageData(image);
                    if (format == ExportFormat::Svg || format == ExportFormat::Pdf) {
                        data->setData(format == ExportFormat::Svg ? "image/svg+xml"
                                                                  : "application/pdf",
                                      QByteArray::fromStdString(bytes));
                    }
                    QGuiApplication::clipboard()->setMimeData(data);
                    m_status->setText("Copied to the clipboard");
                });
    } catch (const Failure& failure) {
        showFailure()(failure);
    }
}

} // namespace latlab::app
