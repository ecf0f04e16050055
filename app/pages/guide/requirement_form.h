// Asks what the user needs from the target.
#pragma once

#include "app/widgets/widgets.h"
#include "core/checks/report.h"
#include "core/model/requirement.h"

namespace latlab {
class TargetList;
} // namespace latlab

namespace latlab::app {

class LoadList;

class RequirementForm : public QWidget {
public:
    explicit RequirementForm(TargetList& targets);

    /// With the suggested CPUs, if none are typed. Throws a failure that names what is wrong.
    [[nodiscard]] Requirement requirement() const;
    [[nodiscard]] std::string trialLength() const {
        return m_trial->text().trimmed().toStdString();
    }
    void fill(const Requirement& requirement);
    /// Null while the target has not been checked.
    void showSuggestion(const Report* report);

private:
    QLineEdit* m_interval = makeLine("require.interval", "such as 1 ms");
    QLineEdit* m_deadline = makeLine("require.deadline", "such as 200 us");
    QLineEdit* m_misses = makeLine("require.misses", "none, or such as 2 in a row");
    QLineEdit* m_cpus = makeLine("require.cpus", {});
    QLineEdit* m_priority = makeLine("require.priority", "80");
    QLineEdit* m_program = makeLine("require.process", "optional: its name or id");
    QLineEdit* m_devices = makeLine("require.devices", "optional, such as eth0 or ttyUSB0");
    QLineEdit* m_irqs = makeLine("require.irqs", "optional, by name or number");
    QLineEdit* m_trial = makeLine("guideTrial", "2 s");
    QLabel* m_suggestion = named(makeParagraph({}, "muted"), "suggestion");
    LoadList* m_loads;
    std::string m_suggestedCpus;
};

} // namespace latlab::app
