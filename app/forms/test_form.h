// The choice of a test, and that test's settings.
#pragma once

#include "agent/common/wire/messages.h"
#include "app/widgets/widgets.h"
#include "core/model/requirement.h"

namespace latlab::app {

class ParameterForm;

class TestForm : public QWidget {
    Q_OBJECT

public:
    /// `rows` is placed between the main settings and the folded ones.
    explicit TestForm(QLayout* rows);

    [[nodiscard]] const TestDescription& test() const { return *m_test; }
    [[nodiscard]] TypedSettings typed() const;
    /// Settings that are not named go back to their defaults.
    void fill(const std::string& test, const TypedSettings& typed);
    /// Replaces the settings that one requirement gave by those of another.
    void require(const Requirement& before, const Requirement& now);
    /// Greys out the tests that this target cannot run.
    void showAvailability(const Facts& facts);
    void offerPeers(const QStringList& names);
    void setEditable(bool editable);

signals:
    /// Emitted only for the user's changes.
    void edited();
    void testChosen();
    void processWanted(QLineEdit* field);

private:
    void choose(int index);
    void build(const TestDescription& test);
    void showLink();
    void showSampleSize();

    const TestDescription* m_test = nullptr;
    TypedSettings m_kept;
    Requirement m_requirement;
    QStringList m_peers;
    Facts m_facts;
    QLabel* m_sampleSize = named(makeParagraph({}, "muted"), "sampleSize");
    QComboBox* m_choice = named(makeComboBox(), "test");
    QVBoxLayout* m_mainPlace;
    QWidget* m_folded = new QWidget;
    ParameterForm* m_main = nullptr;
    ParameterForm* m_more = nullptr;
};

} // namespace latlab::app
