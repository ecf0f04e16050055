#include "app/views/threads_view.h"

#include "app/widgets/fact_list.h"
#include "app/widgets/parts.h"
#include "app/widgets/theme.h"
#include "core/text/program_text.h"
#include "core/util/lists.h"

namespace latlab::app {

ThreadsView::ThreadsView()
    : m_threads(new TextTableView("threads", 0)), m_split(new TextTableView("jobSplit", 0)),
      m_lines(named(new FactList, "estimates")) {
    auto* body = named(new QWidget, "settingsBody");
    makeColumn(body, {8, 2, 8, 6}, 6,
               {makeLabel("Threads, with their longest response and execution times", "section"),
                m_threads, Gap{4}, makeLabel("Where the time of the jobs went", "section"), m_split,
                Gap{4}, m_lines, Stretch{}});
    scrollVertically(this, body);
}

void ThreadsView::showRun(const Run& run) {
    const auto looks = transformed(run.threads, [](const ThreadProfile& thread) {
        return TextTableView::RowLook{Theme::current().seriesPen(thread.series / 2).color(),
                                      thread.misses > 0};
    });
    m_threads->showTable(threadsTable(run), looks);
    m_split->showTable(jobSplitTable(run), looks);
    for (TextTableView* table : {m_threads, m_split}) {
        table->setFixedHeight(table->heightForRows(static_cast<int>(run.threads.size())));
    }
    m_lines->showLines(programLines(run));
}

} // namespace latlab::app
