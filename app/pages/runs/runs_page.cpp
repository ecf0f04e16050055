#include "app/pages/runs/runs_page.h"

#include "app/pages/runs/compare_view.h"
#include "app/pages/runs/filter_bar.h"
#include "app/pages/runs/import_bar.h"
#include "app/pages/runs/labels_editor.h"
#include "app/pages/runs/runs_table.h"
#include "app/views/export_dialog.h"
#include "app/views/run_view.h"
#include "app/widgets/view_stack.h"
#include "core/analysis/comparison.h"
#include "core/analysis/statistics.h"
#include "core/pendulum/playback.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/util/lists.h"

#include <QShortcut>

namespace latlab::app {
namespace {

QString runsPhrase(const std::vector<std::int64_t>& ids) {
    return ids.size() == 1 ? QString("run %1").arg(ids.front()) : qs(grouped(ids.size()) + " runs");
}

} // namespace

RunsPage::RunsPage(DatabaseThread& database, std::function<void(const Run&)> repeat,
                   std::function<void(const Run&)> replay)
    : m_database(database), m_repeat(std::move(repeat)), m_replay(std::move(replay)),
      m_importer(new ImportBar(database, [this](const auto& added) { showImported(added); })),
      m_model(new RunsModel(this)),
      m_filter(new FilterBar([this] { m_model->setFilter(m_filter->filter()); })),
      m_table(new RunsTable(m_model, [this] { arrange(); })),
      m_labels(new LabelsEditor(database, [this] { refresh(); })), m_view(new RunView(database)),
      m_comparison(new CompareView(database)), m_content(new ViewStack) {
    setObjectName("page");
    m_notice->setProperty("role", "notice");
    m_notice->hide();
    makeRow(m_notice, 6, 8, {{m_noticeText, 1}, m_undo});
    for (QWidget* view : std::initializer_list<QWidget*>{buildList(), m_view, m_comparison}) {
        m_content->addWidget(view);
    }
    makeColumn(this, {10, 4, 10, 6}, 4,
               {buildActions(), m_failure, m_importer, m_notice, {m_content, 1}});
    connectActions();
    m_refreshTimer.setInterval(1000);
    connect(&m_refreshTimer, &QTimer::timeout, this, &RunsPage::refresh);
    arrange();
}

RunsPage::~RunsPage() {
    m_table->selectionModel()->disconnect(m_table);
    Ids all;
    for (const Ids& ids : m_deletions) {
        all.insert(all.end(), ids.begin(), ids.end());
    }
    if (m_revision) { // the database has been read, so this does not create it
        m_database.ask(
            this, [all](RunListStore store) { store.purgeRuns(all); }, [] {},
            [](const Failure&) {});
    }
}

QLayout* RunsPage::buildActions() {
    m_import->setToolTip(tip(
        "Results of cyclictest, rtla, oslat, hwlatdetect, jitterdebugger and Xenomai, CSV, or a "
        "colleague's .latlab file (Ctrl+O). You can also drop files on the window."));
    m_paste->setToolTip(tip("Imports a tool's output from the clipboard (Ctrl+V)."));
    m_samples->setToolTip(tip("Three kernels under a memory load, and one idle, as measured on "
                              "emulated practice boards."));
    m_compare->setToolTip(tip("Select two or more runs, with Ctrl or Shift."));
    m_again->setToolTip(tip("The same test, settings and loads, on the same target."));
    m_delete->setToolTip(tip("It can be undone (Ctrl+Z) until the window is closed."));
    auto* bar = makeRow(nullptr, 0, 6, {m_heading, m_back, Gap{6}, {m_count, 100}, Stretch{1}});
    for (QPushButton* button :
         {m_samples, m_import, m_paste, m_open, m_compare, m_falls, m_again, m_export, m_delete}) {
        bar->addSpacing(button == m_open ? 14 : 0);
        bar->addWidget(button);
    }
    return bar;
}

QWidget* RunsPage::buildList() {
    m_empty->setAlignment(Qt::AlignCenter);
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Return}) { // from the search to its results
        new QShortcut(
            key, m_filter->findChild<QLineEdit*>(), this,
            [this] {
                m_table->setFocus();
                m_table->selectRow(0);
            },
            Qt::WidgetShortcut);
    }
    QFrame* card = makeCard(8, 6, {m_filter, {m_table, 1}, {m_empty, 1}});
    auto* list = new QWidget;
    makeColumn(list, 0, 8, {{card, 1}, m_labels});
    return list;
}

