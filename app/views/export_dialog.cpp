#include "app/views/export_dialog.h"

#include "app/views/curve_list.h"
#include "app/views/export_preview.h"
#include "core/analysis/comparison.h"
#include "core/export/samples_csv.h"
#include "core/text/run_text.h"
#include "core/text/sample_text.h"
#include "core/util/background.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

constexpr int previewDelayMs = 80;

/// The editor opens as it was left, if it is for the same runs.
struct LastExport {
    std::vector<std::string> runs;
    TypedFigure start;
    TypedFigure typed;
    ExportFormat format = ExportFormat::Png;
};

LastExport& lastExport() {
    static LastExport last;
    return last;
}

} // namespace

ExportDialog::ExportDialog(QWidget* parent, DatabaseThread& database, std::vector<Run> runs,
                           const TypedFigure& start, FigureView view)
    : QDialog(parent), m_database(database),
      m_runs(std::make_shared<std::vector<Run>>(std::move(runs))), m_view(std::move(view)),
      m_form(new ExportForm(*m_runs, start, [this] { m_previewTimer.start(previewDelayMs); })),
      m_preview(new ExportPreview([this] { m_previewTimer.start(previewDelayMs); })) {
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("exportDialog");
    setWindowTitle(m_runs->size() == 1 ? "Export" : QString("Export %1 runs").arg(m_runs->size()));
    m_form->setFixedWidth(
        std::max(fontMetrics().averageCharWidth() * 52, m_form->minimumSizeHint().width()));
    QPushButton* close = makeButton("Close", "closeExport");
    QPushButton* load = makeButton("Open settings…", "openFigure");
    QPushButton* keep = makeButton("Save settings…", "saveFigure");
    load->setToolTip(tip("Applies the saved settings of a figure to these runs."));
    keep->setToolTip(tip("Saves the settings, for other runs or for \"latlab export --figure\"."));
    m_copy->setToolTip(tip("Puts the picture or the text on the clipboard."));
    m_save->setDefault(true);
    makeRow(m_settingsButtons, 0, 8, {load, keep});

    auto* grid = makeLayout<QGridLayout>(this, 16, 12);
    grid->addWidget(m_form, 0, 0);
    grid->addLayout(makeColumn(nullptr, 0, 6, {m_failure, {m_preview, 1}}), 0, 1);
    grid->addLayout(
        makeRow(nullptr, 0, 8, {m_settingsButtons, {m_status, 1}, close, m_copy, m_save}), 1, 0, 1,
        2);

    m_previewTimer.setSingleShot(true);
    connect(&m_previewTimer, &QTimer::timeout, this, &ExportDialog::preview);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(load, &QPushButton::clicked, this, &ExportDialog::openSettings);
    connect(keep, &QPushButton::clicked, this,
            [this] { chooseFile(exportFormatFor("figure", "")); });
    connect(m_copy, &QPushButton::clicked, this, &ExportDialog::copy);
    connect(m_save, &QPushButton::clicked, this, [this] { chooseFile(m_form->format()); });
    if (m_runs->size() > maxCompared) {
        m_runs->size() > maxPlotted ? m_form->setFormat(ExportFormat::Archive)
                                    : m_form->fill({{"plot", {"box"}}});
    }
    if (LastExport& last = lastExport(); last.runs == transformed(*m_runs, &Run::uuid)) {
        for (const auto& [name, values] : start) { // what has changed in the view since
            last.typed[name] = last.start[name] == values ? last.typed[name] : values;
        }
        std::erase_if(last.typed, [&](const auto& entry) {
            return last.start.contains(entry.first) && !start.contains(entry.first);
        });
        m_form->fill(last.typed);
        m_form->setFormat(last.format);
    }
    connect(this, &QDialog::finished, this, [this, start] {
        lastExport() = {transformed(*m_runs, &Run::uuid), start, m_form->allTyped(),
                        m_form->format().format};
    });
    resize(QSize(1240, 700).boundedTo(screen()->availableSize() - QSize(40, 60)));
    open();
}

OnFailure ExportDialog::showFailure() {
    return [this](const Failure& failure) {
        m_status->clear();
        m_failure->showFailure(failure);
    };
}

bool ExportDialog::preview() {
    m_previewTimer.stop();
    const ExportFormat format = m_form->format().format;
    const TypedFigure typed = m_form->typed();
    ++m_previewNumber;
    // A message about a file stays until the settings change. Showing it resizes the preview.
    const std::pair now(&m_form->format(), typed);
    if (std::exchange(m_previewed, now) != now) {
        m_status->clear();
        m_failure->hide();
    }
    m_copy->setVisible(!isReport(format) && !needsDatabase(format));
    m_settingsButtons->setVisible(isOfFigure(format));
    try {
        Figure figure = parseFigure(typed);
        figure.view = m_view;
        const auto content = isOfFigure(format) || isReport(format)
                                 ? std::make_shared<FigureContent>(*m_runs, figure)
                                 : nullptr;
        if (content) {
            m_form->curves().follow(*content);
        }
        isReport(format)    ? m_preview->showPages(reportPages(*m_runs, figure))
        : isPicture(format) ? m_preview->showFigure(content)
                            : previewText();
    } catch (const Failure& failure) {
        m_preview->setOutdated();
        showFailure()(failure);
        return false;
    }
    return true;
}

