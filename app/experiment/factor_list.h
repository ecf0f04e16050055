// What to vary: a row for each factor, with its key and its values.
#pragma once

#include "core/experiment/plan.h"

#include <QLabel>
#include <QWidget>

class QComboBox;
class QLineEdit;
class QPushButton;
class QVBoxLayout;

namespace latlab::app {

class FactorList : public QWidget {
public:
    /// `edited` is called for the user's changes.
    explicit FactorList(std::function<void()> edited);

    [[nodiscard]] std::vector<Factor> factors() const;
    void fill(const std::vector<Factor>& factors);
    /// The test decides which settings are on offer.
    void offer(const Activity& test, std::vector<std::string> targets);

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
    const Activity* m_test;
    std::vector<std::string> m_targets;
    std::vector<Row> m_rows;
    QVBoxLayout* m_layout;
    QPushButton* m_add;
};

} // namespace latlab::app
