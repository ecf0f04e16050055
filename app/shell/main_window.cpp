#include "app/shell/main_window.h"

#include "app/pages/checklist/checklist_page.h"
#include "app/pages/connection/connection_page.h"
#include "app/pages/experiments/experiment_page.h"
#include "app/pages/guide/guide_page.h"
#include "app/pages/learn/learn_page.h"
#include "app/pages/measure/measure_page.h"
#include "app/pages/overview/overview_page.h"
#include "app/pages/pendulum/pendulum_page.h"
#include "app/pages/plans/plans_page.h"
#include "app/pages/runs/runs_page.h"
#include "app/shell/menu_bar.h"
#include "app/shell/notification.h"
#include "app/shell/requirement_bar.h"
#include "app/shell/sidebar.h"
#include "app/shell/tab_order.h"
#include "app/shell/waiting_bar.h"
#include "app/views/run_view.h"
#include "app/views/spike_view.h"
#include "app/widgets/questions.h"
#include "app/widgets/theme.h"
#include "app/widgets/view_stack.h"

#include <QApplication>
#include <QCloseEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>

namespace latlab::app {

MainWindow::MainWindow(const std::string& databasePath)
    : m_database(databasePath), m_pages(new ViewStack), m_connection(new ConnectionPage(m_targets)),
      m_guide(new GuidePage(m_targets, m_database)),
      m_measure(new MeasurePage(m_targets, m_fleet, m_database)),
      m_checklist(new ChecklistPage(m_targets, m_database, [this] { return m_measure->plan(); })),
      m_runs(new RunsPage(
          m_database, [this](const Run& run) { repeat(run, repeatOf); },
          [this](const Run& run) {
              m_pendulum->replayStored(run);
              showPage(m_pendulum);
          })),
      m_overview(new OverviewPage(m_targets, m_fleet, m_database,
                                  [this](std::size_t target) { showRunOf(target); })),
      m_pendulum(new PendulumPage(m_targets, m_database)),
      m_experiments(new ExperimentPage(m_targets, m_database)),
      m_plans(new PlansPage(m_targets, m_database, [this](std::int64_t id) {
          showPage(m_runs);
          m_runs->openRun(id);
      })) {
    QStringList titles;
    for (const auto& [title, widget] : makePages()) {
        titles.append(title);
        m_pages->addWidget(widget);
    }
    m_sidebar = new Sidebar(m_targets, m_fleet, titles);
    m_menus = new MenuBar(this, *m_sidebar, [this] {
        showPage(m_runs);
        m_runs->chooseFiles();
    });
    QWidget* requirement = makeRequirementBar(m_targets, [this] {
        m_editedFrom = m_pages->currentWidget();
        showPage(m_guide);
        m_guide->editRequirement();
    });
    m_menus->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    setMenuWidget(named(new QFrame, "topBar"));
    makeRow(menuWidget(), {0, 0, 0, 1}, 8, {m_menus, {requirement, 1}});
    setAcceptDrops(true);
    setWindowTitle("Latency Lab");
    setWindowIcon(applicationIcon());

    setCentralWidget(new QWidget);
    auto* waiting = new WaitingBar(m_fleet, [this](const std::vector<std::string>& targets) {
        const auto only = targets.size() == 1 ? m_targets.indexOf(targets.front()) : std::nullopt;
        only ? showRunOf(*only) : showPage(m_overview);
    });
    auto* right = makeColumn(nullptr, 0, 0, {waiting, {m_pages, 1}});
    makeRow(centralWidget(), 0, 0, {m_sidebar, {right, 1}});

    connect(m_sidebar, &Sidebar::pageChosen, m_pages, &QStackedWidget::setCurrentIndex);
    setStyleSheet(Theme::current().styleSheet());
    for (QLayout* layout : findChildren<QLayout*>()) {
        layout
            ->invalidate(); // or hidden pages would keep the larger sizes of their unstyled buttons
    }
    connectPages();
    showPage(m_measure);
    m_measure->setFocus();
    // Leave room for the window's frame.
    resize(QSize(1360, 820).boundedTo(screen()->availableSize() - QSize(4, 40)));
}

std::vector<MainWindow::Page> MainWindow::makePages() {
    return {{"Connection", m_connection},
            {"Guide", m_guide},
            {"Checklist", m_checklist},
            {"Measure", m_measure},
            {"Experiments", m_experiments},
            {"Plans", m_plans},
            {"Runs", m_runs},
            {"Dashboard", m_overview},
            {"Pendulum", m_pendulum},
            {"Learn", new LearnPage(m_targets, m_database)}};
}

void MainWindow::showPage(QWidget* page) {
    m_sidebar->showPage(m_pages->indexOf(page));
}

WindowState MainWindow::state() const {
    return {saveGeometry(),
            m_menus->appearance(),
            m_sidebar->pages().value(m_sidebar->shownPage()),
            m_targets.current()->target().name,
            m_measure->settings(),
            m_pendulum->settings().remembered()};
}

void MainWindow::restore(const WindowState& state) {
    restoreGeometry(state.geometry);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen,
                                         false)); // it may have been closed while presenting
    m_menus->setAppearance(state.appearance);
    m_measure->restoreSettings(state.settings);
    m_pendulum->settings().restore(state.pendulum);
    if (const qsizetype page = m_sidebar->pages().indexOf(state.page); page >= 0) {
        m_sidebar->showPage(static_cast<int>(page));
    }
    const auto choose = [this, name = state.target] {
        if (const auto position = m_targets.indexOf(name);
            position && m_targets.currentIndex() == 0) {
            m_targets.choose(*position);
        }
    };
    // The database thread answers in order, so the saved targets are listed before this reply.
    m_database.ask(
        this, [](Database&) {}, choose, [](const Failure&) {});
}

