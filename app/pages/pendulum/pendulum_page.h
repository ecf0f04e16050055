// The Pendulum page: its scenes, the one switch of each, and a mode for presenting them.
#pragma once

#include "app/pages/pendulum/presentation.h"
#include "app/pages/pendulum/scene_settings.h"
#include "app/views/pendulum_player.h"
#include "app/widgets/banner.h"
#include "core/pendulum/demonstration.h"
#include "core/session/target_list.h"

class QCheckBox;

namespace latlab::app {

class PendulumPage : public QFrame {
    Q_OBJECT

public:
    PendulumPage(TargetList& targets, DatabaseThread& database);

    /// Needs no target. Throws if the run has no fall to replay, or a scene is running.
    void replayStored(const Run& run);
    [[nodiscard]] SceneSettings& settings() const { return *m_settings; }

signals:
    void presentingChanged(bool presenting);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] bool isMeasuring() const {
        return m_demonstration && !m_demonstration->hasEnded();
    }
    /// Whether another page is using the target.
    [[nodiscard]] bool isLocked() const { return m_targets.isCurrentBusy() && !isMeasuring(); }
    [[nodiscard]] Connections chosenTargets() const;

    QLayout* buildHead();
    QWidget* buildActions();
    void buildSwitch(std::size_t position);
    Presentation::Actions clickerActions();
    void addControl(QBoxLayout* row, QAbstractButton* button, const QString& key,
                    const std::string& help, const std::function<void()>& action);

    /// If a scene is running, the new one starts as soon as that has ended.
    void chooseScene(Scene scene, bool starts);
    /// The next or the previous step of a talk: a scene starts, and then B gets its switch.
    void advance(int direction);
    void start();
    void finish();
    void preview();
    void showFailure(const std::optional<Failure>& failure);
    void choosePracticeBoards();
    void showPolesAtRest();
    void exportFall();
    void present(bool presenting);
    void listTargets();
    void refresh();
    void refreshSwitches();
    [[nodiscard]] QString hint() const;

    TargetList& m_targets;
    DatabaseThread& m_database;
    Scene m_scene = Scene::Priority;
    std::unique_ptr<Demonstration> m_demonstration;
    bool m_changesScene = false; ///< The running scene is being stopped for another.
    bool m_showsStored = false;
    Presentation m_presentation{*this, clickerActions()};
    QStringList m_listedTargets;

    std::map<Scene, QPushButton*> m_sceneButtons;
    std::array<QCheckBox*, 2> m_switches{};
    std::array<std::optional<bool>, 2> m_switchesShown;
    std::array<QComboBox*, 2> m_targetBoxes{};
    SceneSettings* m_settings = new SceneSettings;
    QPushButton* m_start = makeButton("Start", "startPendulum", "primary");
    QPushButton* m_present = makeButton("Present", "present");
    QPushButton* m_stall = makeButton("Stall once", "pendulumStall");
    QPushButton* m_nudge = makeButton("Push", "nudge");
    QPushButton* m_replay = makeButton("Replay a fall", "replay");
    QPushButton* m_earlier = makeButton("‹", "earlierFall");
    QPushButton* m_later = makeButton("›", "laterFall");
    QPushButton* m_export = makeButton("Export…", "exportFall");
    QPushButton* m_practice = makeButton({}, "pendulumPractice", "action");
    QLabel* m_caption = makeElided("pendulumCaption");
    QLabel* m_hint = makeElided("pendulumHint");
    QLabel* m_saved = named(makeLabel({}, "muted"), "fallSaved");
    QLabel* m_keys = makeLabel("Page Down: next · R: replay · Esc: leave", "muted");
    Banner* m_failure = new Banner("pendulumFailure");
    Banner* m_warnings = new Banner("pendulumWarnings");
    PendulumPlayer* m_player = new PendulumPlayer;
};

} // namespace latlab::app
