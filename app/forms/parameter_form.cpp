#include "app/forms/parameter_form.h"

#include "agent/common/util/failure.h"
#include "app/widgets/layouts.h"

#include <QCheckBox>
#include <QToolTip>

namespace latlab::app {
namespace {

/// A peer is one of the targets, or an address.
QComboBox* makePeerBox(QLineEdit* line) {
    QComboBox* box = named(makeComboBox(), "peers");
    box->setLineEdit(line);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    return box;
}

} // namespace

void addField(QFormLayout* form, const QString& label, QWidget* editor, const std::string& help) {
    QLabel* text = makeLabel(label);
    text->setMinimumWidth(text->fontMetrics().horizontalAdvance("Threshold") + 4); // aligns forms
    text->setToolTip(tip(help));
    editor->setToolTip(tip(help));
    editor->setAccessibleName(label);
    if (auto* line = editor->findChild<QLineEdit*>()) { // as beside a Pick button
        line->setToolTip(tip(help));
        line->setAccessibleName(label);
    }
    form->addRow(text, editor);
}

QWidget* withPickButton(QLineEdit* line, const std::function<void()>& pick) {
    auto* field = new QWidget;
    QPushButton* button = makeButton("Pick…", "pickProcess");
    makeRow(field, 0, 4, {{line, 1}, button});
    line->setAccessibleName("Program");
    QObject::connect(button, &QPushButton::clicked, line, pick);
    return field;
}

void markWhenWrong(QLineEdit* line, std::function<void(const std::string&)> check) {
    const auto fault = [line, check = std::move(check)] {
        try {
            check(line->text().toStdString());
            return std::string();
        } catch (const Failure& failure) {
            return failure.message + ' ' + failure.fix;
        }
    };
    QObject::connect(line, &QLineEdit::textChanged, line,
                     [line, fault] { setRole(line, fault().empty() ? "" : "wrong"); });
    QObject::connect(line, &QLineEdit::editingFinished, line, [line, fault] {
        if (const std::string words = fault(); !words.empty() && line->isVisible()) {
            QToolTip::showText(line->mapToGlobal(line->rect().center()), tip(words), line);
        }
    });
}

ParameterForm::ParameterForm(const Description& description, bool prominent)
    : m_form(makeLayout<QFormLayout>(this, 0, 6)) {
    for (const Parameter& parameter : description.parameters) {
        if (parameter.prominent != prominent) {
            continue;
        }
        QWidget* editor = nullptr;
        if (parameter.type == Parameter::Type::Flag) {
            auto* box = new QCheckBox(qs(parameter.label));
            box->setToolTip(tip(parameter.help));
            connect(box, &QCheckBox::clicked, this, &ParameterForm::edited);
            m_form->addRow(editor = box);
        } else if (parameter.type == Parameter::Type::Choice) {
            auto* choices = makeComboBox();
            for (const std::string& choice : parameter.choices) {
                choices->addItem(qs(choice));
            }
            connect(choices, &QComboBox::activated, this, &ParameterForm::edited);
            addField(m_form, qs(parameter.label), editor = choices, parameter.help);
        } else {
            auto* line = new QLineEdit;
            QWidget* field = withOffers(line, parameter.offers);
            line->setPlaceholderText(qs(parameter.whenEmpty));
            markWhenWrong(line,
                          [&parameter](const std::string& text) { parseSetting(parameter, text); });
            connect(line, &QLineEdit::textEdited, this, &ParameterForm::edited);
            addField(m_form, qs(parameter.label), field, parameter.help);
            editor = line;
        }
        editor->setObjectName(qs(description.name + '.' + parameter.name));
        m_editors.emplace_back(&parameter, editor);
    }
    if (m_peers != nullptr) {
        connect(m_peers, &QComboBox::activated, this, &ParameterForm::edited);
    }
    fill({});
}

QWidget* ParameterForm::withOffers(QLineEdit* line, Parameter::Offers offers) {
    if (offers != Parameter::Offers::Processes) {
        return offers == Parameter::Offers::Targets ? m_peers = makePeerBox(line)
                                                    : static_cast<QWidget*>(line);
    }
    return withPickButton(line, [this, line] { emit processWanted(line); });
}

void ParameterForm::offerPeers(const QStringList& names) {
    if (m_peers != nullptr && std::exchange(m_peerNames, names) != names) {
        const QString typed = m_peers->currentText();
        m_peers->clear();
        m_peers->addItems(names);
        m_peers->setEditText(typed);
    }
}

void ParameterForm::showLink(const std::string& link) {
    m_link = link;
    for (const auto& [parameter, editor] : m_editors) {
        if (!parameter->links.empty()) {
            m_form->setRowVisible(editor, parameter->countsWith(link));
        }
    }
}

TypedSettings ParameterForm::typed() const {
    TypedSettings settings;
    for (const auto& [parameter, editor] : m_editors) {
        if (!parameter->countsWith(m_link)) {
            continue;
        }
        std::string& text = settings[parameter->name];
        if (const auto* box = qobject_cast<QCheckBox*>(editor)) {
            text = valueText(box->isChecked());
        } else if (const auto* choices = qobject_cast<QComboBox*>(editor)) {
            text = choices->currentText().toStdString();
        } else {
            text = qobject_cast<QLineEdit*>(editor)->text().toStdString();
        }
    }
    return settings;
}

void ParameterForm::fill(const TypedSettings& typed) {
    for (const auto& [parameter, editor] : m_editors) {
        const std::string initial =
            parameter->whenEmpty.empty() ? valueText(parameter->initial) : "";
        const std::string text =
            typed.contains(parameter->name) ? typed.at(parameter->name) : initial;
        if (auto* box = qobject_cast<QCheckBox*>(editor)) {
            box->setChecked(text == valueText(true));
        } else if (auto* choices = qobject_cast<QComboBox*>(editor)) {
            choices->setCurrentText(qs(text));
        } else {
            qobject_cast<QLineEdit*>(editor)->setText(qs(text));
            qobject_cast<QLineEdit*>(editor)->setCursorPosition(0);
        }
    }
}

} // namespace latlab::app
