#include "app/pages/pendulum/pendulum_page.h"

#include "app/figures/fall_export.h"
#include "app/widgets/questions.h"
#include "core/model/practice_spec.h"
#include "core/pendulum/commentary.h"
#include "core/practice/board_cache.h"
#include "core/text/run_text.h"
#include "core/util/background.h"
#include "core/util/save_file.h"
#include "core/util/wording.h"
#include <QCheckBox>
#include <QFileInfo>
#include <QHideEvent>

namespace latlab::app {
namespace {

/// The warnings that affect what the audience sees. The others are only stored with the run.
std::vector<Warning> warningsOnStage(const Run& run) {
    std::vector<Warning> warnings;
    std::ranges::copy_if(run.warnings, std::back_inserter(warnings), [](const Warning& warning) {
        return warning.id == "not-realtime" || warning.id == "memory-not-locked" ||
               warning.id == "load-died";
    });
    return warnings;
}

QString practiceOffer(Scene scene) {
    const std::vector<Target> boards = practiceBoardsFor(scene);
    const auto downloads = std::ranges::count_if(boards, [](const Target& board) {
        return BoardCache().needsDownload(knownPracticeAt(board.address).value().kernel->image);
    });
    const QString what = boards.size() > 1 ? "two practice boards" : "a practice board";
    return downloads == 0 ? QString("Use %1 [P]").arg(what)
                          : QString("Use %1: %2 MB to download [P]")
                                .arg(what)
                                .arg(downloads * boardDownloadMb);
}

} // namespace

PendulumPage::PendulumPage(TargetList& targets, DatabaseThread& database)
    : m_targets(targets), m_database(database) {
    setObjectName("page");
    setFocusProxy(m_start);
    m_caption->setFont(boldFont(scaledFont(font(), 1.25)));
    makeColumn(this, {10, 6, 10, 6}, 4,
               {buildHead(),
                m_caption,
                m_hint,
                makeRow(nullptr, 0, 8, {{m_failure, 1}, m_practice}),
                m_warnings,
                {m_player, 1}});
    buildSwitch(0);
    buildSwitch(1);
    m_player->addBetween(buildActions());
    connect(m_settings, &SceneSettings::edited, this, &PendulumPage::preview);
    connect(m_settings, &SceneSettings::returnPressed, m_start, [this] {
        m_start->setFocus(); // so that the keys reach the controls
        m_start->click();
    });
    connect(m_start, &QPushButton::clicked, this,
            [this] { isMeasuring() ? m_demonstration->stop() : start(); });
    bindKey(m_practice, Qt::Key_P);
    connect(m_practice, &QPushButton::clicked, this, [this] {
        choosePracticeBoards();
        start();
    });
    connect(m_player, &PendulumPlayer::changed, this, &PendulumPage::refresh);
    connect(&targets, &TargetList::busyChanged, this, &PendulumPage::refresh,
            Qt::QueuedConnection); // once a new scene is known to be ours
    connect(&targets, &TargetList::changed, this, [this] {
        if (!isMeasuring() && !m_showsStored) {
            listTargets();
            if (!m_demonstration || m_demonstration->targets() != chosenTargets()) {
                preview();
            }
        }
        refresh();
    });
    listTargets();
    preview();
}

QLayout* PendulumPage::buildHead() {
    m_start->setToolTip(tip("Starts or stops the scene on the target (F5). The run is kept."));
    m_start->setMinimumWidth(fontMetrics().horizontalAdvance("Start") * 3);
    bindKey(m_start, Qt::Key_F5);
    auto* row = makeRow(nullptr, 0, 6, {m_start, Gap{8}});
    for (const SceneText& text : presentedScenes()) {
        QPushButton* button = m_sceneButtons[text.scene] = makeButton(
            text.title, (std::string("scene.") + nameIn(sceneNames, text.scene)).c_str(), "toggle");
        button->setCheckable(true);
        addControl(row, button, QString::number(m_sceneButtons.size()), text.caption,
                   [this, &text] { chooseScene(text.scene, false); });
    }
    row->addStretch();
    addControl(row, m_present, "F",
               "Full screen, with large type. A clicker steps through the scenes",
               [this] { present(!m_presentation.isOn()); });
    return row;
}

void PendulumPage::addControl(QBoxLayout* row, QAbstractButton* button, const QString& key,
                              const std::string& help, const std::function<void()>& action) {
    button->setToolTip(tip(help + " (key " + key.toStdString() + ")"));
    row->addWidget(button);
    bindKey(button, key);
    connect(button, &QAbstractButton::clicked, this, [this, action] {
        m_saved->clear();
        action();
    });
}

void PendulumPage::buildSwitch(std::size_t position) {
    const QString letter = position == 0 ? "a" : "b";
    QCheckBox* box = m_switches.at(position) = named(new QCheckBox, letter + ".switch");
    QComboBox* target = m_targetBoxes.at(position) =
        named(makeComboBox(), letter + ".target", "Target " + letter.toUpper());
    target->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    target->setToolTip(tip("The target that runs this pendulum's controller."));
    auto* row = makeRow(nullptr, 0, 0, {Stretch{}, target});
    addControl(row, box, position == 0 ? "Shift+T" : "T",
               "The one setting in which the two pendulums differ. It changes while they run",
               [this, box, position] { m_demonstration->setSwitch(position, box->isChecked()); });
    row->addStretch();
    m_player->underStage(position)->addLayout(row);
    connect(target, &QComboBox::activated, this, &PendulumPage::preview);
}

QWidget* PendulumPage::buildActions() {
    auto* bar = new QWidget;
    auto* row = makeRow(bar, 0, 6, {m_settings, m_keys, m_saved, Stretch{}});
    m_saved->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->setStretchFactor(m_saved, 1);
    addControl(row, m_nudge, "N", "Gives both poles the same push",
               [this] { m_demonstration->nudge(); });
    addControl(row, m_stall, "S",
               "Blocks the CPUs at priority 99 for three times the limit, up to 100 ms. No tuning "
               "helps against that",
               [this] { m_demonstration->stallOnce(); });
    addControl(row, m_earlier, ",", "The previous fall", [this] { m_player->replay(-1); });
    addControl(row, m_replay, "R",
               "A fall in slow motion, beside the stall that caused it. Esc ends it",
               [this] { m_player->replay(0); });
    addControl(row, m_later, "Shift+R", "The next fall", [this] { m_player->replay(1); });
    addControl(row, m_export, "E",
               "The replayed or the latest fall, as an animation or as a strip of frames",
               [this] { exportFall(); });
    m_earlier->setAccessibleName("Previous fall");
    m_later->setAccessibleName("Next fall");
    return bar;
}

Presentation::Actions PendulumPage::clickerActions() {
    return {[this](int direction) { advance(direction); }, [this] { m_start->click(); },
            [this] { m_replay->click(); },
            [this] {
                m_player->isReplaying() && !m_showsStored ? m_player->endReplay() : present(false);
            }};
}

Connections PendulumPage::chosenTargets() const {
    if (m_scene != Scene::Kernels) {
        return {m_targets.current()};
    }
    Connections chosen;
    for (const QComboBox* box : m_targetBoxes) {
        chosen.push_back(m_targets.all().at(
            m_targets.indexOf(box->currentData().toString().toStdString()).value_or(0)));
    }
    return chosen;
}

/// Until the user chooses, the two boxes have the last two targets.
void PendulumPage::listTargets() {
    const auto& all = m_targets.all();
    QStringList names;
    for (const auto& connection : all) {
        names << qs(connection->target().name);
    }
    if (std::exchange(m_listedTargets, names) == names) {
        return;
    }
    for (std::size_t i = 0; i < m_targetBoxes.size(); ++i) {
        QComboBox* box = m_targetBoxes.at(i);
        box->clear();
        for (const QString& name : names) {
            box->addItem(qs(displayName(name.toStdString())), name);
        }
        box->setCurrentIndex(std::max(box->count() - 2 + static_cast<int>(i), 0));
    }
}

void PendulumPage::chooseScene(Scene scene, bool starts) {
    const bool isSame = std::exchange(m_scene, scene) == scene;
    if (!isMeasuring()) {
        starts ? start() : preview();
    } else if (!isSame && !std::exchange(m_changesScene, true)) {
        m_demonstration->stop();
        showPolesAtRest();
    }
    refresh();
}

void PendulumPage::advance(int direction) {
    if (m_showsStored) {
        return m_player->replay(direction);
    }
    if (isLocked()) {
        return;
    }
    m_player->endReplay();
    const auto scenes = presentedScenes();
    const std::ptrdiff_t next = &textOfScene(m_scene) - scenes.data() + direction;
    QCheckBox* twinSwitch = m_switches[1];
    const bool hasStopped = m_demonstration && !isMeasuring();
    const bool hasNotRun = !isMeasuring() && m_player->playback() == nullptr;
    if ((direction > 0 ? hasNotRun : hasStopped) && !m_failure->isVisible()) {
        start();
    } else if (twinSwitch->isEnabled() && twinSwitch->isChecked() == (direction < 0)) {
        twinSwitch->click();
    } else if (next >= 0 &&
               next <
                   std::ssize(scenes) -
                       (m_targets.all().size() < 2 ? 1 : 0)) { // the last scene needs two targets
        chooseScene(scenes[static_cast<std::size_t>(next)].scene, true);
    } else if (direction > 0 && isMeasuring()) {
        m_demonstration->stop();
    }
}

void PendulumPage::showPolesAtRest() {
    const Connections targets = chosenTargets();
    std::vector<PendulumLabel> labels;
    labels.reserve(2);
    for (std::size_t i = 0; i < 2; ++i) {
        labels.push_back(labelOfPendulum(m_scene, sceneSwitch(m_scene, i == 0),
                                         targets[i % targets.size()]->facts()));
    }
    std::int64_t limitNs = 0;
    try {
        limitNs = sceneRequest(m_scene, m_settings->typed()).deadline->count();
    } catch (const Failure&) { // Start will report what is wrong
    }
    m_player->rest(labels, limitNs);
}

void PendulumPage::preview() {
    m_demonstration.reset();
    m_showsStored = false;
    showPolesAtRest();
    showFailure(whyNoDemonstration(m_scene, chosenTargets()));
    refresh();
}

void PendulumPage::start() {
    if (m_scene == Scene::Kernels && knownPracticeAt(m_targets.current()->target().address) &&
        whyNoDemonstration(m_scene, chosenTargets())) { // a talk on a practice board goes on
        choosePracticeBoards();
    }
    preview();
    try {
        m_demonstration = std::make_unique<Demonstration>(m_targets.access(), m_database, m_scene,
                                                          chosenTargets(), m_settings->typed());
    } catch (const Failure& failure) {
        return showFailure(failure);
    }
    connect(m_demonstration.get(), &Demonstration::started, this, [this] {
        for (const auto& controller : m_demonstration->controllers()) {
            m_player->follow(*controller);
        }
    });
    connect(m_demonstration.get(), &Demonstration::changed, this, &PendulumPage::refresh);
    connect(m_demonstration.get(), &Demonstration::ended, this, &PendulumPage::finish,
            Qt::QueuedConnection);
    connect(m_demonstration.get(), &Demonstration::refused, this, [this](const Failure& failure) {
        showFailure(failure);
        m_switchesShown = {};
        refreshSwitches();
    });
    refresh();
}

void PendulumPage::finish() {
    if (isMeasuring()) {
        return;
    }
    if (std::exchange(m_changesScene, false)) {
        return start();
    }
    showFailure(m_demonstration ? m_demonstration->failure() : std::nullopt);
    refresh();
}

void PendulumPage::showFailure(const std::optional<Failure>& failure) {
    m_failure->showFailure(failure ? std::optional(failureOnStage(*failure)) : std::nullopt);
    m_practice->setText(practiceOffer(m_scene));
    m_practice->setVisible(failure && !isMeasuring() &&
                           (failure->id == "test-unavailable" || failure->id == "policy-refused"));
}

void PendulumPage::choosePracticeBoards() {
    const std::vector<Target> boards = practiceBoardsFor(m_scene);
    for (const Target& board : boards) {
        m_targets.admit(board);
    }
    if (m_scene == Scene::Kernels) {
        listTargets();
        for (std::size_t i = 0; i < boards.size(); ++i) {
            m_targetBoxes.at(i)->setCurrentIndex(m_targetBoxes.at(i)->findData(qs(boards[i].name)));
        }
    } else {
        m_targets.choose(*m_targets.indexOf(boards.front().name));
    }
}

void PendulumPage::replayStored(const Run& run) {
    if (isMeasuring()) {
        throw usageFailure("busy", "A scene of the pendulum is running.", "Stop it first.");
    }
    PendulumPlayback playback = PendulumPlayback::ofStored(std::make_shared<Run>(run));
    m_scene = textOfScene(playback.scene()).scene;
    m_demonstration.reset();
    m_showsStored = true;
    showFailure(std::nullopt);
    m_player->showStored(std::move(playback));
}

void PendulumPage::exportFall() {
    const auto [run, fall] = *m_player->chosenFall();
    const auto save = [this, fall = fall,
                       playback = *m_player->playback(run)](const QString& path) {
        try {
            const auto bytes = prepareFallExport(playback, fall, QFileInfo(path).suffix().toLower(),
                                                 Theme::current().dark);
            m_saved->setText("Saving…");
            inBackground(
                this,
                [=] {
                    saveFile(path.toStdString(), bytes());
                    return QFileInfo(path).fileName();
                },
                [this](const QString& name) { m_saved->setText("Saved " + name); },
                m_failure->onFailure());
        } catch (const Failure& failure) {
            showFailure(failure);
        }
    };
    askWhereToSave(this, "Export the fall", "fall",
                   "Animation (*.gif);;Strip of frames (*.png *.svg *.pdf)", save);
}

void PendulumPage::present(bool presenting) {
    if (m_presentation.isOn() == presenting) {
        return;
    }
    m_present->setText(presenting ? "Leave" : "Present");
    m_start->setFocus();
    m_player->setPresenting(presenting);
    m_presentation.setOn(presenting);
    refresh();
    emit presentingChanged(presenting);
}

void PendulumPage::resizeEvent(QResizeEvent* /*event*/) {
    m_presentation.fitType();
}

void PendulumPage::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    m_practice->setText(practiceOffer(m_scene)); // another page may have loaded the boards
}