void MainWindow::connectPages() {
    connect(m_sidebar, &Sidebar::targetClicked, m_connection, &ConnectionPage::stopAdding);
    connect(m_sidebar, &Sidebar::addRequested, this, [this](bool practice) {
        showPage(m_connection);
        m_connection->startAdding(practice);
    });
    connect(m_connection, &ConnectionPage::measureRequested, this, [this] { showPage(m_measure); });
    connect(
        &m_targets, &TargetList::asked, this,
        [this](Connection* asker, const Question& question) { askUser(this, *asker, question); });
    connect(m_checklist, &ChecklistPage::measureRequested, this, [this](const Intent& intent) {
        m_measure->aimAt(intent.cpus, intent.priority);
        showPage(m_measure);
    });
    connect(m_checklist, &ChecklistPage::repeatRequested, this, [this](const RunRequest& request) {
        showPage(m_measure);
        m_measure->repeat(request);
    });
    connect(m_checklist, &ChecklistPage::confirmRequested, this, [this](const Intent& intent) {
        showPage(m_measure);
        m_measure->confirm(intent);
    });
    connectGuide();
    connectRunViews();
    connect(m_checklist, &ChecklistPage::temporaryChangesChanged, m_connection,
            &ConnectionPage::setTemporaryChanges);
    connect(&m_targets.access(), &TargetAccess::released, this, [this] {
        if (m_closing && m_targets.access().isIdle()) {
            close();
        }
    });
    connect(&m_fleet, &Fleet::missed, this, [this](const Run& run) {
        notifyOfMiss(run);
        QApplication::alert(this);
    });
    connect(m_pendulum, &PendulumPage::presentingChanged, this, [this](bool presenting) {
        menuWidget()->setVisible(!presenting);
        m_sidebar->setVisible(!presenting);
        setWindowState(windowState().setFlag(Qt::WindowFullScreen, presenting));
    });
}

void MainWindow::showRunOf(std::size_t target) {
    if (!m_targets.access().hasForegroundJob()) {
        m_targets.choose(target);
        showPage(m_measure);
    }
}