void RunsPage::connectActions() {
    const auto on = [this](QPushButton* button, const QKeySequence& keys,
                           const std::function<void()>& action) {
        bindKey(button, keys);
        connect(button, &QPushButton::clicked, this, [this, action] {
            m_failure->hide();
            m_importer->dismiss();
            try {
                action();
            } catch (const Failure& failure) {
                m_failure->showFailure(failure);
            }
        });
    };
    on(m_back, Qt::Key_Escape, [this] { show(View::List); });
    on(m_import, {}, [this] { chooseFiles(); });
    on(m_paste, QKeySequence::Paste, [this] {
        const QMimeData* data = QGuiApplication::clipboard()->mimeData();
        data != nullptr ? importData(*data) : importData(QMimeData());
    });
    on(m_samples, {}, [this] { m_importer->importSamples(); });
    on(m_open, {}, [this] {
        if (!m_table->toggleSelected()) {
            openRun(chosenIds().front());
        }
    });
    on(m_compare, QKeySequence("Ctrl+K"), [this] { compareChosen(); });
    on(m_again, QKeySequence("Ctrl+R"), [this] {
        load(chosenIds(), [this](const std::vector<Run>& runs) { m_repeat(runs.front()); });
    });
    on(m_falls, {}, [this] { m_replay(*m_opened); });
    on(m_export, QKeySequence::Save, [this] {
        load(chosenIds(), [this](std::vector<Run> runs) {
            new ExportDialog(this, m_database, std::move(runs));
        });
    });
    on(m_delete, QKeySequence::Delete, [this] { deleteChosen(); });
    on(m_undo, QKeySequence::Undo, [this] { undoDeletion(); });
    connect(m_table, &QTableView::activated, this,
            [this] { (m_open->isEnabled() ? m_open : m_compare)->click(); });
    connect(new QShortcut(Qt::Key_F2, m_labels), &QShortcut::activated, m_labels,
            &LabelsEditor::startRenaming);
}

OnFailure RunsPage::showFailure() {
    return [this](const Failure& failure) {
        m_refreshing = false;
        m_failure->showFailure(failure);
    };
}

void RunsPage::showEvent(QShowEvent* /*event*/) {
    m_failure->hide();
    m_refreshTimer.start();
    refresh();
}

void RunsPage::hideEvent(QHideEvent* /*event*/) {
    m_refreshTimer.stop();
}

void RunsPage::refresh() {
    m_refreshAgain = m_refreshing;
    if (std::exchange(m_refreshing, true)) {
        return;
    }
    if (m_shown == View::Run && m_opened->state == RunState::Running) {
        reloadOpened();
    }
    // If the program that stores a run dies, the run's state changes but the revision does not.
    const bool anyRunning =
        std::ranges::count(m_model->allRuns(), RunState::Running, &RunSummary::state) > 0;
    const auto read = [known = anyRunning ? std::nullopt : m_revision](Database& database) {
        const auto revision = database.revision();
        return std::pair(revision, revision == known ? nullptr
                                                     : std::make_shared<std::vector<RunSummary>>(
                                                           RunListStore(database).listRuns()));
    };
    const auto show = [this](const auto& result) {
        m_refreshing = false;
        m_revision = result.first;
        if (result.second) {
            m_filter->offer(*result.second);
            m_model->setRuns(std::move(*result.second));
            arrange();
        }
        if (m_refreshAgain) {
            refresh();
        }
    };
    m_database.ask(this, read, show, showFailure());
}

RunsPage::Ids RunsPage::chosenIds() const {
    if (m_shown == View::Run) {
        return {m_opened->id};
    }
    return transformed(m_table->selectedRuns(), &RunSummary::id);
}

void RunsPage::load(const Ids& ids, std::function<void(std::vector<Run>)> use) {
    const auto read = [ids](RunReader store) {
        auto runs = std::make_shared<std::vector<Run>>();
        for (const std::int64_t id : ids) {
            runs->push_back(store.loadRun(id, ids.size() > maxCompared
                                                  ? RunReader::Detail::Totals
                                                  : RunReader::Detail::WithTimeline));
        }
        return runs;
    };
    const auto loaded = [this, use = std::move(use)](const auto& runs) {
        try {
            use(std::move(*runs));
        } catch (const Failure& failure) {
            m_failure->showFailure(failure);
        }
    };
    m_database.ask(this, read, loaded, showFailure());
}

void RunsPage::openRun(std::int64_t id) {
    const auto isLong = [](const Run& run) {
        return Nanoseconds(run.elapsedNs) > std::chrono::hours(2);
    };
    // For a long run, show the verdict and histogram first, and load the timeline afterwards.
    const auto read = [id, isLong](RunReader store) {
        const auto run = std::make_shared<Run>(store.loadRun(id, RunReader::Detail::Statistics));
        return isLong(*run) ? run : std::make_shared<Run>(store.loadRun(id));
    };
    const auto open = [this, isLong](const std::shared_ptr<Run>& run) {
        m_view->showRun(m_opened = run);
        show(View::Run);
        if (isLong(*run)) {
            reloadOpened();
        }
    };
    m_database.ask(this, read, open, showFailure());
}

void RunsPage::reloadOpened() {
    load({m_opened->id}, [this](std::vector<Run> runs) {
        if (m_opened->id == runs.front().id) {
            m_view->showRun(m_opened = std::make_shared<Run>(std::move(runs.front())));
        }
    });
}

