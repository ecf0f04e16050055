// What to vary: a row for each factor, with its key and its values.
#pragma once

#include "app/widgets/widgets.h"
#include "core/experiment/plan.h"

namespace latlab::app {

class FactorList : public QWidget {
public:
    /// `edited` is called for the user's changes.
    explicit FactorList(std::function<void()> edited);

    [[nodiscard]] std::vector<Factor> factors() const;
    void fill(const std::vector<Factor>& factors);
    /// The test decides which settings can be chosen.
    void offer(const TestDescription& test, std::vector<std::string> targets,
               std::vector<std::string> findings);

private:
    struct Row {
        QWidget* box;
        QComboBox* key;
        QLineEdit* values;
        QLabel* risk;
    };

    void addRow(const Factor& factor);
    void fillKeys(QComboBox* box, const std::string& chosen) const;
    [[nodiscard]] Factor suggestionFor(const std::string& key) const;
    void renumber();

    std::function<void()> m_edited;
    const TestDescription* m_test;
    std::vector<std::string> m_targets;
    std::vector<std::string> m_findings; ///< A device's fix is offered only if it is among these.
    std::vector<Row> m_rows;
    QVBoxLayout* m_layout;
    QPushButton* m_add = makeButton("+ Vary something else", "addFactor", "link");
};

} // namespace latlab::app
