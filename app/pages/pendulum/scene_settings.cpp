#include "app/pages/pendulum/scene_settings.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/parameter_form.h"

namespace latlab::app {

SceneSettings::SceneSettings() {
    auto* row = makeLayout<QHBoxLayout>(this, 0, 6);
    addSetting(row, "interval", "Period");
    addSetting(row, "pole", "Pole, mm");
}

void SceneSettings::addSetting(QBoxLayout* row, const std::string& name, const QString& label) {
    const Parameter& parameter = findTest("pendulum").parameter(name);
    auto* line = named(new QLineEdit(qs(valueText(parameter.initial))), qs("stage." + name), label);
    line->setToolTip(tip(parameter.help + " Stop the run to change it."));
    line->setFixedWidth(fontMetrics().horizontalAdvance("1000 µs") + 12);
    markWhenWrong(line, [&parameter](const std::string& text) { parseSetting(parameter, text); });
    connect(line, &QLineEdit::textEdited, this, &SceneSettings::edited);
    connect(line, &QLineEdit::returnPressed, this, &SceneSettings::returnPressed);
    addItems(row, {makeLabel(label, "muted"), line});
    m_fields[name] = line;
}

TypedSettings SceneSettings::typed() const {
    TypedSettings typed;
    for (const auto& [name, line] : m_fields) {
        typed[name] = line->text().toStdString();
    }
    return typed;
}

QVariantMap SceneSettings::remembered() const {
    QVariantMap values;
    for (const auto& [name, line] : m_fields) {
        values[qs(name)] = line->text();
    }
    return values;
}

void SceneSettings::restore(const QVariantMap& values) {
    for (const auto& [name, line] : m_fields) {
        const QString text = values.value(qs(name), line->text()).toString();
        try {
            parseSetting(findTest("pendulum").parameter(name), text.toStdString());
            line->setText(text);
        } catch (const Failure&) { // the default stays
        }
    }
    emit edited();
}

} // namespace latlab::app
