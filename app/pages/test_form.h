// The choice of a test, and that test's settings.
#pragma once

#include "agent/protocol/messages.h"

#include <QWidget>

class QComboBox;
class QVBoxLayout;

namespace latlab::app {

class ParameterForm;

class TestForm : public QWidget {
    Q_OBJECT

public:
    /// The rows come between the settings that matter and those that are folded away.
    explicit TestForm(QLayout* rows);

    [[nodiscard]] const Activity& test() const { return *m_test; }
    [[nodiscard]] TypedSettings typed() const;
    /// Settings that are not named go back to their defaults.
    void fill(const std::string& test, const TypedSettings& typed);
    /// Greys out the tests that this target cannot run.
    void showAvailability(const Facts& facts);
    void offerPeers(const QStringList& names);
    void setEditable(bool editable);

signals:
    /// By the user.
    void edited();
    void testChosen();

private:
    void choose(int index);
    void build(const Activity& test);
    void showLink();

    const Activity* m_test = nullptr;
    TypedSettings m_kept;
    QStringList m_peers;
    QComboBox* m_choice;
    QVBoxLayout* m_mainPlace;
    QWidget* m_folded;
    ParameterForm* m_main = nullptr;
    ParameterForm* m_more = nullptr;
};

} // namespace latlab::app
