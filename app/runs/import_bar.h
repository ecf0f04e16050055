// An import in the window: it reads the files one after the other, previews each table, and
// stores all of them or none.
#pragma once

#include "app/runs/import_preview.h"
#include "core/import/import_request.h"
#include "core/store/library.h"

#include <QPointer>
#include <QProgressBar>
#include <QTimer>
#include <atomic>

class QMimeData;

namespace latlab::app {

class ImportBar : public QWidget {
public:
    using Imported = std::function<void(const std::vector<Store::Added>&)>;

    ImportBar(Library& library, Imported imported);
    ~ImportBar() override;

    void chooseFiles();
    void importSamples();
    /// Files, or else text, from a drop or from the clipboard.
    void importData(const QMimeData& data);
    /// Clears what the last import left, unless it is still going on.
    void dismiss();

private:
    struct Progress {
        std::atomic<bool> cancelled = false;
        std::atomic<std::uint64_t> done = 0;
        std::atomic<std::uint64_t> size = 0;
    };

    void begin(ImportRequest request);
    /// Reads the current file, in place of any reading that is going on.
    void read(const ImportOptions& options);
    void takeReading(const std::shared_ptr<ImportReading>& reading, const ImportOptions& options);
    void preview(const ImportOptions& options);
    void keepReading();
    void store();
    [[nodiscard]] QString fileName() const;
    void showProgress();
    void end(const std::optional<Failure>& failure);

    Library& m_library;
    Imported m_imported;
    std::shared_ptr<const ImportRequest> m_request; ///< Null between imports.
    std::size_t m_file = 0;
    std::shared_ptr<ImportReading> m_reading;      ///< Of the current file.
    std::shared_ptr<std::vector<WholeRun>> m_runs; ///< Of the files before it.
    /// The user's choices for the tables of this import, by their titles.
    std::map<std::vector<std::string>, ImportOptions> m_chosen;
    bool m_usesChosen = false;
    QPointer<ImportPreview> m_preview;
    std::shared_ptr<Progress> m_progress;
    QTimer m_ticker;
    QFrame* m_working = new QFrame;
    QLabel* m_status = makeLabel({});
    QProgressBar* m_bar = new QProgressBar;
    Banner* m_failure = new Banner("importFailure");
};

} // namespace latlab::app
