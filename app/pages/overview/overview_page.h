// The Overview page: all targets at once, with one action to start a preset on many.
#pragma once

#include "app/widgets/banner.h"
#include "core/model/history.h"
#include "core/model/presets.h"
#include "core/session/fleet.h"

namespace latlab::app {

class HistoryPlot;
class KeepBox;
class TargetsTable;

class OverviewPage : public QFrame {
public:
    /// `open` shows the run of the target at that position.
    OverviewPage(TargetList& targets, Fleet& fleet, DatabaseThread& database,
                 std::function<void(std::size_t)> open);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* buildHeading();
    QLayout* buildForm();
    QWidget* buildPlot();
    void listPresets();
    [[nodiscard]] RunRequest request(const Requirement& requirement = {}) const;
    void followForm();
    [[nodiscard]] std::vector<std::shared_ptr<Connection>> ticked() const;
    void start();
    void giveUp();
    void readHistories();
    [[nodiscard]] const History* historyOf(const std::string& target) const;
    void showTargets();
    void showActions();
    void showPlot();

    TargetList& m_targets;
    Fleet& m_fleet;
    DatabaseThread& m_database;
    std::vector<Preset> m_presets;
    std::vector<History> m_histories;
    std::chrono::hours m_span{1};
    bool m_reading = false;
    QTimer m_readTimer;
    QTimer m_showTimer; ///< Combines the changes of many targets into one redraw.

    QLabel* m_count = named(makeLabel({}, "muted"), "overviewCount");
    QComboBox* m_preset = named(makeComboBox(), "presetForAll");
    QLineEdit* m_duration = named(new QLineEdit, "durationForAll");
    QLineEdit* m_deadline = named(new QLineEdit, "deadlineForAll");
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
