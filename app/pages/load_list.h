// The loads: a box for each, its settings folded away, and the rate that it achieves.
#pragma once

#include "core/lab/run.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;

namespace latlab::app {

class ParameterForm;

class LoadList : public QWidget {
    Q_OBJECT

public:
    LoadList();

    /// These throw a failure that names the wrong setting.
    [[nodiscard]] std::vector<LoadPlan> ticked() const;
    [[nodiscard]] LoadPlan load(const std::string& name) const;
    /// The stall as it is set up, but once and at once.
    [[nodiscard]] LoadPlan singleStall() const;

    void fill(const std::vector<LoadPlan>& loads);
    /// During a run, only the loads that are off can be set up.
    void setMeasuring(bool measuring);
    void showRates(const Run& run);
    /// For a load that was refused or has ended.
    void untick(const std::string& name);

signals:
    /// By the user.
    void switched(const std::string& name, bool on);
    void stallRequested();
    /// By anything but fill.
    void edited();
    void unfolded(QWidget* form);

private:
    struct Row {
        const Activity* load;
        QCheckBox* box;
        QLabel* rate;
        QPushButton* fold;
        ParameterForm* form;
    };

    void addRow(const Activity& load);
    [[nodiscard]] const Row& rowOf(const std::string& name) const;

    std::vector<Row> m_rows;
    QPushButton* m_stallNow;
    bool m_measuring = false;
};

} // namespace latlab::app
