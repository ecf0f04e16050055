// The Overview page: all targets at once, with one action to start a preset on many.
#pragma once

#include "app/window/banner.h"
#include "core/lab/fleet.h"

class QLineEdit;
class QSplitter;

namespace latlab::app {

class HistoryPlot;
class KeepBox;
class TargetsTable;

class OverviewPage : public QFrame {
public:
    /// `open` shows the run of the target at that position.
    OverviewPage(TargetBook& targets, Fleet& fleet, Library& library,
                 std::function<void(std::size_t)> open);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* buildHeading();
    QLayout* buildForm();
    QWidget* buildPlot();
    void listPresets();
    [[nodiscard]] RunRequest request() const;
    void followForm();
    [[nodiscard]] std::vector<std::shared_ptr<Connection>> ticked() const;
    void start();
    void giveUp();
    void readHistories();
    [[nodiscard]] const History* historyOf(const std::string& target) const;
    void showTargets();
    void showActions();
    void showPlot();

    TargetBook& m_targets;
    Fleet& m_fleet;
    Library& m_library;
    std::vector<Preset> m_presets;
    std::vector<History> m_histories;
    std::chrono::hours m_span{1};
    bool m_reading = false;
    QTimer m_readTimer;
    QTimer m_showTimer; ///< Many targets change at once, and share one redraw.

    QLabel* m_count = makeLabel({}, "muted");
    QComboBox* m_preset = makeComboBox();
    QLineEdit* m_duration;
    QLineEdit* m_deadline;
    KeepBox* m_keep;
    QPushButton* m_start = makeButton({}, "startAll", "action");
    QPushButton* m_stop = makeButton({}, "stopAll");
    QPushButton* m_pickUp = makeButton({}, "pickUpAll");
    QPushButton* m_giveUp = makeButton({}, "giveUp");
    Banner* m_failure = new Banner("overviewFailure");
    TargetsTable* m_table;
    HistoryPlot* m_plot;
    QSplitter* m_splitter;
};

} // namespace latlab::app
