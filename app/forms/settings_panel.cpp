#include "app/forms/settings_panel.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/keep_box.h"
#include "app/forms/load_list.h"
#include "app/forms/parameter_form.h"
#include "app/forms/preset_bar.h"
#include "app/forms/test_form.h"
#include "app/widgets/parts.h"
#include "core/session/detaching.h"
#include "core/util/lists.h"

#include <QTimer>

namespace latlab::app {
namespace {

QFormLayout* makeRunRows(QLineEdit* deadline, QLineEdit* name) {
    auto* rows = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(rows, "Deadline", deadline,
             "The longest delay that your application tolerates, such as 100 us. Any sample above "
             "it is a deadline miss.");
    addField(rows, "Name", name, "What this run is called in the list of runs.");
    return rows;
}

} // namespace

SettingsPanel::SettingsPanel(DatabaseThread& database)
    : m_presets(new PresetBar(database, [this] { return request(); })),
      m_test(new TestForm(makeRunRows(m_deadline, m_name))), m_loads(new LoadList),
      m_keep(new KeepBox("keepRunning")) {
    auto* body = named(new QWidget, "settingsBody");
    auto* heading = makeRow(nullptr, 0, 0,
                            {{makeLabel("Loads", "section"), 1},
                             {makeLabel("switchable during a run", "muted"), 0, Qt::AlignBottom}});
    makeColumn(body, {14, 0, 14, 10}, 6,
               {m_presets, m_test, buildKeeping(), heading, m_loads, Stretch{}});
    scrollVertically(this, body);
    setFocusPolicy(Qt::NoFocus);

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
    markWhenWrong(m_deadline, [](const std::string& text) { parseDeadline(text); });
    applyPreset(builtInPresets().front());
}

QWidget* SettingsPanel::buildKeeping() {
    addField(makeLayout<QFormLayout>(m_folderRow, 0, 6), "Record in", m_folder,
             "Where the target keeps the run until it is fetched: at most about 6 MB. Memory adds "
             "no disk load, but only a folder survives a reboot.");
    auto* keeping = new QWidget;
    makeColumn(keeping, 0, 6, {m_keep, m_folderRow, m_logout});
    connect(m_keep, &QCheckBox::clicked, this, &SettingsPanel::changed);
    connect(m_folder, &QLineEdit::textEdited, this, &SettingsPanel::changed);
    return keeping;
}

void SettingsPanel::showTarget(const Connection& connection) {
    try {
        if (m_presets->isEnabled()) {
            m_keep->follow(request(), connection.target());
        }
    } catch (const Failure&) { // a setting is incomplete; Start will report it
    }
    const auto warning = logoutWarning(connection.facts());
    m_deadline->setPlaceholderText(m_test->test().traits.sampling == Sampling::Jobs
                                       ? "their periods"
                                       : "none, or e.g. 100 us");
    m_folderRow->setVisible(m_keep->isChecked());
    m_logout->setText(warning ? qs(warning->message) : "");
    m_logout->setVisible(warning && m_keep->isChecked());
}

void SettingsPanel::applyPreset(const Preset& preset) {
    try {
        const RunRequest request = preset.request();
        TypedSettings typed = changedSettings(findTest(preset.test), request.plan.settings);
        // Typed CPUs depend on the board, and a deadline on the application, so keep them.
        const bool namesCpus = preset.settings.contains("cpus");
        if (!std::exchange(m_cpusFromPreset, namesCpus) && !namesCpus) {
            typed["cpus"] = m_test->typed().at("cpus");
        }
        if (!preset.deadline.empty()) {
            m_deadline->setText(qs(preset.deadline));
        } else {
            typed.emplace(key::allowMisses.name, m_test->typed()[key::allowMisses.name]);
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

void SettingsPanel::require(const Requirement& before, const Requirement& now) {
    if (!before.isEmpty() || !now.isEmpty()) {
        m_ownValues.follow(before, now, m_deadline, m_loads);
        m_test->require(before, now);
        m_cpusFromPreset = false;
        leavePreset();
    }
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

void SettingsPanel::fill(const RunRequest& request, const Run* run) {
    RunRequest now = request;
    if (run != nullptr && run->cursor > 0) {
        now.plan.loads.clear();
        for (const LoadSpan& span : loadSpans(*run)) {
            if (const LoadDescription* load = loadNamed(span.load.name);
                load != nullptr && !span.endNs) {
                now.plan.loads.push_back({load->name, completeSettings(*load, span.load.settings)});
            }
        }
    }
    fill(now);
    m_keep->setChecked(request.detached);
    m_folder->setText(qs(request.recordFolder));
}

void SettingsPanel::leavePreset() {
    m_presets->leave();
    emit changed();
}

RunRequest SettingsPanel::request() const {
    RunRequest request =
        makeRunRequest(m_test->test().name, m_test->typed(), m_loads->ticked(),
                       m_deadline->text().toStdString(), m_name->text().toStdString());
    request.detached = m_keep->isChecked();
    request.recordFolder = request.detached ? m_folder->text().trimmed().toStdString() : "";
    return request;
}

void SettingsPanel::setMeasuring(bool measuring) {
    m_presets->setEnabled(!measuring);
    m_test->setEditable(!measuring);
    m_keep->parentWidget()->setEnabled(!measuring);
    m_loads->setMeasuring(measuring);
}

} // namespace latlab::app
