#include "app/pages/checklist/checklist_page.h"

#include "app/pages/checklist/overview.h"
#include "app/pages/checklist/report_tabs.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"

namespace latlab::app {
namespace {

std::vector<std::string> checksFor(const std::string& id) {
    return id.empty() ? std::vector<std::string>() : std::vector{id};
}

/// Warnings for the changes that did not work as requested, worst first.
std::vector<Warning> notesOn(const std::vector<ChangeRecord>& outcomes, const Report& report) {
    using State = ChangeRecord::State;
    std::vector<Warning> notes;
    std::vector<std::string> titles;
    for (const std::string& id : report.tunedForOtherCpus()) {
        titles.push_back(textOfCheck(id).title);
    }
    if (!titles.empty()) {
        notes.push_back({"other-cpus",
                         "These fixes were made for other CPUs: " + listText(titles, 10) +
                             ". Undo them before you tune " + cpusText(report.intent.cpus) + "."});
    }
    for (const State state :
         {State::UndoRefused, State::Refused, State::UndonePending, State::Unmovable}) {
        for (const ChangeRecord& record : outcomes) {
            if (record.state == state) {
                notes.push_back(
                    {"change", subjectText(record.change) + " is " + stateText(record) + "."});
            }
        }
    }
    if (!runsAsRoot(report.snapshot->facts)) {
        notes.push_back({"not-root",
                         "Most fixes, and some checks, need root. Choose Root access on "
                         "the Connection page."});
    }
    return notes;
}

int temporaryChangesIn(const std::shared_ptr<const Report>& report) {
    return !report ? 0
                   : static_cast<int>(std::ranges::count(report->tuningFor({}),
                                                         ChangeRecord::Owner::ThisConnection,
                                                         &ChangeRecord::owner));
}

} // namespace

ChecklistPage::ChecklistPage(TargetList& targets, DatabaseThread& database,
                             std::function<std::optional<RunPlan>()> planned)
    : m_targets(targets), m_database(database), m_planned(std::move(planned)),
      m_tabs(new ReportTabs(m_actions)),
      m_empty(makeInvitation("Is the target ready for real-time work?",
                             "Press Check. The lab reads the target's clock, priorities, memory "
                             "and affinities, explains what can delay real-time work, and offers "
                             "the fixes. It changes nothing until you apply a fix.")) {
    setObjectName("page");
    m_check->setToolTip(tip("Reads the target's state. It changes nothing."));
    m_check->setMinimumWidth(fontMetrics().horizontalAdvance("Check again") + 56);
    auto* head = makeRow(nullptr, 0, 16, {m_heading, {m_summary, 1}, m_check});
    makeColumn(
        this, 10, 6,
        {head, m_failure, m_notes, {m_undoOther, 0, Qt::AlignLeft}, {m_tabs, 1}, {m_empty, 1}});

    connect(m_check, &QPushButton::clicked, this, &ChecklistPage::check);
    connect(m_undoOther, &QPushButton::clicked, this,
            [this] { change(Undo{report()->tunedForOtherCpus()}); });
    connect(&targets, &TargetList::requirementChanged, this, &ChecklistPage::checkIfEdited);
    connect(&targets, &TargetList::changed, this, &ChecklistPage::followTargets);
    connect(&targets, &TargetList::busyChanged, this, [this] {
        refreshHeader();
        refreshViews();
    });
    connect(m_tabs->overview().guide, &QPushButton::clicked, this, &ChecklistPage::guideRequested);
    connect(m_tabs->overview().measure, &QPushButton::clicked, this,
            [this] { emit measureRequested(report()->intent); });
    connect(m_tabs->overview().repeat, &QPushButton::clicked, this, [this] {
        try {
            emit repeatRequested(repeatOf(*m_checklist->runToRepeat()));
        } catch (const Failure& failure) {
            m_failure->showFailure(failure);
        }
    });
    followTargets();
}

ChecklistActions ChecklistPage::makeActions() {
    return {.apply = [this](const std::vector<Change>& changes) { change(Apply{changes}); },
            .review = [this](const std::vector<Change>& changes) { m_tabs->showReview(changes); },
            .undo = [this](const std::string& id) { change(Undo{checksFor(id)}); },
            .keep = [this](const std::string& id) { change(Keep{checksFor(id)}); },
            .confirm = [this] { emit confirmRequested(report()->intent); },
            .goTo = [this](const std::string& id) { m_tabs->showFinding(id); },
            .chooseCpus =
                [this](const CpuList& cpus) {
                    m_targets.require(
                        Requirement{.cpus = formatCpuList(cpus)}.over(m_targets.requirement()),
                        m_failure->onFailure());
                },
            .nameDevices =
                [this](const std::vector<std::string>& names) {
                    Requirement requirement = m_targets.requirement();
                    requirement.devices = names;
                    m_targets.require(requirement, m_failure->onFailure());
                }};
}

std::shared_ptr<const Report> ChecklistPage::report() const {
    return m_checklist->report() == m_outdated ? nullptr : m_checklist->report();
}

bool ChecklistPage::isIdle() const {
    return !m_targets.isCurrentBusy() && !m_checklist->isBusy();
}

void ChecklistPage::followTargets() {
    if (m_connection != m_targets.current()) {
        m_checklist = std::make_unique<Checklist>(*m_targets.current(), m_database);
        m_connection = m_targets.current();
        m_checkedWith = m_targets.requirement();
        m_failure->hide();
        connect(m_checklist.get(), &Checklist::changed, this, &ChecklistPage::followChecklist);
    }
    const bool ready = m_connection->state() == Connection::State::Ready;
    if (!ready) { // the temporary changes are gone, and the target may have rebooted
        m_outdated = m_checklist->report();
    }
    if (!report()) {
        refreshViews();
        if (ready && isVisible()) {
            check();
        }
    }
    refreshHeader();
}

void ChecklistPage::followChecklist() {
    m_failure->showFailure(m_checklist->failure());
    refreshHeader();
    if (!m_checklist->isBusy()) {
        refreshViews();
        if (const std::string id = std::exchange(m_wantedId, {}); !id.empty() && report()) {
            m_tabs->showFinding(id);
        }
        checkIfEdited();
    }
}

void ChecklistPage::showCheck(const std::string& id) {
    m_wantedId = id;
    if (report()) {
        m_tabs->showFinding(id);
    }
    check();
}

void ChecklistPage::showEvent(QShowEvent* /*event*/) {
    refreshViews();
    if (m_connection->state() == Connection::State::Ready) {
        check();
    }
}

void ChecklistPage::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && m_checklist) {
        refreshViews();
    }
}

