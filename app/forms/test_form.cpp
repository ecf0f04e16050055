#include "app/forms/test_form.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/catalog.h"
#include "app/forms/parameter_form.h"
#include "core/text/sample_text.h"

#include <QAbstractItemView>
#include <QStandardItemModel>

namespace latlab::app {
namespace {

void letLengthsReplaceEachOther(QLineEdit* duration, QLineEdit* loops) {
    QObject::connect(duration, &QLineEdit::textEdited, loops, &QLineEdit::clear);
    QObject::connect(loops, &QLineEdit::textEdited, duration, &QLineEdit::clear);
    QObject::connect(loops, &QLineEdit::textChanged, duration,
                     [duration, usual = duration->placeholderText()](const QString& count) {
                         duration->setPlaceholderText(count.isEmpty() ? usual : count + " loops");
                     });
}

} // namespace

TestForm::TestForm(QLayout* rows) : m_mainPlace(makeLayout<QVBoxLayout>(nullptr, 0, 0)) {
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const TestDescription& test : allTests()) {
        m_choice->addItem(qs(test.label));
    }
    m_choice->setMaxVisibleItems(m_choice->count());
    auto* choiceRow = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(choiceRow, "Test", m_choice,
             "What to measure. A test that the target cannot run is greyed out.");
    makeLayout<QVBoxLayout>(m_folded, 0, 0);
    makeColumn(this, 0, 6,
               {choiceRow, m_mainPlace, rows,
                makeFold("More test settings", "moreSettings", m_folded), m_folded, m_sampleSize});
    connect(this, &TestForm::edited, this, &TestForm::showSampleSize);
    connect(m_choice, &QComboBox::activated, this, &TestForm::choose);
    showAvailability({});
    build(allTests().front());
}

void TestForm::build(const TestDescription& test) {
    delete m_main;
    delete m_more;
    m_test = &test;
    m_choice->setCurrentIndex(static_cast<int>(&test - allTests().data()));
    m_mainPlace->addWidget(m_main = new ParameterForm(test, true));
    m_folded->layout()->addWidget(m_more = new ParameterForm(test, false));
    m_main->offerPeers(m_peers);
    connect(m_main, &ParameterForm::edited, this, &TestForm::showLink);
    connect(m_main, &ParameterForm::edited, this, &TestForm::edited);
    connect(m_main, &ParameterForm::processWanted, this, &TestForm::processWanted);
    connect(m_more, &ParameterForm::edited, this, &TestForm::edited);
    if (test.has(key::launch)) { // they replace each other
        auto* tasks = findChild<QLineEdit*>(qs(test.name + ".tasks"));
        auto* launch = findChild<QLineEdit*>(qs(test.name + ".launch"));
        connect(launch, &QLineEdit::textEdited, tasks, &QLineEdit::clear);
        connect(tasks, &QLineEdit::textChanged, launch, [launch](const QString& text) {
            launch->setText(text.isEmpty() ? launch->text() : "");
        });
    }
    if (test.has(key::loops)) {
        letLengthsReplaceEachOther(findChild<QLineEdit*>(qs(test.name + ".duration")),
                                   findChild<QLineEdit*>(qs(test.name + ".loops")));
    }
}

void TestForm::choose(int index) {
    const TestDescription& chosen = allTests().at(index);
    if (&chosen != m_test) {
        // Keep these settings when the test changes, even across a test that lacks one of them.
        const TypedSettings current = typed();
        for (const char* name :
             {"cpus", "priority", "duration", "peer", "address", "allow_misses"}) {
            if (current.contains(name)) {
                m_kept[name] = current.at(name);
            }
        }
        TypedSettings settings = m_kept;
        settings.merge(m_requirement.settingsFor(chosen));
        if (chosen.traits.sampling ==
            Sampling::Jobs) { // a launched program would be pinned to them
            settings.erase("cpus");
        }
        fill(chosen.name, settings);
        emit edited();
    }
    emit testChosen();
}

TypedSettings TestForm::typed() const {
    TypedSettings all = m_main->typed();
    all.merge(m_more->typed());
    return all;
}

void TestForm::fill(const std::string& test, const TypedSettings& typed) {
    if (test != m_test->name) {
        build(findTest(test));
    }
    m_main->fill(typed);
    m_more->fill(typed);
    showLink();
    showSampleSize();
}

void TestForm::showSampleSize() {
    std::string text;
    try {
        if (m_main != nullptr) {
            text =
                sampleForecast({m_test->name, parseSettings(*m_test, typed()), {}}, m_facts, false);
        }
    } catch (const Failure&) { // the wrong field is marked
    }
    m_sampleSize->setText(qs(text));
    m_sampleSize->setVisible(!text.empty());
}

void TestForm::showLink() {
    const std::string link = m_test->has(key::link) ? typed().at("link") : "udp";
    m_main->showLink(link);
    m_more->showLink(link);
    // Links other than UDP have longer labels, and the other rows must line up with them.
    const int width = fontMetrics().horizontalAdvance(link == "udp" || !m_test->traits.needsPeer
                                                          ? "Threshold"
                                                          : "Peer's device") +
                      4;
    for (QLabel* label : findChildren<QLabel*>()) {
        label->setMinimumWidth(width);
    }
}

void TestForm::offerPeers(const QStringList& names) {
    m_main->offerPeers(m_peers = names);
}

void TestForm::require(const Requirement& before, const Requirement& now) {
    m_requirement = now;
    std::erase_if(m_kept, [](const auto& kept) { return kept.first != "duration"; });
    TypedSettings rest = typed();
    for (const auto& given : before.settingsFor(*m_test)) {
        rest.erase(given.first);
    }
    TypedSettings settings = now.settingsFor(*m_test);
    settings.merge(rest);
    fill(m_test->name, settings);
}

void TestForm::showAvailability(const Facts& facts) {
    m_facts = facts;
    showSampleSize();
    const auto* model = static_cast<QStandardItemModel*>(m_choice->model());
    for (int row = 0; row < model->rowCount(); ++row) {
        const TestDescription& test = allTests().at(row);
        const auto reason = whyUnavailable(test.name, facts);
        model->item(row)->setEnabled(!reason);
        model->item(row)->setToolTip(tip(reason ? reason->message + ' ' + reason->fix : test.help));
    }
}

void TestForm::setEditable(bool editable) {
    for (QWidget* part : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        part->setEnabled(editable ||
                         part->objectName() == "moreSettings"); // so it can still be unfolded
    }
}

} // namespace latlab::app
