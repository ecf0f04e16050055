#include "app/window/main_window.h"

#include "app/checklist/checklist_page.h"
#include "app/experiment/experiment_page.h"
#include "app/learn/learn_page.h"
#include "app/overview/overview_page.h"
#include "app/pages/connection_page.h"
#include "app/pages/measure_page.h"
#include "app/pendulum/pendulum_page.h"
#include "app/runs/runs_page.h"
#include "app/spikes/spike_view.h"
#include "app/window/menu_bar.h"
#include "app/window/notification.h"
#include "app/window/questions.h"
#include "app/window/sidebar.h"
#include "app/window/tab_order.h"
#include "app/window/theme.h"
#include "app/window/waiting_bar.h"

#include <QApplication>
#include <QCloseEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

namespace latlab::app {
namespace {

enum Page { ConnectionIndex, ChecklistIndex, MeasureIndex, RunsIndex, OverviewIndex };

} // namespace

MainWindow::MainWindow(const std::string& databasePath)
    : m_library(databasePath),
      m_sidebar(new Sidebar(m_targets, m_fleet,
                            {"Connection", "Checklist", "Measure", "Runs", "Overview",
                             "Experiments", "Pendulum", "Learn"})),
      m_menus(new MenuBar(this, *m_sidebar,
                          [this] {
                              m_sidebar->showPage(RunsIndex);
                              m_runs->chooseFiles();
                          })),
      m_measure(new MeasurePage(m_targets, m_fleet, m_library)),
      m_checklist(new ChecklistPage(m_targets, m_library, [this] { return m_measure->plan(); })),
      m_runs(new RunsPage(m_library, [this](const Run& run) { repeat(run); })),
      m_pendulum(new PendulumPage(m_targets, m_library)),
      m_experiments(new ExperimentPage(m_targets, m_fleet, m_library)),
      m_measuringPages{m_checklist, m_measure, m_pendulum, m_experiments,
                       new LearnPage(m_targets, m_library)} {
    setMenuBar(m_menus);
    setAcceptDrops(true);
    setWindowTitle("Latency Lab");
    setWindowIcon(applicationIcon());
    setStyleSheet(Theme::current().styleSheet());

    auto* connection = new ConnectionPage(m_targets);
    auto* pages = new QStackedWidget;
    pages->addWidget(connection);
    pages->addWidget(m_checklist);
    pages->addWidget(m_measure);
    pages->addWidget(m_runs);
    pages->addWidget(new OverviewPage(m_targets, m_fleet, m_library,
                                      [this](std::size_t target) { showRunOf(target); }));
    pages->addWidget(m_experiments);
    pages->addWidget(m_pendulum);
    pages->addWidget(m_measuringPages.back());
    setCentralWidget(new QWidget);
    auto* layout = makeLayout<QHBoxLayout>(centralWidget(), 0, 0);
    layout->addWidget(m_sidebar);
    auto* right = makeLayout<QVBoxLayout>(nullptr, 0, 0);
    right->addWidget(new WaitingBar(m_fleet, [this](const std::vector<std::string>& targets) {
        const auto only = targets.size() == 1 ? positionOf(targets.front()) : std::nullopt;
        only ? showRunOf(*only) : m_sidebar->showPage(OverviewIndex);
    }));
    right->addWidget(pages, 1);
    layout->addLayout(right, 1);

    connect(m_sidebar, &Sidebar::pageChosen, pages, &QStackedWidget::setCurrentIndex);
    connectPages(connection);
    m_sidebar->showPage(MeasureIndex);
    m_measure->setFocus();
    resize(QSize(1360, 820).boundedTo(screen()->availableSize() - QSize(4, 40))); // the frame
}

WindowState MainWindow::state() const {
    return {saveGeometry(), m_menus->appearance(), m_sidebar->pages().value(m_sidebar->shownPage()),
            m_targets.current()->target().name, m_measure->settings()};
}

void MainWindow::restore(const WindowState& state) {
    restoreGeometry(state.geometry);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, false)); // a talk is over by now
    m_menus->setAppearance(state.appearance);
    m_measure->restoreSettings(state.settings);
    if (const qsizetype page = m_sidebar->pages().indexOf(state.page); page >= 0) {
        m_sidebar->showPage(static_cast<int>(page));
    }
    const auto choose = [this, name = state.target] {
        if (const auto position = positionOf(name); position && m_targets.currentIndex() == 0) {
            m_targets.choose(*position);
        }
    };
    // The library answers in order, so the saved targets are listed by then.
    m_library.ask(
        this, [](Store&) {}, choose, [](const Failure&) {});
}

