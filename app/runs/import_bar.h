// An import in the window: its progress, its failure, and the choices that settle a doubt.
#pragma once

#include "app/window/banner.h"
#include "core/import/import_request.h"
#include "core/store/library.h"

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
        std::atomic<std::size_t> path = 0;
        std::atomic<std::uint64_t> done = 0;
        std::atomic<std::uint64_t> size = 0;
    };

    QWidget* buildChoices();
    void begin(ImportRequest request, std::vector<std::int64_t> replaced = {});
    void store(const std::shared_ptr<std::vector<WholeRun>>& runs);
    void showProgress();
    void end(const std::optional<Failure>& failure, bool offerChoices);

    Library& m_library;
    Imported m_imported;
    std::shared_ptr<const ImportRequest> m_request;
    std::vector<std::int64_t> m_replaced; ///< The runs that importing again takes the place of.
    std::shared_ptr<Progress> m_progress;
    QTimer m_ticker;
    QFrame* m_working = new QFrame;
    QLabel* m_status = makeLabel({});
    QProgressBar* m_bar = new QProgressBar;
    Banner* m_failure = new Banner("importFailure");
    QComboBox* m_unit = makeComboBox();
    QComboBox* m_layout = makeComboBox();
    QWidget* m_choices;
};

} // namespace latlab::app
