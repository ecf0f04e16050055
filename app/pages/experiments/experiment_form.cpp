#include "app/pages/experiments/experiment_form.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/load_list.h"
#include "app/forms/parameter_form.h"
#include "app/forms/test_form.h"
#include "app/pages/experiments/factor_list.h"
#include "app/widgets/parts.h"
#include "core/experiment/boots.h"
#include "core/experiment/worst_load.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

#include <QRandomGenerator>
#include <QTabBar>

namespace latlab::app {
namespace {

QFormLayout* makeJudgingRows(QLineEdit* deadline, QComboBox* statistic) {
    statistic->setObjectName("figure");
    for (const TailStatisticInfo& info : tailStatistics) {
        statistic->addItem(capitalised(info.words));
    }
    auto* rows = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(rows, "Deadline", deadline,
             "The longest delay that your application tolerates, such as 100 us.");
    addField(rows, "Statistic", statistic,
             "The statistic of each trial that is compared. A percentile is steadier, and so needs "
             "fewer rounds. Only the maximum shows a fix for a rare stall.");
    return rows;
}

} // namespace

ExperimentForm::ExperimentForm(const TargetList& targets, std::function<void()> changed)
    : m_targets(targets), m_changed(std::move(changed)), m_mode(new QTabBar),
      m_factors(new FactorList([this] { noteEdit(); })),
      m_test(new TestForm(makeJudgingRows(m_deadline, m_statistic))), m_loads(new LoadList) {
    m_budget->setText("10 min");
    m_mode->setObjectName("experimentMode");
    m_mode->setDrawBase(false);
    m_mode->addTab("Compare");
    m_mode->addTab("Tuning");
    m_mode->addTab("Worst load");
    m_mode->setUsesScrollButtons(false);
    auto* body = named(new QWidget, "settingsBody");
    makeColumn(body, {14, 0, 14, 10}, 6,
               {m_mode, m_comparing, m_searching, makeLabel("Each trial", "section"), m_test,
                m_loadsTitle, m_loads, Stretch{}});
    scrollVertically(this, body);
    setFocusPolicy(Qt::NoFocus);
    m_searching->hide();
    m_loadsTitle->setText("Loads in every trial");
    applyPreset(0);
    followTargets();

    connect(m_mode, &QTabBar::currentChanged, this, &ExperimentForm::followMode);
    connect(m_preset, &QComboBox::activated, this, [this](int index) {
        applyPreset(index);
        m_changed();
    });
    connect(m_test, &TestForm::edited, this, &ExperimentForm::noteEdit);
    connect(m_loads, &LoadList::edited, this, &ExperimentForm::noteEdit);
    connect(m_statistic, &QComboBox::activated, this, m_changed);
    for (const QLineEdit* line : {m_rounds, m_budget, m_deadline, m_rebootCommand}) {
        connect(line, &QLineEdit::textEdited, this, m_changed);
    }
    connect(&targets, &TargetList::changed, this, &ExperimentForm::followTargets);
    connect(&targets, &TargetList::requirementChanged, this, [this] {
        followRequirement();
        m_changed();
    });
    markWhenWrong(m_rounds, parseRounds);
    markWhenWrong(m_budget, parseBudget);
    markWhenWrong(m_deadline, parseDeadline);
}

QWidget* ExperimentForm::buildComparing() {
    m_preset->setPlaceholderText("Your own");
    m_preset->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const ExperimentPlan& preset : experimentPresets()) {
        m_preset->addItem(qs(preset.name));
        m_preset->setItemData(m_preset->count() - 1, tip(preset.help), Qt::ToolTipRole);
    }
    auto* rows = makeLayout<QFormLayout>(nullptr, 0, 6);
    addField(rows, "Preset", m_preset, "An experiment to start from.");
    addField(rows, "Rounds", m_rounds,
             "A round tries every combination once, in shuffled order. A conclusion needs at least "
             "three rounds, and more rounds find smaller effects.");
    auto* part = new QWidget;
    addField(makeLayout<QFormLayout>(m_rebooting, 0, 6), "Reboot command", m_rebootCommand,
             "A command on this computer, such as one for a power switch, that boots "
             "$LATLAB_KERNEL once with $LATLAB_CMDLINE. A practice board needs none.");
    makeColumn(part, 0, 6, {rows, makeLabel("Vary", "section"), m_factors, m_rebooting, m_applied});
    return part;
}

QWidget* ExperimentForm::buildSearching() {
    auto* part = new QWidget;
    auto* rows = makeLayout<QFormLayout>(part, 0, 6);
    rows->addRow(m_searchIntro);
    addField(rows, "Time budget", m_budget, "More time finds smaller and rarer effects.");
    return part;
}

void ExperimentForm::applyPreset(int index) {
    fill(experimentPresets().at(index));
    m_preset->setCurrentIndex(index);
    followRequirement();
}

