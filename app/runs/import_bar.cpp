#include "app/runs/import_bar.h"

#include "agent/protocol/text.h"
#include "core/analysis/figures.h"
#include "core/import/sample_runs.h"
#include "core/lab/agent_call.h"

#include <QFileDialog>
#include <QMimeData>

namespace latlab::app {

ImportBar::ImportBar(Library& library, Imported imported)
    : m_library(library), m_imported(std::move(imported)), m_choices(buildChoices()) {
    QPushButton* cancel = makeButton("Cancel", "cancelImport", "link");
    m_working->setObjectName("importing");
    m_working->setProperty("role", "notice");
    m_bar->setTextVisible(false);
    auto* row = makeLayout<QHBoxLayout>(m_working, 6, 10);
    row->addWidget(m_status);
    row->addWidget(m_bar, 1);
    row->addWidget(cancel);
    auto* layout = makeLayout<QVBoxLayout>(this, 0, 4);
    for (QWidget* part : std::initializer_list<QWidget*>{m_working, m_failure, m_choices}) {
        layout->addWidget(part);
    }
    m_ticker.setInterval(100);
    connect(&m_ticker, &QTimer::timeout, this, &ImportBar::showProgress);
    connect(cancel, &QPushButton::clicked, this, [this] { m_progress->cancelled = true; });
    hide();
}

ImportBar::~ImportBar() {
    if (m_progress) {
        m_progress->cancelled = true;
    }
}

QWidget* ImportBar::buildChoices() {
    m_unit->setObjectName("importUnit");
    m_unit->setAccessibleName("Unit");
    m_unit->setToolTip(tip("The unit of the numbers, where the file names none."));
    m_unit->addItem("Unit: by the file");
    for (const auto& [name, ns] : {std::pair("Nanoseconds", 1),
                                   {"Microseconds", 1000},
                                   {"Milliseconds", 1'000'000},
                                   {"Seconds", 1'000'000'000}}) {
        m_unit->addItem(name, ns);
    }
    m_layout->setObjectName("importLayout");
    m_layout->setAccessibleName("Layout");
    m_layout->setToolTip(
        tip("Whether a row of bare numbers is one sample, or the count of a bin."));
    m_layout->addItems({"Layout: by the file", "Samples", "Bins and counts", "Latency Box"});
    QPushButton* again = makeButton("Import again", "importAgain");
    connect(again, &QPushButton::clicked, this, [this] {
        ImportRequest request = *m_request;
        request.options.unitNs = m_unit->currentIndex() > 0
                                     ? std::optional<std::int64_t>(m_unit->currentData().toInt())
                                     : std::nullopt;
        request.options.layout = static_cast<ImportOptions::Layout>(m_layout->currentIndex());
        begin(std::move(request), m_replaced);
    });
    auto* choices = new QFrame;
    choices->setProperty("role", "notice");
    auto* row = makeLayout<QHBoxLayout>(choices, 6, 8);
    row->addWidget(makeLabel("The file leaves open how to read it. You can settle that:"), 1);
    row->addWidget(m_unit);
    row->addWidget(m_layout);
    row->addWidget(again);
    return choices;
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
    // A web page's text comes with its blanks made unbreakable.
    request.pasted =
        request.paths.empty() ? data.text().replace(QChar::Nbsp, ' ').toStdString() : "";
    if (request.paths.empty() && trimmed(request.pasted).empty() && !m_ticker.isActive()) {
        end(usageFailure("empty-file", "There is no text or file to import.",
                         "Copy a tool's output, or its file, first."),
            false);
        return;
    }
    begin(std::move(request));
}

void ImportBar::begin(ImportRequest request, std::vector<std::int64_t> replaced) {
    if (m_ticker.isActive()) {
        m_failure->showFailure(
            usageFailure("busy", "Another import is going on.", "Wait for it, or cancel it."));
        return;
    }
    if (!request.options.unitNs && request.options.layout == ImportOptions::Layout::Automatic) {
        m_unit->setCurrentIndex(0);
        m_layout->setCurrentIndex(0);
    }
    m_request = std::make_shared<ImportRequest>(std::move(request));
    m_replaced = std::move(replaced);
    m_progress = std::make_shared<Progress>();
    m_failure->hide();
    m_choices->hide();
    m_working->show();
    showProgress();
    show();
    m_ticker.start();
    const auto read = [request = m_request, progress = m_progress] {
        return std::make_shared<std::vector<WholeRun>>(
            request->read([&](std::size_t path, std::uint64_t done, std::uint64_t size) {
                if (progress->cancelled) {
                    throw usageFailure("cancelled", "Stopped.", "");
                }
                progress->path = path;
                progress->done = done;
                progress->size = size;
            }));
    };
    inBackground(
        this, read, [this](const auto& runs) { store(runs); },
        [this](const Failure& failure) {
            end(failure.id == "cancelled" ? std::nullopt : std::optional(failure),
                optionsCanSettle(failure.id) || !m_replaced.empty());
        });
}

void ImportBar::store(const std::shared_ptr<std::vector<WholeRun>>& runs) {
    const bool inDoubt = std::ranges::any_of(*runs, [](const WholeRun& whole) {
        return std::ranges::any_of(whole.run.warnings, optionsCanSettle, &Warning::id);
    });
    const auto add = [runs, replaced = m_replaced](Store& store) {
        for (std::size_t i = 0; i < replaced.size() && replaced.size() == runs->size(); ++i) {
            const Run old = store.loadRun(replaced[i], Store::Detail::Totals);
            Run& run = (*runs)[i].run; // what the user wrote on it meanwhile stays
            std::tie(run.name, run.tags, run.notes) = std::tie(old.name, old.tags, old.notes);
        }
        store.deleteRuns(replaced);
        try {
            auto added = store.addRuns(*runs);
            store.purgeRuns(replaced);
            return added;
        } catch (...) {
            store.restoreRuns(replaced);
            throw;
        }
    };
    const auto added = [this, inDoubt](const std::vector<Store::Added>& all) {
        m_replaced.clear();
        for (const auto& [id, wasHere] : all) {
            m_replaced.insert(m_replaced.end(), wasHere ? 0 : 1, id);
        }
        end(std::nullopt, inDoubt && !m_replaced.empty());
        m_imported(all);
    };
    m_library.ask(this, add, added, [this](const Failure& failure) { end(failure, false); });
}

void ImportBar::showProgress() {
    const std::vector<std::string>& paths = m_request->paths;
    const QString name = paths.empty()
                             ? "the pasted text"
                             : QFileInfo(qs(printable(paths.at(m_progress->path)))).fileName();
    const std::uint64_t size = m_progress->size;
    m_status->setText("Reading " + fontMetrics().elidedText(name, Qt::ElideMiddle, 300) + ", " +
                      qs(grouped(m_progress->done / 1'000'000)) + " MB");
    m_bar->setRange(0, size > 0 ? 1000 : 0);
    m_bar->setValue(size > 0 ? static_cast<int>(m_progress->done * 1000 / size) : 0);
}

void ImportBar::end(const std::optional<Failure>& failure, bool offerChoices) {
    m_ticker.stop();
    m_working->hide();
    m_failure->showFailure(failure);
    m_choices->setVisible(offerChoices);
    setVisible(failure || offerChoices);
}

void ImportBar::dismiss() {
    setVisible(m_ticker.isActive());
}

} // namespace latlab::app
