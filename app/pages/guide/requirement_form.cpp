#include "app/pages/guide/requirement_form.h"

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/util/text.h"
#include "app/forms/load_list.h"
#include "app/forms/parameter_form.h"
#include "app/forms/process_picker.h"
#include "app/widgets/parts.h"
#include "core/session/target_list.h"
#include "core/util/lists.h"

namespace latlab::app {

RequirementForm::RequirementForm(TargetList& targets) : m_loads(new LoadList) {
    const auto pick = [this, &targets] {
        pickProcess(this, *targets.current(),
                    [this](const std::string& word) { m_program->setText(qs(word)); });
    };
    auto* rows = makeLayout<QFormLayout>(nullptr, 0, 8);
    addField(rows, "Period", m_interval,
             "How often your real-time loop runs. It is the timer test's interval.");
    addField(rows, "Deadline", m_deadline,
             "The longest wake-up latency that your loop tolerates. One later sample is a miss.");
    addField(rows, "Allow misses", m_misses, allowMissesParameter().help);
    addField(rows, "CPUs", m_cpus, "The CPUs for your real-time work, such as 2-3.");
    rows->addRow(makeLabel({}), m_suggestion);
    addField(rows, "Priority", m_priority,
             "The SCHED_FIFO priority of your real-time work. Interrupt threads run at 50.");
    addField(rows, "Your program", withPickButton(m_program, pick),
             "A program that is running on the target. The first and the last run then measure its "
             "own jobs, and the deadline is for the response time of its threads with this period. "
             "The checks judge its threads too.");
    addField(rows, "Its devices", m_devices,
             "The devices that the loop waits for, with commas between them: a network interface, "
             "a file in /dev, or an address. Without any, the lab takes those that your program "
             "has open.");
    addField(rows, "Other interrupts", m_irqs,
             "The interrupts that your work waits for, by name or number, with commas between "
             "them. These go to your CPUs, and all others move away.");
    addField(rows, "Trial length", m_trial,
             "The length of one trial in the guide. The confirming run is 20 times as long. Longer "
             "trials find rarer delays.");
    markWhenWrong(m_interval,
                  [](const std::string& text) { checkedRequirement({.interval = text}); });
    markWhenWrong(m_deadline, [](const std::string& text) { parseDeadline(text); });
    markWhenWrong(m_misses, [](const std::string& text) { parseAllowedMisses(text); });
    markWhenWrong(m_cpus, [](const std::string& text) { checkedRequirement({.cpus = text}); });
    setFocusProxy(m_interval);

    QFrame* needs = makeCard(
        14, 8,
        {makeHeading("What do you need from this target?", 1.3),
         makeParagraph("You state it once. It is stored with the target, and every page uses it.",
                       "muted"),
         rows, Stretch{}});
    QFrame* loads = makeCard(14, 8,
                             {makeHeading("Loads", 1.3),
                              makeParagraph("Tick what your product will do meanwhile.", "muted"),
                              m_loads, Stretch{}});
    auto* scroll = new QScrollArea;
    makeScrollingColumn(scroll, {makeRow(nullptr, 0, 8, {{needs, 3}, {loads, 2}})});
    makeColumn(this, 0, 0, {scroll});
    showSuggestion(nullptr);
}

Requirement RequirementForm::requirement() const {
    const auto text = [](const QLineEdit* line) { return line->text().trimmed().toStdString(); };
    return checkedRequirement(
        {text(m_interval), text(m_deadline), text(m_cpus).empty() ? m_suggestedCpus : text(m_cpus),
         text(m_priority), transformed(m_loads->ticked(), loadText), text(m_program),
         split(text(m_irqs), ','), text(m_misses), itemsOf(text(m_devices))});
}

void RequirementForm::fill(const Requirement& requirement) {
    m_interval->setText(qs(requirement.interval));
    m_deadline->setText(qs(requirement.deadline));
    m_misses->setText(qs(requirement.allowedMisses));
    m_devices->setText(qs(join(requirement.devices, ", ")));
    m_cpus->setText(qs(requirement.cpus));
    m_priority->setText(qs(requirement.priority));
    m_program->setText(qs(requirement.program));
    m_irqs->setText(qs(join(requirement.neededIrqs, ", ")));
    // An idle system proves little, so a new requirement starts with a load.
    m_loads->fill(requirement.isEmpty() ? std::vector{parseLoad("scheduler")}
                                        : transformed(requirement.loads, parseLoad));
}

void RequirementForm::showSuggestion(const Report* report) {
    m_suggestedCpus = report == nullptr ? "" : formatCpuList(report->suggested);
    m_cpus->setPlaceholderText(report == nullptr ? "such as 2-3" : qs(m_suggestedCpus));
    m_suggestion->setText(report == nullptr
                              ? "The lab suggests the CPUs when the target is connected."
                              : qs(report->suggestionText()));
}

} // namespace latlab::app
