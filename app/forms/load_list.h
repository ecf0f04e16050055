// The loads: a box for each, its settings folded away, and the rate that it achieves.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/run.h"

class QCheckBox;

namespace latlab::app {

class ParameterForm;

class LoadList : public QWidget {
    Q_OBJECT

public:
    LoadList();

    /// These throw a failure that names the wrong setting.
    [[nodiscard]] std::vector<LoadPlan> ticked() const;
    [[nodiscard]] LoadPlan load(const std::string& name) const;
    /// The stall load with the form's settings, but for a single stall that starts immediately.
    [[nodiscard]] LoadPlan singleStall() const;

    void fill(const std::vector<LoadPlan>& loads);
    /// During a run, only the loads that are off can be set up.
    void setMeasuring(bool measuring);
    void showRates(const Run& run);
    /// For a load that was refused or has ended.
    void untick(const std::string& name);

signals:
    /// Emitted only for the user's changes.
    void switched(const std::string& name, bool on);
    void stallRequested();
    /// Emitted for every change, except those made by fill().
    void edited();
    void unfolded(QWidget* form);

private:
    struct Row {
        const LoadDescription* load;
        QCheckBox* box;
        QLabel* rate;
        QPushButton* fold;
        ParameterForm* form;
    };

    void addRow(const LoadDescription& load);
    [[nodiscard]] const Row& rowOf(const std::string& name) const;

    std::vector<Row> m_rows;
    QPushButton* m_stallNow = makeButton("Stall now", "stallNow", "link");
    bool m_measuring = false;
};

} // namespace latlab::app
