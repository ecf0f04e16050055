#include "app/pages/settings_panel.h"

#include "agent/protocol/catalog.h"
#include "app/pages/load_list.h"
#include "app/pages/parameter_form.h"
#include "app/pages/preset_bar.h"
#include "app/pages/test_form.h"
#include "app/window/widgets.h"

#include <QTimer>

namespace latlab::app {
namespace {

QLineEdit* makeLine(const char* name, const QString& placeholder) {
    auto* line = new QLineEdit;
    line->setObjectName(name);
    line->setPlaceholderText(placeholder);
    return line;
}

QFormLayout* makeRunRows(QLineEdit* deadline, QLineEdit* name) {
    auto* rows = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(rows, "Deadline", deadline,
             "The longest delay that your application tolerates, such as 100 us. One later sample "
             "is a miss.");
    addField(rows, "Name", name, "What this run is called in the list of runs.");
    return rows;
}

} // namespace

SettingsPanel::SettingsPanel(Library& library)
    : m_deadline(makeLine("deadline", "none, or like 100 us")),
      m_name(makeLine("name", "automatic")),
      m_presets(new PresetBar(library, [this] { return request(); })),
      m_test(new TestForm(makeRunRows(m_deadline, m_name))), m_loads(new LoadList) {
    auto* body = new QWidget;
    body->setObjectName("settingsBody");
    auto* layout = makeLayout<QVBoxLayout>(body, 0, 6);
    layout->setContentsMargins(14, 0, 14, 10);
    layout->addWidget(m_presets);
    layout->addWidget(m_test);
    auto* heading = makeLayout<QHBoxLayout>(nullptr, 0, 0);
    heading->addWidget(makeLabel("Loads", "section"), 1);
    heading->addWidget(makeLabel("switch them in mid-run too", "muted"), 0, Qt::AlignBottom);
    layout->addLayout(heading);
    layout->addWidget(m_loads);
    layout->addStretch();
    setWidget(body);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    connect(m_presets, &PresetBar::chosen, this, &SettingsPanel::applyPreset);
    connect(m_presets, &PresetBar::failed, this, &SettingsPanel::failed);
    connect(m_test, &TestForm::edited, this, &SettingsPanel::leavePreset);
    connect(m_test, &TestForm::testChosen, this, &SettingsPanel::testChosen);
    connect(m_loads, &LoadList::edited, this, &SettingsPanel::leavePreset);
    connect(m_loads, &LoadList::unfolded, this, [this](QWidget* form) {
        QTimer::singleShot(
            30, form, [this, form] { ensureWidgetVisible(form, 0, 4); }); // once it is laid out
    });
    connect(m_deadline, &QLineEdit::textChanged, this, &SettingsPanel::changed);
    connect(m_name, &QLineEdit::textChanged, this, &SettingsPanel::changed);
    markWhenWrong(m_deadline,
                  [](const std::string& text) { makeRunRequest("timer", {}, {}, text, ""); });
    applyPreset(builtInPresets().front());
}

void SettingsPanel::applyPreset(const Preset& preset) {
    try {
        const RunRequest request = preset.request();
        TypedSettings typed = changedSettings(findTest(preset.test), request.plan.settings);
        // CPUs that the user typed belong to the board, and a deadline to the application.
        const bool namesCpus = preset.settings.contains("cpus");
        if (!std::exchange(m_cpusFromPreset, namesCpus) && !namesCpus) {
            typed["cpus"] = m_test->typed().at("cpus");
        }
        if (!preset.deadline.empty()) {
            m_deadline->setText(qs(preset.deadline));
        }
        m_test->fill(preset.test, typed);
        m_loads->fill(request.plan.loads);
        emit changed();
        emit testChosen();
    } catch (const Failure& failure) {
        m_presets->leave();
        emit failed(failure);
    }
}

void SettingsPanel::set(const TypedSettings& typed) {
    TypedSettings all = typed;
    all.merge(m_test->typed());
    m_test->fill(m_test->test().name, all);
    m_cpusFromPreset = false;
    emit changed();
}

void SettingsPanel::setTest(const std::string& test, const TypedSettings& typed) {
    m_test->fill(test, typed);
    leavePreset();
}

void SettingsPanel::fill(const RunRequest& request) {
    m_loads->fill(request.plan.loads);
    m_deadline->setText(request.deadline ? qs(exactTime(*request.deadline)) : "");
    setTest(request.plan.test, changedSettings(findTest(request.plan.test), request.plan.settings));
}

void SettingsPanel::leavePreset() {
    m_presets->leave();
    emit changed();
}

RunRequest SettingsPanel::request() const {
    return makeRunRequest(m_test->test().name, m_test->typed(), m_loads->ticked(),
                          m_deadline->text().toStdString(), m_name->text().toStdString());
}

void SettingsPanel::setMeasuring(bool measuring) {
    m_presets->setEnabled(!measuring);
    m_test->setEditable(!measuring);
    m_loads->setMeasuring(measuring);
}

} // namespace latlab::app
