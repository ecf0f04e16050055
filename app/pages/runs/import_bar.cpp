#include "app/pages/runs/import_bar.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/import/sample_runs.h"
#include "core/util/background.h"

#include <QFileDialog>
#include <QMimeData>

namespace latlab::app {

ImportBar::ImportBar(DatabaseThread& database, Imported imported)
    : m_database(database), m_imported(std::move(imported)) {
    QPushButton* cancel = makeButton("Cancel", "cancelImport", "link");
    m_working->setProperty("role", "notice");
    makeRow(m_working, 6, 10, {m_status, {m_bar, 1}, cancel});
    makeColumn(this, 0, 4, {m_working, m_failure});
    m_ticker.setInterval(100);
    connect(&m_ticker, &QTimer::timeout, this, &ImportBar::showProgress);
    connect(cancel, &QPushButton::clicked, this, [this] { end(std::nullopt); });
    hide();
}

ImportBar::~ImportBar() {
    if (m_progress) {
        m_progress->cancelled = true;
    }
}

void ImportBar::chooseFiles() {
    auto* dialog = new QFileDialog(parentWidget(), "Import results");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& files) {
        ImportRequest request;
        std::ranges::transform(files, std::back_inserter(request.paths), &QString::toStdString);
        begin(std::move(request));
    });
    dialog->open();
}

void ImportBar::importSamples() {
    begin(sampleRuns());
}

void ImportBar::importData(const QMimeData& data) {
    ImportRequest request;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            request.paths.push_back(url.toLocalFile().toStdString());
        }
    }
    // Text copied from a web page contains non-breaking spaces.
    request.pasted =
        request.paths.empty() ? data.text().replace(QChar::Nbsp, ' ').toStdString() : "";
    if (request.paths.empty() && trimmed(request.pasted).empty() && !m_request) {
        end(usageFailure("empty-file", "There is no text or file to import.",
                         "Copy a tool's output, or its file, first."));
        return;
    }
    begin(std::move(request));
}

void ImportBar::begin(ImportRequest request) {
    if (m_request) {
        m_failure->showFailure(
            usageFailure("busy", "Another import is in progress.", "Wait for it, or cancel it."));
        show();
        return;
    }
    m_request = std::make_shared<ImportRequest>(std::move(request));
    m_file = 0;
    m_runs = std::make_shared<std::vector<WholeRun>>();
    m_chosen.clear();
    m_usesChosen = false;
    m_failure->hide();
    read(m_request->options);
}

void ImportBar::read(const ImportOptions& options) {
    if (m_progress) {
        m_progress->cancelled = true;
    }
    m_progress = std::make_shared<Progress>();
    m_ticker.start();
    if (!m_preview) {
        m_working->show();
        showProgress();
        show();
    }
    const auto job = [request = m_request, file = m_file, options, progress = m_progress] {
        const auto watch = [progress](std::uint64_t done, std::uint64_t size) {
            if (progress->cancelled) {
                throw usageFailure("cancelled", "Stopped.", "");
            }
            progress->done = done;
            progress->size = size;
        };
        auto reading = std::make_shared<ImportReading>();
        try {
            reading->runs = importRuns(request->source(file, watch), options, &reading->questions);
        } catch (const Failure& failure) {
            reading->failure = failure;
        }
        return reading;
    };
    inBackground(
        this, job,
        [this, options, progress = m_progress](const std::shared_ptr<ImportReading>& reading) {
            if (!progress->cancelled) {
                takeReading(reading, options);
            }
        },
        [this](const Failure& failure) { end(failure); });
}

void ImportBar::takeReading(const std::shared_ptr<ImportReading>& reading,
                            const ImportOptions& options) {
    m_ticker.stop();
    m_reading = reading;
    const auto& [table, needsUnit] = reading->questions;
    const bool isSettled = !reading->failure && !needsUnit;
    if (m_preview) {
        m_preview->showReading(*reading);
    } else if (table && !m_usesChosen && m_chosen.contains(table->titles)) {
        m_usesChosen = true;
        read(m_chosen.at(table->titles));
    } else if (needsUnit || (table && !table->isKnownFormat && !(m_usesChosen && isSettled))) {
        preview(options);
    } else if (reading->failure) {
        Failure failure = *reading->failure;
        failure.fix += m_request->size() > 1 ? " None of the files was imported." : "";
        end(failure);
    } else {
        keepReading();
    }
}

void ImportBar::preview(const ImportOptions& options) {
    hide();
    const QString place = m_request->size() > 1
                              ? QString(" (file %1 of %2)").arg(m_file + 1).arg(m_request->size())
                              : "";
    m_preview = new ImportPreview(parentWidget(), fileName() + place, options, *m_reading,
                                  [this](const ImportOptions& changed) { read(changed); });
    connect(m_preview, &QDialog::rejected, this, [this] {
        m_preview = nullptr;
        end(std::nullopt);
    });
    connect(m_preview, &QDialog::accepted, this, [this] {
        const auto& table = m_reading->questions.table;
        if (table && std::ranges::count(table->titles, "") < std::ssize(table->titles)) {
            m_chosen[table->titles] = m_preview->options();
        }
        m_preview = nullptr;
        m_usesChosen = true;
        keepReading();
    });
}

void ImportBar::keepReading() {
    const bool wasPreviewed = std::exchange(m_usesChosen, false);
    for (WholeRun& whole : m_reading->runs) {
        std::erase_if(whole.run.warnings, [&](const Warning& warning) {
            return wasPreviewed && isSettledByPreview(warning.id);
        });
        m_runs->push_back(std::move(whole));
    }
    if (m_file + 1 < m_request->size()) {
        ++m_file;
        read(m_request->options);
    } else {
        store();
    }
}

void ImportBar::store() {
    m_database.ask(
        this, [runs = m_runs](RunWriter store) { return store.addRuns(*runs); },
        [this](const std::vector<RunWriter::Added>& added) {
            end(std::nullopt);
            m_imported(added);
        },
        [this](const Failure& failure) { end(failure); });
}

QString ImportBar::fileName() const {
    const std::vector<std::string>& paths = m_request->paths;
    return paths.empty()
               ? "the pasted text"
               : fontMetrics().elidedText(QFileInfo(qs(printable(paths.at(m_file)))).fileName(),
                                          Qt::ElideMiddle, 300);
}

void ImportBar::showProgress() {
    const std::uint64_t size = m_progress->size;
    const QString done = qs(grouped(m_progress->done / 1'000'000)) + " MB";
    m_status->setText("Reading " + fileName() + ", " + done);
    m_bar->setRange(0, size > 0 ? 1000 : 0);
    m_bar->setValue(size > 0 ? static_cast<int>(m_progress->done * 1000 / size) : 0);
    if (m_preview) {
        m_preview->showProgress("Reading, " + done);
    }
}

void ImportBar::end(const std::optional<Failure>& failure) {
    if (m_progress) {
        m_progress->cancelled = true;
    }
    if (m_preview) {
        std::exchange(m_preview, nullptr)->deleteLater();
    }
    m_ticker.stop();
    m_request.reset();
    m_reading.reset();
    m_runs.reset();
    m_working->hide();
    m_failure->showFailure(failure);
    setVisible(failure.has_value());
}

void ImportBar::dismiss() {
    setVisible(m_ticker.isActive() && !m_preview);
}

} // namespace latlab::app
