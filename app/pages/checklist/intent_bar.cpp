#include "app/pages/checklist/intent_bar.h"

#include "app/widgets/widgets.h"

namespace latlab::app {

IntentBar::IntentBar() {
    struct Field {
        const char* label;
        const char* name;
        const char* placeholder;
        int range;
        const char* help;
    };
    constexpr std::array<Field, 4> fields{{
        {"Real-time CPUs", "intent.cpus", "suggested", 3,
         "The CPUs for your real-time work, such as 2-3. The lab suggests those that are tuned or "
         "isolated already, those that your program is pinned to, or else the last performance "
         "core."},
        {"Priority", "intent.priority", "80", 1,
         "The priority that your real-time work will run at. A running program's own priorities "
         "take its place."},
        {"Your program", "intent.process", "name or id, if any", 4,
         "A program that is running on the target. Its threads are judged by the same four steps."},
        {"Interrupts it needs", "intent.irqs", "such as eth0", 3,
         "Names or numbers, with commas between them. These go onto the real-time CPUs at a raised "
         "priority, and all others move away."},
    }};
    auto* layout = makeLayout<QHBoxLayout>(this, 0, 6);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const Field& field = fields.at(i);
        auto* line = m_fields.at(i) = makeLine(field.name, field.placeholder);
        line->setAccessibleName(field.label);
        line->setToolTip(tip(field.help));
        QLabel* label = makeLabel(field.label);
        label->setToolTip(tip(field.help));
        addItems(layout, {Gap{i == 0 ? 0 : 10}, label, {line, field.range}});
        connect(line, &QLineEdit::editingFinished, this, &IntentBar::edited);
    }
}

Intent IntentBar::intent() const {
    const auto text = [this](std::size_t i) { return m_fields.at(i)->text().toStdString(); };
    return parseIntent(text(0), text(1), text(2), split(text(3), ','));
}

QStringList IntentBar::typed() const {
    QStringList texts;
    for (const QLineEdit* line : m_fields) {
        texts << line->text();
    }
    return texts;
}

void IntentBar::fill(const QStringList& typed) {
    for (std::size_t i = 0; i < m_fields.size(); ++i) {
        m_fields.at(i)->setText(typed.value(static_cast<qsizetype>(i)));
    }
    m_fields.front()->setPlaceholderText("suggested");
}

void IntentBar::setCpus(const CpuList& cpus) {
    m_fields.front()->setText(qs(formatCpuList(cpus)));
}

void IntentBar::showSuggestion(const Report& report) {
    m_fields.front()->setPlaceholderText(
        qs(formatCpuList(report.suggested) + " (" + report.suggestionReason + ')'));
    m_fields.at(1)->setPlaceholderText(QString::number(
        report.intent.priorityIsGiven ? Intent().priority : report.intent.priority));
}

} // namespace latlab::app