void MainWindow::connectPages(ConnectionPage* connection) {
    connect(m_sidebar, &Sidebar::targetClicked, connection, &ConnectionPage::stopAdding);
    connect(m_sidebar, &Sidebar::addRequested, this, [this, connection](bool practice) {
        m_sidebar->showPage(ConnectionIndex);
        connection->startAdding(practice);
    });
    connect(connection, &ConnectionPage::measureRequested, this,
            [this] { m_sidebar->showPage(MeasureIndex); });
    connect(
        &m_targets, &TargetBook::asked, this,
        [this](Connection* asker, const Question& question) { askUser(this, *asker, question); });
    connect(m_checklist, &ChecklistPage::measureRequested, this, [this](const Intent& intent) {
        m_measure->aimAt(intent.cpus, intent.priority);
        m_sidebar->showPage(MeasureIndex);
    });
    connect(m_checklist, &ChecklistPage::repeatRequested, this, [this](const RunRequest& request) {
        m_sidebar->showPage(MeasureIndex);
        m_measure->repeat(request);
    });
    connectSpikes();
    connect(m_checklist, &ChecklistPage::trialsChanged, connection, &ConnectionPage::setTrials);
    const auto follow = [this, connection] { followMeasuring(connection); };
    for (MeasuringPage* page : m_measuringPages) {
        connect(page, &MeasuringPage::measuringChanged, this, follow);
    }
    connect(&m_fleet, &Fleet::changed, this, follow);
    connect(&m_fleet, &Fleet::missed, this, [this](const Run& run) {
        notifyOfMiss(run);
        QApplication::alert(this);
    });
    connect(m_pendulum, &PendulumPage::presentingChanged, this, [this](bool presenting) {
        m_menus->setVisible(!presenting);
        m_sidebar->setVisible(!presenting);
        setWindowState(windowState().setFlag(Qt::WindowFullScreen, presenting));
    });
}

void MainWindow::followMeasuring(ConnectionPage* connection) {
    const bool held = holdingPage() != nullptr;
    const bool measuring = held || m_measure->isMeasuring();
    m_sidebar->setMeasuring(held);
    std::set<std::string> lent;
    if (held) {
        std::ranges::copy(holdingPage()->otherTargets(), std::inserter(lent, lent.end()));
        lent.insert(m_targets.current()->target().name);
    }
    m_fleet.setLent(lent);
    if (std::exchange(m_measuringShown, std::pair(held, measuring)) != std::pair(held, measuring)) {
        connection->setMeasuring(measuring);
        for (MeasuringPage* page : m_measuringPages) {
            page->setLocked(measuring && !page->isMeasuring());
        }
    }
    if (m_closing && !held && !m_fleet.anyMeasuring()) {
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    }
}

void MainWindow::showRunOf(std::size_t target) {
    if (holdingPage() == nullptr) {
        m_targets.choose(target);
        m_sidebar->showPage(MeasureIndex);
    }
}

void MainWindow::connectSpikes() {
    const auto canOpen = [this](const std::string& target) {
        return m_targets.current()->target().name == target ||
               (positionOf(target) && holdingPage() == nullptr);
    };
    const auto open = [this, canOpen](const std::string& target, const std::string& id) {
        if (canOpen(target)) {
            m_targets.choose(*positionOf(target));
            m_sidebar->showPage(ChecklistIndex);
            m_checklist->showCheck(id);
        }
    };
    for (const QWidget* page : std::initializer_list<QWidget*>{m_measure, m_runs}) {
        for (SpikeView* view : page->findChildren<SpikeView*>()) {
            view->linkToChecklists(canOpen);
            connect(view, &SpikeView::checkRequested, this, open);
        }
    }
}

MeasuringPage* MainWindow::holdingPage() const {
    const auto found = std::ranges::find_if(m_measuringPages, [this](const MeasuringPage* page) {
        return page != m_measure && page->isMeasuring();
    });
    return found == m_measuringPages.end() ? nullptr : *found;
}

std::optional<std::size_t> MainWindow::positionOf(const std::string& target) const {
    const auto& all = m_targets.all();
    const auto own = std::ranges::find(
        all, target, [](const auto& connection) { return connection->target().name; });
    return own == all.end() ? std::nullopt : std::optional<std::size_t>(own - all.begin());
}

void MainWindow::repeat(const Run& run) {
    const auto own = run.received ? std::nullopt : positionOf(run.target);
    if (holdingPage() != nullptr ||
        m_fleet.isMeasuring(*m_targets.all().at(own.value_or(m_targets.currentIndex())))) {
        throw usageFailure("busy", "Another run is going on.", "Stop it first.");
    }
    const RunRequest request = repeatOf(run);
    m_sidebar->showPage(MeasureIndex);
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
    m_sidebar->showPage(RunsIndex);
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
        m_sidebar->showPage(RunsIndex);
        m_runs->importData(files);
    }
}

MainWindow::~MainWindow() {
    delete centralWidget(); // the pages refer to the members, which would go first
}

void MainWindow::closeEvent(QCloseEvent* event) {
    // A second request does not wait for a target that has stopped answering.
    MeasuringPage* page = holdingPage();
    if ((page != nullptr || m_fleet.anyMeasuring()) && !std::exchange(m_closing, true)) {
        event->ignore();
        m_fleet.leaveAll();
        if (page != nullptr) {
            page->stop();
        }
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
