#include "app/pages/checklist/report_tabs.h"

#include "app/pages/checklist/changes_view.h"
#include "app/pages/checklist/overview.h"
#include "app/pages/checklist/step_view.h"
#include "app/pages/checklist/thread_priorities_view.h"
#include "app/widgets/theme.h"
#include "core/model/check_texts.h"

namespace latlab::app {
namespace {

/// Shorter than the steps' own titles, so that all tabs fit a narrow window.
constexpr std::array<const char*, checklistSteps.size()> tabTitles{
    "Clock", "Priority", "Memory", "Affinity", "Kernel", "Devices"};

/// The worst status in a step, as a sign that does not rely on its colour.
QIcon signOf(const Report& report, CheckStep step) {
    const auto has = [&](Status status) {
        return std::ranges::any_of(report.findings, [&](const Finding& finding) {
            return finding.status == status && textOfCheck(finding.id).step == step;
        });
    };
    const Theme theme = Theme::current();
    const auto [colour, sign] = has(Status::Fail)      ? std::pair(theme.bad, "✕")
                                : has(Status::Warn)    ? std::pair(theme.caution, "!")
                                : has(Status::Unknown) ? std::pair(theme.muted, "?")
                                : has(Status::Pass)    ? std::pair(theme.good, "✓")
                                                       : std::pair(theme.muted, "–");
    return dotIcon(colour, sign);
}

} // namespace

ReportTabs::ReportTabs(const ChecklistActions& actions)
    : m_overview(new Overview(actions)), m_ranking(new ThreadPrioritiesView(actions)),
      m_changes(new ChangesView(actions)) {
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    addView("Summary", m_overview);
    for (std::size_t i = 0; i < checklistSteps.size(); ++i) {
        const bool last = i + 1 == checklistSteps.size();
        auto* view = new StepView(checklistSteps.at(i).step,
                                  last ? "Changes" : checklistSteps.at(i + 1).title, actions);
        m_steps.push_back(view);
        addView(tabTitles.at(i), view);
        connect(view->next, &QPushButton::clicked, this, [this, i, last] {
            bringToFront(last ? static_cast<QWidget*>(m_changes) : m_steps.at(i + 1));
        });
    }
    addView("Threads", m_ranking);
    addView("Changes", m_changes);
    makeColumn(this, 0, 8, {m_tabs, {m_views, 1}});
    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        m_views->setCurrentIndex(index);
        drawFront();
    });
}

void ReportTabs::addView(const QString& title, QWidget* view) {
    m_tabs->addTab(title);
    m_views->addWidget(view);
}

void ReportTabs::bringToFront(QWidget* view) {
    m_tabs->setCurrentIndex(m_views->indexOf(view));
}

void ReportTabs::showState(const ChecklistState& state, const CpuRoles& roles) {
    m_state = state;
    m_roles = roles;
    m_drawn.clear();
    for (std::size_t i = 0; i < m_steps.size(); ++i) {
        m_tabs->setTabIcon(m_views->indexOf(m_steps[i]),
                           signOf(*state.report, checklistSteps.at(i).step));
    }
    const auto count = state.report->tuningFor({}).size();
    m_tabs->setTabText(m_views->indexOf(m_changes),
                       count == 0 ? "Changes" : QString("Changes (%1)").arg(count));
    drawFront();
}

void ReportTabs::drawFront() {
    QWidget* front = m_views->currentWidget();
    if (!m_state.report || !m_drawn.insert(front).second) {
        return;
    }
    if (front == m_overview) {
        m_overview->showState(m_state, m_roles);
    } else if (front == m_ranking) {
        m_ranking->showState(m_state);
    } else if (front == m_changes) {
        m_changes->showState(m_state);
    } else if (const auto step = std::ranges::find(m_steps, front); step != m_steps.end()) {
        (*step)->showState(m_state);
    }
}

void ReportTabs::showFinding(const std::string& id) {
    for (std::size_t i = 0; i < m_steps.size(); ++i) {
        if (textOfCheck(id).step == checklistSteps.at(i).step) {
            bringToFront(m_steps[i]);
            m_steps[i]->scrollTo(id);
        }
    }
}

void ReportTabs::showReview(const std::vector<Change>& changes) {
    bringToFront(m_changes);
    m_changes->review(changes);
}

} // namespace latlab::app