void ExperimentForm::fill(const ExperimentPlan& preset) {
    m_mode->setCurrentIndex(0);
    m_appliedFixes = preset.appliedFixes;
    m_applied->setText(qs("Every trial has the fixes " + fullList(m_appliedFixes) + '.'));
    m_applied->setVisible(!m_appliedFixes.empty());
    if (!preset.base.deadline.empty()) {
        m_deadline->setText(qs(preset.base.deadline));
    }
    TypedSettings settings = preset.base.settings;
    if (const TypedSettings typed = m_test->typed(); typed.contains("cpus")) {
        settings.emplace("cpus", typed.at("cpus")); // the CPUs depend on the board
    }
    m_test->fill(preset.base.test, settings);
    m_loads->fill(preset.base.request().plan.loads);
    followTargets();
    m_factors->fill(preset.factors);
    m_rounds->setText(QString::number(preset.rounds));
    m_statistic->setCurrentIndex(static_cast<int>(preset.statistic));
    m_preset->setCurrentIndex(-1);
    greyOutVaried();
}

void ExperimentForm::followMode() {
    m_comparing->setVisible(!isSearch());
    m_searching->setVisible(isSearch());
    const bool findsLoad = mode() == Mode::FindLoad;
    m_searchIntro->setText(findsLoad
                               ? "The lab tries its loads, their settings and their combinations, "
                                 "and confirms the worst in fresh trials."
                               : "Give the CPUs, the deadline and a load like your product's. The "
                                 "lab tries the checklist's fixes, and finds the few that help.");
    if (findsLoad) {
        m_loads->fill(transformed(m_required.loads, parseLoad));
    }
    m_loadsTitle->setText(findsLoad ? "Reference load" : "Loads in every trial");
    if (std::exchange(m_wasSearch, isSearch()) != isSearch()) {
        m_statistic->setCurrentIndex(std::exchange(m_otherStatistic, m_statistic->currentIndex()));
    }
    greyOutVaried();
    m_changed();
}

void ExperimentForm::followTargets() {
    std::vector<std::string> names;
    for (const auto& connection : m_targets.all()) {
        names.push_back(connection->target().name);
    }
    m_factors->offer(m_test->test(), names, m_targets.current()->findingIds());
    m_test->showAvailability(m_targets.current()->facts());
}

void ExperimentForm::followRequirement() {
    const Requirement before = std::exchange(m_required, m_targets.requirement());
    if (before.isEmpty() && m_required.isEmpty()) {
        return;
    }
    const ExperimentPlan varied{.factors =
                                    isSearch() ? std::vector<Factor>() : m_factors->factors()};
    m_test->require(before, m_required);
    const bool givesLoads =
        !(before.loads.empty() && m_required.loads.empty()) && !varied.varies("load");
    m_ownValues.follow(before, m_required, m_deadline, givesLoads ? m_loads : nullptr);
    greyOutVaried();
}

void ExperimentForm::noteEdit() {
    m_preset->setCurrentIndex(-1);
    followTargets();
    greyOutVaried();
    m_changed();
}

void ExperimentForm::greyOutVaried() {
    const ExperimentPlan varied{.factors =
                                    isSearch() ? std::vector<Factor>() : m_factors->factors()};
    m_rebooting->setVisible(varied.reboots());
    const TestDescription& test = m_test->test();
    for (const Parameter& parameter : test.parameters) {
        if (auto* editor = m_test->findChild<QWidget*>(qs(test.name + '.' + parameter.name))) {
            editor->setEnabled(!varied.varies(parameter.name));
        }
    }
}

ExperimentForm::Mode ExperimentForm::mode() const {
    return static_cast<Mode>(m_mode->currentIndex());
}

ExperimentPlan ExperimentForm::plan() const {
    const RunRequest trial = makeRunRequest(m_test->test().name, m_test->typed(), m_loads->ticked(),
                                            m_deadline->text().toStdString(), "");
    ExperimentPlan plan{.base = presetOf("Trial", trial),
                        .target = m_targets.current()->target().name,
                        .statistic = static_cast<TailStatistic>(m_statistic->currentIndex()),
                        .neededIrqs = m_targets.requirement().neededIrqs,
                        .devices = m_targets.requirement().devices};
    if (isSearch()) {
        plan.budget = parseBudget(m_budget->text().toStdString());
    } else {
        plan.name = m_preset->currentText().toStdString();
        plan.factors = m_factors->factors();
        plan.rounds = parseRounds(m_rounds->text().toStdString());
        plan.appliedFixes = m_appliedFixes;
        plan.reboot = parseRebootPlan(m_rebootCommand->text().toStdString(), "", "");
    }
    // With a fallback to SCHED_OTHER, comparing policies or priorities would prove nothing.
    if (plan.varies("policy") || plan.varies("priority")) {
        plan.base.settings.erase("fallback");
    }
    return mode() == Mode::FindLoad
               ? loadSearchPlan(plan, {}, QRandomGenerator::global()->generate())
               : checkedPlan(plan);
}

} // namespace latlab::app
