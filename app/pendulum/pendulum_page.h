// The Pendulum page: two pendulums under one load, their switches, and a mode for presenting.
#pragma once

#include "app/pendulum/theatre.h"
#include "app/window/banner.h"
#include "app/window/measuring_page.h"
#include "core/lab/target_book.h"

class QCheckBox;
class QLineEdit;
class QShortcut;

namespace latlab::app {

class PendulumPage : public MeasuringPage {
    Q_OBJECT

public:
    PendulumPage(TargetBook& targets, Library& library);

    [[nodiscard]] bool isMeasuring() const override;
    void stop() override;
    void setLocked(bool locked) override;

signals:
    void presentingChanged(bool presenting);

protected:
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// A button with a key, which the presentation writes on it.
    struct Control {
        QAbstractButton* button;
        QString text;
        QString key;
    };

    QLayout* buildHead();
    QWidget* buildActions();
    void buildSwitches(std::size_t series);
    QLineEdit* addSetting(QBoxLayout* row, const std::string& name, const QString& label);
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

    TargetBook& m_targets;
    Library& m_library;
    std::shared_ptr<Connection> m_connection; ///< Kept for as long as the controller uses it.
    std::unique_ptr<RunController> m_controller;
    bool m_locked = false;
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
    QLabel* m_caption = makeParagraph({});
    Banner* m_failure = new Banner("pendulumFailure");
    Banner* m_warnings = new Banner("pendulumWarnings");
    Theatre* m_theatre = new Theatre;
};

} // namespace latlab::app
