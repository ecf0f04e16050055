#include "app/forms/preset_bar.h"

#include "app/forms/parameter_form.h"
#include "app/widgets/questions.h"
#include "core/store/preset_store.h"

namespace latlab::app {

PresetBar::PresetBar(DatabaseThread& database, std::function<RunRequest()> request)
    : m_database(database), m_request(std::move(request)) {
    m_choice->setPlaceholderText("Custom");
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QPushButton* saveButton = makeButton("Save as preset…", "savePreset", "link");
    saveButton->setToolTip(
        tip("Keeps the test, its settings, the loads and the deadline under a name."));
    QLabel* title = makeLabel("Settings", "section");
    title->setContentsMargins(0, 0, 0, 3); // aligns it with the baseline of the links
    auto* heading =
        makeRow(nullptr, 0, 0,
                {{title, 1}, {m_delete, 0, Qt::AlignBottom}, {saveButton, 0, Qt::AlignBottom}});
    auto* row = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(row, "Preset", m_choice, "A starting point for the test, its settings and the loads.");
    makeColumn(this, 0, 4, {heading, row});

    connect(m_choice, &QComboBox::activated, this,
            [this](int index) { emit chosen(m_presets.at(index)); });
    connect(m_choice, &QComboBox::currentIndexChanged, this,
            [this] { m_delete->setVisible(ownPreset() != nullptr); });
    connect(saveButton, &QPushButton::clicked, this, &PresetBar::save);
    connect(m_delete, &QPushButton::clicked, this, &PresetBar::remove);
    list(builtInPresets(), builtInPresets().front().name);
    m_database.ask(
        this, [](PresetStore store) { return store.presets(); },
        [this](std::vector<Preset> presets) {
            list(std::move(presets), m_choice->currentData().toString().toStdString());
        },
        [this](const Failure& failure) { emit failed(failure); });
}

const Preset* PresetBar::ownPreset() const {
    const int index = m_choice->currentIndex();
    return index >= 0 && !m_presets.at(index).builtIn ? &m_presets.at(index) : nullptr;
}

void PresetBar::list(std::vector<Preset> presets, const std::string& current) {
    m_choice->clear();
    m_presets = std::move(presets);
    for (const Preset& preset : m_presets) {
        m_choice->addItem(qs(preset.title.empty() ? preset.name : preset.title), qs(preset.name));
        m_choice->setItemData(m_choice->count() - 1, tip(preset.help), Qt::ToolTipRole);
    }
    m_choice->setCurrentIndex(m_choice->findData(qs(current)));
}

void PresetBar::leave() {
    m_choice->setCurrentIndex(-1);
}

void PresetBar::change(const std::function<void(Database&)>& job, const std::string& current) {
    m_database.ask(
        this,
        [job](Database& database) {
            job(database);
            return PresetStore(database).presets();
        },
        [this, current](std::vector<Preset> presets) { list(std::move(presets), current); },
        [this](const Failure& failure) { emit failed(failure); });
}

void PresetBar::save() {
    try {
        saveAs(m_request(), ownPreset() != nullptr ? m_choice->currentText() : "",
               "It replaces a preset of yours that has the same name.");
    } catch (const Failure& failure) {
        emit failed(failure);
    }
}

void PresetBar::saveAs(const RunRequest& request, const QString& proposal, const QString& note) {
    askForName(this, "Save as a preset", note, proposal, [this, request](const std::string& name) {
        try {
            const Preset preset = presetOf(name, request);
            change([preset](PresetStore store) { store.savePreset(preset); }, preset.name);
        } catch (const Failure& failure) {
            saveAs(request, qs(name), qs(failure.message + ' ' + failure.fix));
        }
    });
}

void PresetBar::remove() {
    confirmDeletion(this,
                    "The preset \"" + m_choice->currentText() +
                        "\" will be deleted. The settings stay in the form.",
                    [this, name = m_choice->currentText().toStdString()] {
                        change([name](PresetStore store) { store.deletePreset(name); }, {});
                    });
}

} // namespace latlab::app