void ExportDialog::previewText() {
    const ExportFormat format = m_form->format().format;
    m_preview->showText({}, false);
    if (format == ExportFormat::Archive) {
        std::string text =
            "Each complete run, for a colleague to import: its histograms, timeline, raw samples, "
            "settings, loads, checklist and notes. That includes the target's name, its kernel's "
            "command line, the names of its threads and the output of a command load.\n";
        for (const Run& run : *m_runs) {
            text += '\n' + runTitle(run);
        }
        m_preview->showText(text, false);
    } else if (format == ExportFormat::Samples) {
        requireRawSamples(*m_runs);
        m_preview->showText("A row for each raw sample, with the columns time_ns, series, cpu and "
                            "latency_ns.\n\nRaw samples: " +
                                keptSamplesText(m_runs->front()) + '.',
                            false);
    } else {
        const auto show = [this, format, number = m_previewNumber](const std::string& text) {
            if (number == m_previewNumber) {
                m_preview->showText(text, format != ExportFormat::Caption &&
                                              format != ExportFormat::Json &&
                                              format != ExportFormat::OtherData);
            }
        };
        inBackground(this, prepareExport(m_runs, m_form->format(), m_form->typed(), m_view), show,
                     showFailure());
    }
}

void ExportDialog::beginWork() {
    ++m_working;
    m_failure->hide();
    m_status->setText("Working…");
}

void ExportDialog::endWork(const std::optional<Failure>& failure) {
    if (failure) {
        m_closing = false;
        showFailure()(*failure);
    }
    if (--m_working == 0 && m_closing) {
        reject();
    }
}

void ExportDialog::reject() {
    m_closing = true;
    if (m_working == 0) {
        QDialog::reject();
    }
}

void ExportDialog::chooseFile(const ExportFormatInfo& format) {
    if (!preview()) { // the settings are wrong, and it says how
        return;
    }
    const QString stem = m_runs->size() > 1 ? "runs" : QString("run-%1").arg(m_runs->front().id);
    const bool sharesExtension =
        &exportFormatFor("", std::string("a.") + format.extension) != &format;
    auto* dialog = new QFileDialog(
        this, "Export",
        stem +
            (isReport(format.format) ? "-report"
             : sharesExtension       ? QString('-') + format.name
                                     : "") +
            '.' + format.extension,
        QString("%1 (*.%2)").arg(QString(format.title).section(" (", 0, 0), format.extension));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(format.extension);
    connect(dialog, &QFileDialog::fileSelected, this, [this, &format](const QString& path) {
        // The format follows an extension that the user typed.
        const QString suffix = QFileInfo(path).suffix().toLower();
        const auto* typed = std::ranges::find(
            exportFormats, suffix, [](const auto& info) { return QString(info.extension); });
        const bool isOther = &format == &m_form->format() && suffix != format.extension &&
                             typed != exportFormats.end();
        if (isOther) {
            m_form->setFormat(typed->format);
        }
        saveTo(path, isOther ? *typed : format);
    });
    dialog->open();
}

void ExportDialog::saveTo(const QString& path, const ExportFormatInfo& format) {
    if (m_previewTimer.isActive()) { // a later preview would erase the message about the result
        preview();
    }
    const auto saved = [this, path](bool /*whole*/) {
        m_status->setText("Saved " + fontMetrics().elidedText(path, Qt::ElideMiddle, width() / 3));
        endWork({});
    };
    const auto failed = [this](const Failure& failure) { endWork(failure); };
    beginWork();
    try {
        if (needsDatabase(format.format)) {
            m_database.ask(
                this,
                [runs = m_runs, path, &format](Database& database) {
                    saveInParts(path.toStdString(), [&](const ByteSink& sink) {
                        writeStored(database, *runs, format.format, sink);
                    });
                    return true;
                },
                saved, failed);
        } else {
            inBackground(
                this,
                [path, make = prepareExport(m_runs, format, m_form->typed(), m_view)] {
                    saveFile(path.toStdString(), make());
                    return true;
                },
                saved, failed);
        }
    } catch (const Failure& failure) {
        failed(failure);
    }
}

void ExportDialog::openSettings() {
    auto* dialog = new QFileDialog(this, "Open settings", {}, "Settings of a figure (*.latfig)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
        try {
            const auto [typed, runs] = readFigureFile(path.toStdString());
            // The present settings stay if these do not suit the runs.
            const FigureContent check(*m_runs, parseFigure(typed));
            m_form->fill(typed);
            preview();
            m_status->setText(runs == transformed(*m_runs, &Run::uuid)
                                  ? ""
                                  : "These settings were made for other runs. Check the names.");
        } catch (const Failure& failure) {
            showFailure()(failure);
        }
    });
    dialog->open();
}

void ExportDialog::copy() {
    const ExportFormat format = m_form->format().format;
    const auto failed = [this](const Failure& failure) { endWork(failure); };
    beginWork();
    try {
        const auto image = isPicture(format) ? prepareExport(m_runs, exportFormatFor("png", ""),
                                                             m_form->typed(), m_view)
                                             : nullptr;
        const auto make =
            [image, own = format == ExportFormat::Png
                              ? image
                              : prepareExport(m_runs, m_form->format(), m_form->typed(), m_view)] {
                return std::pair(image ? QImage::fromData(QByteArray::fromStdString(image()))
                                       : QImage(),
                                 QByteArray::fromStdString(own()));
            };
        inBackground(
            this, make,
            [this, format](const std::pair<QImage, QByteArray>& made) {
                auto* data = new QMimeData;
                made.first.isNull() ? data->setText(made.second) : data->setImageData(made.first);
                if (format == ExportFormat::Svg || format == ExportFormat::Pdf) {
                    data->setData(format == ExportFormat::Svg ? "image/svg+xml" : "application/pdf",
                                  made.second);
                }
                QGuiApplication::clipboard()->setMimeData(data);
                m_status->setText("Copied to the clipboard");
                endWork({});
            },
            failed);
    } catch (const Failure& failure) {
        failed(failure);
    }
}

} // namespace latlab::app