void PendulumPage::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) { // another page was chosen, and it needs the sidebar
        present(false);
    }
}

QString PendulumPage::hint() const {
    const PendulumPlayback* playback = m_player->playback();
    if (m_showsStored) {
        const Run& run = playback->run();
        return qs("Recorded in run " + std::to_string(run.id) + " on " + targetLabel(run) + ", " +
                  localTime(run.startedAt) + '.');
    }
    if (isLocked()) {
        return "Another page is measuring.";
    }
    for (std::size_t i = 0; isMeasuring() && i < m_demonstration->targets().size(); ++i) {
        if (const Connection& target = *m_demonstration->targets()[i];
            target.state() == Connection::State::Connecting && !target.preparation().text.empty()) {
            return qs(target.preparation().text) + "…";
        }
    }
    if (isMeasuring() && (m_changesScene || playback == nullptr)) {
        return "Starting…";
    }
    if (playback == nullptr) {
        return "The poles are simulated, and only the real latency of their controllers makes them "
               "fall.";
    }
    if (!isMeasuring()) {
        return playback->run().id > 0 &&
                       (m_scene != Scene::Kernels || m_player->playback(1) != nullptr)
                   ? qs(sceneSummary(*playback, m_player->playback(1)))
                   : "";
    }
    const bool isOffPace =
        playback->run().wasEmulated() && std::abs(std::log(playback->pace())) > 0.3;
    const std::string text = sceneHint(*playback);
    return qs(text.empty() && isOffPace
                  ? "The board's clock runs at " + fixedText(playback->pace(), 1) +
                        " times the speed of this computer's."
                  : text);
}

