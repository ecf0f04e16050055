#include "app/forms/process_picker.h"

#include "agent/common/util/text.h"
#include "app/widgets/banner.h"
#include "app/widgets/parts.h"
#include "core/session/agent_call.h"
#include <QDialog>
#include <QLineEdit>

namespace latlab::app {
namespace {

struct ListedProcess {
    int pid = 0;
    std::string name{};
    int threads = 0;
    int realTime = 0;
    int highest = 0;
};

/// Those with real-time threads come first, and then the newest.
std::vector<ListedProcess> processesIn(const Snapshot& snapshot) {
    std::map<int, ListedProcess> byId;
    for (const ThreadFacts& thread : snapshot.threads) {
        if (!thread.kernel) {
            ListedProcess& process = byId[thread.pid];
            process.pid = thread.pid;
            process.name =
                thread.tid == thread.pid || process.name.empty() ? thread.name : process.name;
            ++process.threads;
            process.realTime += thread.isRealTime() ? 1 : 0;
            process.highest = std::max(process.highest, thread.rank());
        }
    }
    std::vector<ListedProcess> processes;
    for (const auto& [pid, process] : byId) {
        if (!process.name.starts_with("latlab-")) {
            processes.push_back(process);
        }
    }
    std::ranges::sort(processes, std::greater(),
                      [](const ListedProcess& one) { return std::pair(one.highest, one.pid); });
    return processes;
}

class ProcessPicker : public QDialog {
public:
    ProcessPicker(QWidget* parent, Connection& connection,
                  std::function<void(const std::string&)> picked)
        : QDialog(parent), m_picked(std::move(picked)) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Pick a program");
        QPushButton* cancel = makeButton("Cancel", "reject");
        m_pick->setDefault(true);
        m_pick->setEnabled(false);
        m_table->setSelectionMode(QAbstractItemView::SingleSelection);
        m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
        m_search->setAccessibleName("Search");
        makeColumn(this, 14, 8,
                   {m_search,
                    m_failure,
                    {m_table, 1},
                    makeRow(nullptr, 0, 8, {{m_status, 1}, cancel, m_pick})});
        resize(fontMetrics().averageCharWidth() * 90, fontMetrics().height() * 26);
        connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
        connect(m_pick, &QPushButton::clicked, this, &ProcessPicker::pick);
        connect(m_table, &QTableView::doubleClicked, this, &ProcessPicker::pick);
        connect(m_search, &QLineEdit::textChanged, this, &ProcessPicker::fill);
        const auto take = [this](const Reply& reply) {
            m_all = reply.snapshot ? processesIn(*reply.snapshot) : m_all;
            m_status->setText("Programs with real-time threads are first.");
            fill();
        };
        callAgent(connection, this, Survey{}, take, [this](const Failure& failure) {
            m_status->clear();
            m_failure->showFailure(failure);
        });
    }

private:
    void fill() {
        TextTable table{{"Program", "Id", "Threads", "Real-time", "Priority"}};
        m_shown.clear();
        for (const ListedProcess& one : m_all) {
            if (qs(one.name + ' ' + std::to_string(one.pid))
                    .contains(m_search->text().trimmed(), Qt::CaseInsensitive)) {
                m_shown.push_back(one);
                table.push_back({one.name, std::to_string(one.pid), std::to_string(one.threads),
                                 std::to_string(one.realTime),
                                 one.highest == 0   ? "–"
                                 : one.highest > 99 ? "deadline"
                                                    : std::to_string(one.highest)});
            }
        }
        m_table->showTable(std::move(table));
        m_table->selectRow(0);
        m_pick->setEnabled(!m_shown.empty());
    }

    void pick() {
        const auto row = static_cast<std::size_t>(m_table->currentIndex().row());
        if (row < m_shown.size()) {
            const ListedProcess& one = m_shown[row];
            // A name still holds after the program has been restarted.
            const bool isPlain = std::ranges::count(m_all, one.name, &ListedProcess::name) == 1 &&
                                 one.name.find_first_of(",/") == std::string::npos &&
                                 !parseInteger(one.name) && trimmed(one.name) == one.name;
            m_picked(isPlain ? one.name : std::to_string(one.pid));
            accept();
        }
    }

    std::function<void(const std::string&)> m_picked;
    std::vector<ListedProcess> m_all;
    std::vector<ListedProcess> m_shown;
    QLineEdit* m_search = makeLine("processSearch", "Search by name or id");
    Banner* m_failure = new Banner("processFailure");
    TextTableView* m_table = new TextTableView("processes", 0);
    QLabel* m_status = makeLabel("Reading the target's processes…", "muted");
    QPushButton* m_pick = makeButton("Pick", "accept", "action");
};

} // namespace

void pickProcess(QWidget* parent, Connection& connection,
                 std::function<void(const std::string&)> picked) {
    (new ProcessPicker(parent, connection, std::move(picked)))->open();
}

} // namespace latlab::app
