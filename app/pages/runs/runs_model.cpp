#include "app/pages/runs/runs_model.h"

#include "agent/common/util/text.h"
#include "app/widgets/theme.h"
#include "app/widgets/widgets.h"
#include "core/text/run_text.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

QVariant alignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter |
                            (column >= RunsModel::Length ? Qt::AlignRight : Qt::AlignLeft));
}

QVariant colourOf(const RunSummary& run, int column) {
    if (column == RunsModel::Deadline && run.hasDeadline()) {
        const Theme theme = Theme::current();
        return run.verdict == Verdict::Missed                  ? theme.bad
               : run.verdict == Verdict::Met || run.isMetSoFar ? theme.good
                                                               : theme.undecided;
    }
    return column == RunsModel::State && brokeOff(run.state) ? Theme::current().bad : QVariant();
}

/// The cells are those of the terminal's list, except that the test replaces the warnings.
std::pair<std::string, std::string> cellLines(const RunSummary& run, int column) {
    const std::string text = column == RunsModel::Test ? run.test : summaryRow(run).at(column);
    switch (column) {
    case RunsModel::Name: {
        const std::string tags =
            run.labels.tags.empty() ? "" : '#' + join(run.labels.tags, "  #") + "  ";
        return {text, tags + join(split(run.labels.notes, '\n'), " ")};
    }
    case RunsModel::Target:
        return {text, run.kernel};
    case RunsModel::Started:
        return {text.substr(0, 10), text.substr(std::min<std::size_t>(text.size(), 11))};
    case RunsModel::State:
        return {text, run.warningIds};
    case RunsModel::Deadline:
        return {text, summaryRow(run).back()};
    default:
        return {text, {}};
    }
}

/// Unknown values sort lowest.
std::pair<std::int64_t, std::string> sortKey(const RunSummary& run, int column) {
    switch (column) {
    case RunsModel::Name:
        return {0, run.labels.name};
    case RunsModel::Target:
        return {0, run.target + ' ' + run.kernel};
    case RunsModel::Started:
        return {0, run.dated ? run.startedAt : ""};
    case RunsModel::State:
        return {run.imported ? -1 : static_cast<int>(run.state), run.warningIds};
    case RunsModel::Test:
        return {0, run.test};
    case RunsModel::Length:
        return {run.elapsedNs, {}};
    case RunsModel::Max:
        return {run.maxNs.value_or(INT64_MIN), {}};
    case RunsModel::Deadline:
        return {run.hasDeadline() ? static_cast<int>(run.verdict) : -1, {}};
    default:
        return {std::abs(run.id), {}};
    }
}

} // namespace

RunsModel::Groups RunsModel::groupsIn(const std::vector<RunSummary>& runs) {
    Groups groups;
    for (const RunSummary& run : runs) {
        if (run.experiment == 0) {
            continue;
        }
        auto& [summary, trials] = groups[run.experiment];
        if (trials.empty()) {
            summary = {.id = -run.id,
                       .labels = {run.experimentName, {}, {}},
                       .startedAt = {},
                       .test = run.test,
                       .target = run.target,
                       .kernel = run.kernel,
                       .state = RunState::Finished,
                       .warningIds = {},
                       .maxNs = {},
                       .deadline = {},
                       .experiment = run.experiment};
        }
        trials.push_back(&run);
        summary.startedAt = run.startedAt; // the oldest comes last
        summary.test = summary.test == run.test ? run.test : "several";
        summary.target = summary.target == run.target ? run.target : "several";
        summary.elapsedNs += run.elapsedNs;
    }
    return groups;
}

RunsModel::Rows RunsModel::sorted(const Rows& rows) const {
    auto keyed = transformed(rows, [this](const RunSummary* run) {
        const auto [number, text] = sortKey(*run, m_sortColumn);
        return std::pair(std::pair(number, qs(text).toCaseFolded()), run);
    });
    std::ranges::stable_sort(keyed, [this](const auto& a, const auto& b) {
        return m_order == Qt::AscendingOrder ? a.first < b.first : b.first < a.first;
    });
    return transformed(keyed, [](const auto& entry) { return entry.second; });
}

RunsModel::Rows RunsModel::rowsOf(const std::vector<RunSummary>& runs, const Groups& groups) const {
    const bool isFiltered = m_filter != RunFilter(); // a search lists each run that it finds
    Rows top;
    for (const RunSummary& run : runs) {
        if (isFiltered ? m_filter.passes(run) : run.experiment == 0) {
            top.push_back(&run);
        } else if (!isFiltered && groups.at(run.experiment).trials.front() == &run) {
            top.push_back(&groups.at(run.experiment).summary);
        }
    }
    Rows rows;
    for (const RunSummary* run : sorted(top)) {
        rows.push_back(run);
        if (run->id < 0 && m_opened.contains(run->experiment)) {
            std::ranges::copy(sorted(groups.at(run->experiment).trials), std::back_inserter(rows));
        }
    }
    return rows;
}

std::vector<const RunSummary*> RunsModel::runsAt(int row) const {
    return isGroup(row) ? m_groups.at(runAt(row).experiment).trials : Rows{&runAt(row)};
}

void RunsModel::toggle(int row) {
    if (m_opened.erase(runAt(row).experiment) == 0) {
        m_opened.insert(runAt(row).experiment);
    }
    rearrange();
}

std::pair<std::string, std::string> RunsModel::linesAt(const QModelIndex& index) const {
    const RunSummary& run = runAt(index.row());
    const int column = index.column();
    if (run.id > 0) {
        auto lines = cellLines(run, column);
        const bool isIndented = column == Name && run.experiment != 0 && m_filter == RunFilter();
        return isIndented ? std::pair("    " + lines.first, "    " + lines.second) : lines;
    }
    if (column == Id || column == Name) {
        const char* arrow = m_opened.contains(run.experiment) ? "▾" : "▸";
        return column == Id ? std::pair<std::string, std::string>(arrow, "")
                            : std::pair(run.labels.name,
                                        counted(m_groups.at(run.experiment).trials.size(), "run"));
    }
    return column == State || column >= Max ? std::pair<std::string, std::string>()
                                            : cellLines(run, column);
}

void RunsModel::setRuns(std::vector<RunSummary> runs) {
    Groups groups = groupsIn(runs);
    Rows rows = rowsOf(runs, groups); // moving the containers keeps these pointers valid
    const bool sameRows = std::ranges::equal(rows, m_rows, {}, &RunSummary::id, &RunSummary::id);
    if (!sameRows) {
        beginResetModel();
    }
    m_runs = std::move(runs);
    m_groups = std::move(groups);
    m_rows = std::move(rows);
    if (!sameRows) {
        endResetModel();
    } else if (!m_rows.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    }
}

void RunsModel::rearrange() {
    beginResetModel();
    m_rows = rowsOf(m_runs, m_groups);
    endResetModel();
}

void RunsModel::setFilter(RunFilter filter) {
    m_filter = std::move(filter);
    rearrange();
}

void RunsModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_order = order;
    rearrange();
}

int RunsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int RunsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RunsModel::data(const QModelIndex& index, int role) const {
    const RunSummary& run = runAt(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return qs(linesAt(index).first);
    case secondLineRole:
        return qs(linesAt(index).second);
    case Qt::ToolTipRole: {
        const auto [first, second] = linesAt(index);
        return tip(first) + (second.empty() ? "" : tip(printable(second, 600)));
    }
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case Qt::ForegroundRole:
        return colourOf(run, index.column());
    default:
        return {};
    }
}

QVariant RunsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        return section == Test ? "Test" : qs(summaryTitles().at(section));
    }
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

} // namespace latlab::app
