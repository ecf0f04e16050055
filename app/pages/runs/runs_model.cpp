#include "app/pages/runs/runs_model.h"

#include "agent/common/util/text.h"
#include "app/widgets/theme.h"
#include "app/widgets/widgets.h"
#include "core/text/run_text.h"

namespace latlab::app {
namespace {

QVariant alignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter |
                            (column >= RunsModel::Length ? Qt::AlignRight : Qt::AlignLeft));
}

QVariant colourOf(const RunSummary& run, int column) {
    if (column == RunsModel::Deadline && run.deadline) {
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
        return {run.deadline ? static_cast<int>(run.verdict) : -1, {}};
    default:
        return {run.id, {}};
    }
}

} // namespace

std::vector<std::size_t> RunsModel::rowsOf(const std::vector<RunSummary>& runs) const {
    std::vector<std::size_t> rows;
    std::vector<std::pair<std::int64_t, QString>> keys(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (m_filter.passes(runs[i])) {
            rows.push_back(i);
            const auto [number, text] = sortKey(runs[i], m_sortColumn);
            keys[i] = {number, qs(text).toCaseFolded()};
        }
    }
    std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) {
        return m_order == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a];
    });
    return rows;
}

void RunsModel::setRuns(std::vector<RunSummary> runs) {
    std::vector<std::size_t> rows = rowsOf(runs);
    const bool sameRows = std::ranges::equal(
        rows, m_rows, {}, [&](std::size_t i) { return runs[i].id; },
        [&](std::size_t i) { return m_runs[i].id; });
    if (!sameRows) {
        beginResetModel();
    }
    m_runs = std::move(runs);
    m_rows = std::move(rows);
    if (!sameRows) {
        endResetModel();
    } else if (!m_rows.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    }
}

void RunsModel::rearrange() {
    beginResetModel();
    m_rows = rowsOf(m_runs);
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
        return qs(cellLines(run, index.column()).first);
    case secondLineRole:
        return qs(cellLines(run, index.column()).second);
    case Qt::ToolTipRole: {
        const auto [first, second] = cellLines(run, index.column());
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
