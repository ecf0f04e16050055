// The plan of an experiment, or of a search for a tuning or for the worst load.
#pragma once

#include "app/forms/own_values.h"
#include "app/widgets/widgets.h"
#include "core/experiment/plan.h"
#include "core/experiment/search.h"
#include "core/session/target_list.h"

#include <QScrollArea>

class QTabBar;

namespace latlab::app {

class FactorList;
class LoadList;
class TestForm;

class ExperimentForm : public QScrollArea {
public:
    /// `changed` is called whenever the plan may have changed.
    ExperimentForm(const TargetList& targets, std::function<void()> changed);

    enum class Mode { Compare, FindTuning, FindLoad };
    [[nodiscard]] Mode mode() const;
    /// Fills the form with a comparison.
    void fill(const ExperimentPlan& preset);
    /// The plan for the chosen target. Throws a failure that names what is wrong.
    [[nodiscard]] ExperimentPlan plan() const;

protected:
    void showEvent(QShowEvent* /*event*/) override { followTargets(); }

private:
    QWidget* buildComparing();
    QWidget* buildSearching();
    [[nodiscard]] bool isSearch() const { return mode() != Mode::Compare; }
    void applyPreset(int index);
    void followMode();
    void followTargets();
    void followRequirement();
    void noteEdit();
    void greyOutVaried();

    const TargetList& m_targets;
    std::function<void()> m_changed;
    OwnValues m_ownValues;
    Requirement m_required; ///< The one that the form was filled from.
    QTabBar* m_mode;
    QComboBox* m_preset = named(makeComboBox(), "experimentPreset");
    QLineEdit* m_rounds = makeLine("rounds", "e.g. 10");
    QLineEdit* m_budget = makeLine("budget", "e.g. 10 min");
    QLineEdit* m_deadline = makeLine("experimentDeadline", "e.g. 100 us");
    QComboBox* m_statistic = makeComboBox();
    QLineEdit* m_rebootCommand = makeLine("rebootCommand", "None: use kexec");
    QWidget* m_rebooting = new QWidget;
    QLabel* m_applied = named(makeParagraph({}, "muted"), "appliedFixes");
    QLabel* m_searchIntro = makeParagraph({}, "muted");
    QLabel* m_loadsTitle = makeLabel({}, "section");
    std::vector<std::string> m_appliedFixes;
    bool m_wasSearch = false;
    FactorList* m_factors;
    TestForm* m_test;
    LoadList* m_loads;
    QWidget* m_comparing = buildComparing();
    QWidget* m_searching = buildSearching();
    int m_otherStatistic = static_cast<int>(searchStatistic); ///< Of the mode that is not shown.
};

} // namespace latlab::app
