// The Runs page: lists the stored runs, and opens, compares, imports, exports and deletes them.
#pragma once

#include "app/widgets/banner.h"
#include "core/store/database_thread.h"
#include "core/store/run_writer.h"

#include <QTimer>

class QMimeData;
class QStackedWidget;

namespace latlab::app {

class CompareView;
class FilterBar;
class ImportBar;
class LabelsEditor;
class RunsModel;
class RunsTable;
class RunView;

class RunsPage : public QFrame {
public:
    /// `repeat` runs a run again, and `replay` shows its falls. Each throws why it cannot.
    RunsPage(DatabaseThread& database, std::function<void(const Run&)> repeat,
             std::function<void(const Run&)> replay);
    /// Removes the deleted runs permanently.
    ~RunsPage() override;

    void openRun(std::int64_t id);
    void openSpikesOf(std::int64_t id);
    void chooseFiles();
    void importData(const QMimeData& data);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    using Ids = std::vector<std::int64_t>;
    enum class View { List, Run, Comparison };

    QLayout* buildActions();
    QWidget* buildList();
    void connectActions();
    void refresh();
    [[nodiscard]] Ids chosenIds() const;
    void load(const Ids& ids, std::function<void(std::vector<Run>)> use);

    void reloadOpened();
    void compareChosen();
    void deleteChosen();
    void undoDeletion();
    void showImported(const std::vector<RunWriter::Added>& added);
    void say(const QString& text, bool offerUndo);
    void show(View view);
    void arrange();
    OnFailure showFailure();

    DatabaseThread& m_database;
    std::function<void(const Run&)> m_repeat;
    std::function<void(const Run&)> m_replay;
    QTimer m_refreshTimer; ///< The command line may be writing to the same database.
    bool m_refreshing = false;
    bool m_refreshAgain = false;
    std::optional<std::pair<std::int64_t, std::int64_t>> m_revision; ///< Of the list on screen.
    View m_shown = View::List;
    std::shared_ptr<const Run> m_opened;
    std::vector<Ids> m_deletions;

    QLabel* m_heading = makeHeading("Runs", 1.7);
    QLabel* m_count = makeElided("runCount", "muted");
    QLabel* m_empty = makeLabel({}, "muted");
    QPushButton* m_back = makeButton("← All runs", "back", "link");
    QPushButton* m_import = makeButton("Import…", "import");
    QPushButton* m_paste = makeButton("Paste", "paste");
    QPushButton* m_samples = makeButton("Add sample runs", "samples");
    QPushButton* m_open = makeButton("Open", "open");
    QPushButton* m_compare = makeButton("Compare", "compare");
    QPushButton* m_again = makeButton("Run again", "again");
    QPushButton* m_falls = makeButton("Replay the falls", "replayFalls", "action");
    QPushButton* m_export = makeButton("Export…", "exportChosen");
    QPushButton* m_delete = makeButton("Delete", "delete");
    QFrame* m_notice = named(new QFrame, "notice");
    QLabel* m_noticeText = makeParagraph({});
    QPushButton* m_undo = makeButton("Undo", "undo", "link");
    Banner* m_failure = new Banner("runsFailure");
    ImportBar* m_importer;
    RunsModel* m_model;
    FilterBar* m_filter;
    RunsTable* m_table;
    LabelsEditor* m_labels;
    RunView* m_view;
    CompareView* m_comparison;
    QStackedWidget* m_content;
};

} // namespace latlab::app
