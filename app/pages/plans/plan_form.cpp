#include "app/pages/plans/plan_form.h"

#include "agent/common/util/text.h"
#include "app/widgets/parts.h"
#include "app/widgets/questions.h"
#include "core/plans/plan_file.h"
#include "core/plans/plan_text.h"
#include "core/util/save_file.h"

#include <QFileInfo>

namespace latlab::app {

PlanForm::PlanForm(const TargetList& targets, std::function<void()> changed, OnFailure failed)
    : m_targets(targets), m_changed(std::move(changed)), m_failed(std::move(failed)) {
    m_plans->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const ShippedPlan& shipped : shippedPlans()) {
        m_plans->addItem(qs(shipped.plan.name));
    }
    m_plans->setToolTip(
        tip("The plans that come with the lab, and the files that you have opened."));
    QPushButton* opening = makeButton("Open…", "openPlan");
    opening->setToolTip(tip("A plan is a YAML file. You can also make one from the guide's result, "
                            "or export runs as one."));
    m_copy->setToolTip(tip("Saves this plan as a file that you can edit."));
    auto* body = named(new QWidget, "settingsBody");
    makeColumn(body, {14, 0, 14, 10}, 6,
               {makeLabel("Plan", "section"), m_plans,
                makeRow(nullptr, 0, 6, {opening, m_copy, Stretch{}}),
                makeLabel("Run it on", "section"), m_boxes, makeLabel("Steps", "section"), m_steps,
                Gap{6}, m_about, Stretch{}});
    scrollVertically(this, body);
    setFocusPolicy(Qt::NoFocus);
    followTargets();
    showPlan();

    connect(m_plans, &QComboBox::activated, this, [this] {
        showPlan();
        m_changed();
    });
    connect(opening, &QPushButton::clicked, this, [this] {
        askForFile(this, "Open a test plan", "Test plans (*.yaml *.yml);;All files (*)",
                   [this](const QString& file) { open(file.toStdString()); });
    });
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this] {
        QTimer::singleShot(200, this, [this] { // an editor may replace the file in several steps
            showPlan();
            m_changed();
        });
    });
    connect(m_copy, &QPushButton::clicked, this, &PlanForm::saveCopy);
    connect(&targets, &TargetList::changed, this, &PlanForm::followTargets);
}

void PlanForm::open(const std::string& path) {
    if (m_plans->findData(qs(path)) < 0) {
        m_plans->addItem(QFileInfo(qs(path)).fileName(), qs(path));
    }
    m_plans->setCurrentIndex(m_plans->findData(qs(path)));
    showPlan();
    m_changed();
}

void PlanForm::follow(const PlanRun& run) {
    for (const auto& [name, tick] : m_ticks) {
        tick->setChecked(std::ranges::any_of(run.results, [&own = name](const Experiment& result) {
            return result.plan.target == own;
        }));
    }
    const auto shipped = std::ranges::find(shippedPlans(), run.plan().fileName, &ShippedPlan::id);
    if (shipped == shippedPlans().end()) {
        return open(run.plan().fileName);
    }
    m_plans->setCurrentIndex(static_cast<int>(shipped - shippedPlans().begin()));
    showPlan();
}

void PlanForm::saveCopy() {
    const ShippedPlan& shipped = shippedPlans().at(m_plans->currentIndex());
    askWhereToSave(this, "Save the test plan", qs(shipped.id + ".yaml"), "Test plans (*.yaml)",
                   [this, &shipped](const QString& file) {
                       try {
                           saveFile(file.toStdString(), shipped.text);
                           open(file.toStdString());
                       } catch (const Failure& failure) {
                           m_failed(failure);
                       }
                   });
}

TestPlan PlanForm::chosenPlan() const {
    return m_plans->currentIndex() < std::ssize(shippedPlans())
               ? shippedPlans().at(m_plans->currentIndex()).plan
               : loadTestPlan(m_plans->currentData().toString().toStdString());
}

void PlanForm::showPlan() {
    m_copy->setVisible(m_plans->currentData().isNull());
    m_about->clear();
    if (const QString path = m_plans->currentData().toString(); QFileInfo::exists(path)) {
        m_watcher.addPath(path);
    }
    try {
        const TestPlan plan = chosenPlan();
        std::vector<std::string> lines;
        lines.insert(lines.end(), plan.checks.empty() ? 0 : 1,
                     "Checks: " + join(plan.checks, ", "));
        int number = 0;
        for (const PlanStep& step : plan.steps) {
            const std::string limits = limitsText(step);
            lines.push_back(std::to_string(++number) + ". " + step.run.name + '\n' +
                            capitalised(stepText(step)).toStdString() +
                            (limits.empty() ? "" : "; " + limits));
        }
        lines.insert(lines.end(), plan.gateTolerance ? 1 : 0,
                     "No step may be worse than in the accepted result.");
        m_steps->setText(qs(join(lines, "\n\n")));
        m_about->setText(qs(plan.about));
        setRole(m_steps, "");
    } catch (const Failure& failure) {
        m_steps->setText(qs(failure.message + ' ' + failure.fix));
        setRole(m_steps, "bad");
    }
}

/// Another current target takes the place of the one before, unless several are ticked.
void PlanForm::followTargets() {
    std::erase_if(m_ticks, [&](const auto& tick) {
        const bool isGone = !m_targets.indexOf(tick.first);
        if (isGone) {
            delete tick.second;
        }
        return isGone;
    });
    for (const auto& connection : m_targets.all()) {
        if (const std::string& name = connection->target().name; !m_ticks.contains(name)) {
            QCheckBox* tick = m_ticks[name] = named(
                new QCheckBox(qs(displayName(name)).replace('&', "&&")), qs("planOn." + name));
            tick->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            tick->setToolTip(tip("All ticked targets run the plan at the same time."));
            m_boxes->addWidget(tick);
            connect(tick, &QCheckBox::clicked, this, m_changed);
        }
    }
    const std::string& current = m_targets.current()->target().name;
    if (std::exchange(m_current, current) != current &&
        std::ranges::count_if(m_ticks, [](const auto& tick) { return tick.second->isChecked(); }) <
            2) {
        for (const auto& [name, tick] : m_ticks) {
            tick->setChecked(name == current);
        }
    }
}

PlanRun PlanForm::planRun() const {
    const TestPlan plan = chosenPlan();
    PlanRun run;
    for (const auto& [name, tick] : m_ticks) {
        if (tick->isChecked()) {
            run.results.push_back(
                {.plan = qualificationPlan(plan, name, m_targets.requirementOf(name))});
        }
    }
    if (run.results.empty()) {
        throw usageFailure("usage", "No target is ticked.", "Tick one or more.");
    }
    return run;
}

} // namespace latlab::app