/// A box changes only when the target reports a change, so a click is not undone before its reply.
void PendulumPage::refreshSwitches() {
    const PendulumPlayback* playback = m_player->playback();
    const bool isLive =
        playback != nullptr && isMeasuring() && !m_changesScene && m_scene != Scene::Kernels;
    for (std::size_t i = 0; i < m_switches.size(); ++i) {
        const bool isOn = playback != nullptr && i < playback->sequence().pendulums()
                              ? playback->label(i).isOn
                              : i == 0;
        QCheckBox* box = m_switches.at(i);
        if (std::exchange(m_switchesShown.at(i), isOn) != isOn || !isLive) {
            box->setChecked(isOn);
        }
        box->setText(textOfScene(m_scene).switchLabel);
        box->setEnabled(isLive);
        box->setVisible(m_scene != Scene::Kernels && !m_showsStored);
        m_targetBoxes.at(i)->setVisible(m_scene == Scene::Kernels && !m_showsStored);
        m_targetBoxes.at(i)->setEnabled(!isMeasuring());
    }
}

void PendulumPage::refresh() {
    const PendulumPlayback* playback = m_player->playback();
    const bool isLive = isMeasuring() && playback != nullptr;
    const bool hasFall = m_player->chosenFall().has_value();
    m_start->setText(isMeasuring() ? "Stop" : "Start");
    m_start->setEnabled(!isLocked());
    setRole(m_start, isMeasuring() ? "stop" : "primary");
    for (const auto& [scene, button] : m_sceneButtons) {
        button->setChecked(scene == m_scene && !m_showsStored);
    }
    m_settings->setEnabled(!isMeasuring());
    m_settings->setVisible(!m_presentation.isOn() && !m_showsStored && !isMeasuring());
    m_keys->setVisible(m_presentation.isOn() && !m_player->isReplaying() &&
                       m_saved->text().isEmpty());
    m_nudge->setVisible(isLive);
    m_stall->setVisible(isLive &&
                        m_scene == Scene::Priority); // the other scenes have stalls of their own
    m_replay->setEnabled(hasFall);
    m_export->setVisible(hasFall);
    m_earlier->setVisible(m_player->isReplaying());
    m_later->setVisible(m_player->isReplaying());
    m_caption->setText(m_player->isReplaying() ? m_player->replayCaption()
                                               : textOfScene(m_scene).caption);
    setRole(m_caption, m_player->isReplaying() ? "bad" : "");
    m_hint->setText(hint());
    m_warnings->showWarnings(playback != nullptr && !m_showsStored
                                 ? warningsOnStage(playback->run())
                                 : std::vector<Warning>());
    refreshSwitches();
}

} // namespace latlab::app