void MainWindow::connectGuide() {
    const auto open = [this] {
        showPage(m_guide);
        if (m_targets.requirement().isEmpty()) {
            m_guide->editRequirement();
        }
    };
    connect(m_connection, &ConnectionPage::guideRequested, this, open);
    connect(m_checklist, &ChecklistPage::guideRequested, this, open);
    connect(m_sidebar, &Sidebar::pageChosen, this, [this] {
        m_editedFrom = m_pages->currentWidget() == m_guide ? m_editedFrom : nullptr;
    });
    connect(m_guide, &GuidePage::requirementSaved, this,
            [this] { showPage(m_editedFrom != nullptr ? m_editedFrom : m_guide); });
    const GuideActions* actions = &m_guide->resultActions();
    connect(actions, &GuideActions::runRequested, this, [this](std::int64_t id) {
        showPage(m_runs);
        m_runs->openSpikesOf(id);
    });
    connect(actions, &GuideActions::bootsRequested, this, [this](const Experiment& guide) {
        showPage(m_experiments);
        m_experiments->prepareBoots(guide);
    });
    connect(actions, &GuideActions::planSaved, this, [this](const std::string& path) {
        showPage(m_plans);
        m_plans->openPlan(path);
    });
    connect(actions, &GuideActions::checkRequested, this, [this](const std::string& id) {
        showPage(m_checklist);
        m_checklist->showCheck(id);
    });
    connect(actions, &GuideActions::longRunRequested, this,
            [this](const RunRequest& request, bool isTuningKept) {
                showPage(m_measure);
                m_measure->prepare(
                    request,
                    std::string(isTuningKept ? "The tuning stays on the target until it reboots. "
                                             : "") +
                        "The confirming run is set up for 12 hours: press Start.");
            });
}

void MainWindow::connectRunViews() {
    const auto canOpen = [this](const std::string& target) {
        return m_targets.current()->target().name == target ||
               (m_targets.indexOf(target) && !m_targets.access().hasForegroundJob());
    };
    const auto open = [this, canOpen](const std::string& target, const std::string& id) {
        if (canOpen(target)) {
            m_targets.choose(*m_targets.indexOf(target));
            showPage(m_checklist);
            m_checklist->showCheck(id);
        }
    };
    for (const QWidget* page : std::initializer_list<QWidget*>{m_measure, m_runs}) {
        page->findChild<RunView*>()->offerToExplain([this](const Run& run) {
            repeat(run, tracedRepeatOf);
            m_measure->findChild<RunView*>()->openSpikes();
        });
        for (SpikeView* view : page->findChildren<SpikeView*>()) {
            view->linkToChecklists(canOpen);
            connect(view, &SpikeView::checkRequested, this, open);
        }
    }
}

void MainWindow::repeat(const Run& run, RunRequest (*requestOf)(const Run&)) {
    const auto own = run.received ? std::nullopt : m_targets.indexOf(run.target);
    if (own ? m_targets.access().hasForegroundJob() || m_targets.access().isInUse(run.target)
            : m_targets.isCurrentBusy()) {
        throw usageFailure("busy", "Another run is in progress.", "Stop it first.");
    }
    const RunRequest request = requestOf(run);
    showPage(m_measure);
    if (run.received) { // a file must not decide what is run, or where
        m_measure->prepare(
            request, "The settings of run " + std::to_string(run.id) +
                         " are filled in. It came from a file, so look at its settings and loads, "
                         "choose a target and press Start.");
    } else if (!own) {
        m_measure->prepare(request, "The settings of run " + std::to_string(run.id) +
                                        " are filled in, but " + run.target +
                                        " is not among your targets. Choose one and press Start.");
    } else {
        m_targets.choose(*own);
        m_measure->repeat(request);
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->source() == nullptr &&
        (event->mimeData()->hasUrls() || event->mimeData()->hasText())) {
        event->setDropAction(Qt::CopyAction); // a move would delete the user's file
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    showPage(m_runs);
    m_runs->importData(*event->mimeData());
}

void MainWindow::importFiles(const std::vector<std::string>& paths) {
    QList<QUrl> urls;
    for (const std::string& path : paths) {
        urls.append(QUrl::fromLocalFile(QFileInfo(qs(path)).absoluteFilePath()));
    }
    if (!urls.empty()) {
        QMimeData files;
        files.setUrls(urls);
        showPage(m_runs);
        m_runs->importData(files);
    }
}

MainWindow::~MainWindow() {
    delete centralWidget(); // the pages use the members, which would be destroyed first
}

void MainWindow::closeEvent(QCloseEvent* event) {
    // A second close request does not wait, in case a target has stopped answering.
    if (!m_targets.access().isIdle() && !std::exchange(m_closing, true)) {
        event->ignore();
        m_targets.access().stopAll();
    }
}

bool MainWindow::focusNextPrevChild(bool next) {
    setAttribute(Qt::WA_KeyboardFocusChange); // so that the style draws the focus
    return focusNextStop(centralWidget(), next);
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::ApplicationPaletteChange) {
        setStyleSheet(Theme::current().styleSheet());
        m_sidebar->refresh();
    }
    return QMainWindow::event(event);
}

} // namespace latlab::app
