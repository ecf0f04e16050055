// The plan of an experiment, or of a search for a tuning.
#pragma once

#include "core/experiment/plan.h"
#include "core/lab/target_book.h"

#include <QScrollArea>

class QComboBox;
class QLineEdit;
class QTabBar;

namespace latlab::app {

class FactorList;
class LoadList;
class TestForm;

class ExperimentForm : public QScrollArea {
public:
    /// `changed` is called whenever the plan may have.
    ExperimentForm(const TargetBook& targets, std::function<void()> changed);

    [[nodiscard]] bool isSearch() const;
    /// On the chosen target. Throws a failure that names what is wrong.
    [[nodiscard]] ExperimentPlan plan() const;

private:
    QWidget* buildComparing();
    QWidget* buildSearching();
    void applyPreset(int index);
    void followMode();
    void followTargets();
    void noteEdit();
    void greyOutVaried();

    const TargetBook& m_targets;
    std::function<void()> m_changed;
    QTabBar* m_mode;
    QComboBox* m_preset;
    QLineEdit* m_rounds;
    QLineEdit* m_budget;
    QLineEdit* m_deadline;
    QComboBox* m_figure;
    FactorList* m_factors;
    TestForm* m_test;
    LoadList* m_loads;
    QWidget* m_comparing = buildComparing();
    QWidget* m_searching = buildSearching();
    int m_otherFigure = static_cast<int>(TailFigure::Max); ///< Of the mode that is not shown.
};

} // namespace latlab::app
