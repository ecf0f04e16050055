// An import in the window: it reads the files one after the other, previews each table, and
// stores all of them or none.
#pragma once

#include "app/pages/runs/import_preview.h"
#include "core/import/import_request.h"
#include "core/store/database_thread.h"
#include "core/store/run_writer.h"

#include <QPointer>
#include <QTimer>
#include <atomic>

class QMimeData;

namespace latlab::app {

class ImportBar : public QWidget {
public:
    using Imported = std::function<void(const std::vector<RunWriter::Added>&)>;

    ImportBar(DatabaseThread& database, Imported imported);
    ~ImportBar() override;

    void chooseFiles();
    void importSamples();
    /// Files, or else text, from a drop or from the clipboard.
    void importData(const QMimeData& data);
    /// Clears the last import's messages, unless that import is still running.
    void dismiss();

private:
    struct Progress {
        std::atomic<bool> cancelled = false;
        std::atomic<std::uint64_t> done = 0;
        std::atomic<std::uint64_t> size = 0;
    };

    void begin(ImportRequest request);
    /// Reads the current file. This replaces any read in progress.
    void read(const ImportOptions& options);
    void takeReading(const std::shared_ptr<ImportReading>& reading, const ImportOptions& options);
    void preview(const ImportOptions& options);
    void keepReading();
    void store();
    [[nodiscard]] QString fileName() const;
    void showProgress();
    void end(const std::optional<Failure>& failure);

    DatabaseThread& m_database;
    Imported m_imported;
    std::shared_ptr<const ImportRequest> m_request; ///< Null between imports.
    std::size_t m_file = 0;
    std::shared_ptr<ImportReading> m_reading;      ///< For the current file.
    std::shared_ptr<std::vector<WholeRun>> m_runs; ///< From the files that were read earlier.
    /// The user's choices for the tables of this import, by their titles.
    std::map<std::vector<std::string>, ImportOptions> m_chosen;
    bool m_usesChosen = false;
    QPointer<ImportPreview> m_preview;
    std::shared_ptr<Progress> m_progress;
    QTimer m_ticker;
    QFrame* m_working = named(new QFrame, "importing");
    QLabel* m_status = makeLabel({});
    QProgressBar* m_bar = makeProgressBar(100);
    Banner* m_failure = new Banner("importFailure");
};

} // namespace latlab::app