void RunsPage::compareChosen() {
    requireComparableCount(chosenIds().size());
    load(chosenIds(), [this](std::vector<Run> runs) {
        show(View::Comparison);
        m_comparison->compare(std::move(runs));
    });
}

void RunsPage::deleteChosen() {
    const Ids ids = chosenIds();
    m_database.ask(
        this, [ids](RunListStore store) { store.deleteRuns(ids); },
        [this, ids] {
            m_deletions.push_back(ids);
            say("Deleted " + runsPhrase(ids) + '.', true);
            refresh();
        },
        showFailure());
}

void RunsPage::undoDeletion() {
    const Ids ids = m_deletions.back();
    m_deletions.pop_back();
    m_undo->setVisible(!m_deletions.empty());
    m_database.ask(
        this, [ids](RunListStore store) { store.restoreRuns(ids); },
        [this, ids] {
            say("Restored " + runsPhrase(ids) + ".", !m_deletions.empty());
            m_table->selectRuns(ids);
            refresh();
        },
        showFailure());
}

void RunsPage::openSpikesOf(std::int64_t id) {
    m_view->openSpikes();
    openRun(id);
}

void RunsPage::chooseFiles() {
    m_importer->chooseFiles();
}

void RunsPage::importData(const QMimeData& data) {
    m_importer->importData(data);
}

void RunsPage::showImported(const std::vector<RunWriter::Added>& added) {
    Ids all;
    Ids old;
    for (const auto& [id, wasHere] : added) {
        all.push_back(id);
        old.insert(old.end(), wasHere ? 1 : 0, id);
    }
    m_filter->reset();
    m_table->selectRuns(all);
    refresh();
    if (all.size() == 1 && old.empty()) {
        openRun(all.front());
        return;
    }
    show(View::List);
    say((old.size() < all.size() ? "Imported " + runsPhrase(all) + ". " : QString()) +
            (old.empty() ? "" : "Already here, and left as it was: " + runsPhrase(old) + '.'),
        false);
}

void RunsPage::say(const QString& text, bool offerUndo) {
    m_noticeText->setText(text);
    m_undo->setText(offerUndo || m_deletions.empty() ? "Undo" : "Undo the last deletion");
    m_undo->setVisible(!m_deletions.empty());
    m_notice->show();
}

void RunsPage::show(View view) {
    m_shown = view;
    m_notice->hide();
    if (view == View::List && !m_deletions.empty()) {
        say("Deleted " + runsPhrase(m_deletions.back()) + '.', true);
    }
    arrange();
    (view == View::List ? static_cast<QWidget*>(m_table) : m_back)->setFocus();
}

void RunsPage::arrange() {
    const bool listing = m_shown == View::List;
    const std::size_t all = m_model->allRuns().size();
    const std::size_t rows = m_model->matchCount();
    const auto selected = m_table->selectedRuns();
    m_content->setCurrentIndex(static_cast<int>(m_shown));
    m_back->setVisible(!listing);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_heading, m_import, m_paste}) {
        widget->setVisible(listing);
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{m_count, m_open, m_compare, m_export,
                                                           m_delete, m_filter, m_labels}) {
        widget->setVisible(listing && all > 0);
    }
    const auto isSample = [](const RunSummary& run) {
        return std::ranges::count(run.labels.tags, "sample") > 0;
    };
    m_samples->setVisible(listing && all < 100 &&
                          std::ranges::none_of(m_model->allRuns(), isSample));
    setRole(m_samples, all == 0 ? "action" : "");
    m_again->setVisible(listing ? all > 0 : m_shown == View::Run && !m_opened->isImported());
    m_falls->setVisible(m_shown == View::Run && hasReplays(*m_opened));
    m_again->setEnabled(!listing || (selected.size() == 1 && !selected.front()->imported));
    m_open->setEnabled(selected.size() == 1 || m_table->isGroupSelected());
    m_compare->setEnabled(selected.size() > 1);
    m_export->setEnabled(!selected.empty());
    m_delete->setEnabled(!selected.empty());
    m_count->setText(qs((rows < all ? grouped(rows) + " of " : "") + grouped(all) +
                        (all == 1 ? " run" : " runs") +
                        (selected.size() > 1 ? ", " + grouped(selected.size()) + " selected"
                         : rows > 1          ? " · Ctrl+click to select several"
                                             : "")));
    m_table->setVisible(rows > 0);
    m_empty->setVisible(rows == 0);
    m_empty->setText(all > 0
                         ? "No run matches. Clear the search or a filter."
                         : "No runs yet. Go to Measure and press Start: every run is kept here.\n"
                           "Or add the sample runs, or drop a file from cyclictest or another tool "
                           "on this window.");
    m_labels->edit(selected.size() == 1 ? selected.front() : nullptr);
}

} // namespace latlab::app
