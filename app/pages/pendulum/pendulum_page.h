// The Pendulum page: two pendulums under one load, their switches, and a mode for presenting.
#pragma once

#include "app/views/pendulum_player.h"
#include "app/widgets/banner.h"
#include "core/session/target_list.h"

class QCheckBox;
class QShortcut;

namespace latlab::app {

class PendulumPage : public QFrame {
    Q_OBJECT

public:
    PendulumPage(TargetList& targets, DatabaseThread& database);

signals:
    void presentingChanged(bool presenting);

protected:
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] bool isMeasuring() const;
    void stop();
    /// Whether another page is using the target.
    [[nodiscard]] bool isLocked() const { return m_targets.isCurrentBusy() && !isMeasuring(); }
    /// A button and its key. In a presentation, the key is shown on the button.
    struct Control {
        QAbstractButton* button;
        QString text;
        QString key;
    };

    QLayout* buildHead();
    QWidget* buildActions();
    void buildSwitches(std::size_t series);
    void addSetting(QBoxLayout* row, const std::string& name, const QString& label);
    void addControl(QBoxLayout* row, QAbstractButton* button, const QString& key,
                    const std::string& help, const std::function<void()>& action);
    [[nodiscard]] RunRequest request() const;
    void start();
    void clear(const std::optional<Nanoseconds>& limit);
    void preview();
    void refuse(const std::string& load, const Failure& failure);
    void followLoads(const Update& update);
    void present(bool presenting);
    void refresh();
    void refreshSwitches();
    [[nodiscard]] QString caption() const;

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::shared_ptr<Connection> m_connection; ///< Must outlive the controller.
    TargetAccess::Claim m_claim;
    std::unique_ptr<RunController> m_controller;
    bool m_presenting = false;
    bool m_nudgedRight = false;

    std::vector<Control> m_controls;
    std::map<std::string, QLineEdit*> m_fields;
    std::map<std::string, QPushButton*> m_loads;
    std::array<std::array<QCheckBox*, 3>, 2> m_switches{};
    std::array<std::string, 2> m_switchesShown;
    QWidget* m_settings = new QWidget;
    QShortcut* m_space = nullptr;
    QPushButton* m_start = makeButton("Start", "startPendulum", "primary");
    QPushButton* m_present = makeButton("Present", "present");
    QPushButton* m_stall = makeButton("Stall once", "pendulumStall");
    QPushButton* m_nudge = makeButton("Nudge", "nudge");
    QPushButton* m_replay = makeButton("Replay a fall", "replay");
    QLabel* m_caption = named(makeParagraph({}), "pendulumCaption");
    Banner* m_failure = new Banner("pendulumFailure");
    Banner* m_warnings = new Banner("pendulumWarnings");
    PendulumPlayer* m_player = new PendulumPlayer;
};

} // namespace latlab::app