void ChecklistPage::check() {
    if (!isIdle()) {
        return;
    }
    m_checkedWith = m_targets.requirement();
    m_checklist->check(m_checkedWith.intent());
}

void ChecklistPage::checkIfEdited() {
    if (isVisible() && m_connection == m_targets.current() &&
        m_targets.requirement() != m_checkedWith &&
        m_connection->state() == Connection::State::Ready) {
        check();
    }
}

void ChecklistPage::change(Request::Body request) {
    if (isIdle()) {
        m_checklist->change({std::move(request)});
    }
}

void ChecklistPage::refreshHeader() {
    const auto shown = report();
    const auto& outcomes = m_checklist->outcomes();
    const bool locked = m_targets.isCurrentBusy();
    m_heading->setText(
        QFontMetrics(m_heading->font())
            .elidedText(qs(displayName(m_connection->target().name)), Qt::ElideRight, 360));
    m_check->setText(m_checklist->isBusy() ? "Working…" : shown ? "Check again" : "Check");
    m_check->setEnabled(!locked);
    m_summary->setText(
        locked ? "The checklist is paused during a run, so that it does not disturb the run."
        : shown
            ? qs((outcomes && !outcomes->empty() ? "Last step: " + outcomeCounts(*outcomes) + ". "
                                                 : "") +
                 shown->summary())
        : temporaryChangesIn(m_checklist->report()) > 0
            ? "The connection ended, so its temporary changes were undone."
            : "");
}

void ChecklistPage::refreshViews() {
    const auto shown = report();
    emit temporaryChangesChanged(temporaryChangesIn(shown));
    m_tabs->setVisible(shown != nullptr);
    m_empty->setVisible(!shown);
    m_undoOther->setVisible(shown && !shown->tunedForOtherCpus().empty());
    m_undoOther->setEnabled(!m_targets.isCurrentBusy());
    m_notes->showWarnings(
        shown ? notesOn(m_checklist->outcomes().value_or(std::vector<ChangeRecord>()), *shown)
              : std::vector<Warning>());
    if (!shown || !isVisible()) {
        return;
    }
    const auto& run = m_checklist->runToRepeat();
    m_tabs->overview().repeat->setVisible(run != nullptr);
    m_tabs->overview().repeat->setText(
        QString("The target has rebooted. Repeat run %1 to see what changed →")
            .arg(run ? run->id : 0));
    const auto plan = m_planned();
    m_tabs->showState({shown, m_targets.isCurrentBusy()},
                      plan ? rolesOf(*plan, *shown) : CpuRoles());
}

} // namespace latlab::app
