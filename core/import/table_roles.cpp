#include "core/import/table_roles.h"

#include "agent/common/util/text.h"
#include "core/import/table_titles.h"
#include "core/util/wording.h"

#include <cmath>
#include <numeric>
#include <set>

namespace latlab {
namespace {

using Layout = ImportOptions::Layout;
using Columns = std::vector<std::size_t>;
using Values = std::vector<double>;

constexpr const char* nameTheColumn =
    "Choose the column (on the command line, --column with its title or its number).";

bool isRising(const Values& values) {
    return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool countsUp(const Values& values) {
    return values.size() > 1 && isRising(values) && values.front() <= 1 &&
           values.back() - values.front() + 1 == static_cast<double>(values.size());
}

bool areCounts(const Values& values) {
    return std::ranges::all_of(values, [](double v) { return v >= 0 && v == std::floor(v); });
}

double fractionOfZeros(const Values& values) {
    return static_cast<double>(std::ranges::count(values, 0.0)) /
           static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

class RoleFinder {
public:
    RoleFinder(const TableShape& shape, const ImportJob& job) : m_shape(shape), m_job(job) {
        for (std::size_t i = 0; i < shape.numeric.size(); ++i) {
            ColumnRole role = roleOfTitle(shape.titles[i]);
            role = role == ColumnRole::Count && m_all.empty() && countsUp(shape.values[i])
                       ? ColumnRole::Index
                       : role;
            m_roles.push_back(role);
            const bool hasNumbers = shape.numeric[i] && !shape.values[i].empty();
            if (hasNumbers || role == ColumnRole::Group || role == ColumnRole::Unit) {
                m_by[role].push_back(i);
            }
            if (hasNumbers && role != ColumnRole::Group && role != ColumnRole::Derived) {
                m_all.push_back(i);
            }
        }
        for (const ColumnRole role : {ColumnRole::Timed, ColumnRole::Delay, ColumnRole::Latency}) {
            m_latencies = m_by[role].empty() ? m_latencies : m_by[role];
        }
    }

    TableRoles find() {
        const bool isChosen = !m_job.options.columns.empty();
        TableRoles roles = isChosen ? byChoice() : byTitles();
        if (roles.data.empty()) {
            refuseLayout("the table has no column of counts");
        }
        for (const std::size_t column : m_by[ColumnRole::Group]) {
            if (!roles.group && std::ranges::count(roles.data, column) == 0) {
                roles.group = column;
            }
        }
        if (!m_by[ColumnRole::Unit].empty()) {
            roles.unit = m_by[ColumnRole::Unit][0];
        }
        for (const std::size_t column : m_all) {
            if (roles.layout == Layout::Samples && std::ranges::count(roles.data, column) == 0 &&
                !m_shape.titles[column].empty() && !isAxisByTitle(column)) {
                roles.ignored.push_back(m_shape.titles[column]);
            }
        }
        return roles;
    }

private:
    [[noreturn]] void refuseLayout(const char* cause) const {
        m_job.lines.refuse(
            cause, "Name the layout (on the command line, --format samples, bins or latency-box).",
            "layout-unknown", m_shape.firstLine);
    }

    [[noreturn]] void refuseColumn(const std::string& cause) const {
        m_job.lines.refuse(cause, nameTheColumn, "column-unknown", m_shape.firstLine);
    }

    [[nodiscard]] std::string namesOf(const Columns& columns) const {
        constexpr std::size_t most = 12;
        std::vector<std::string> names;
        for (const std::size_t column : std::span(columns).first(std::min(columns.size(), most))) {
            names.push_back(m_shape.nameOf(column));
        }
        names.insert(names.end(), columns.size() > most ? 1 : 0, "more");
        return fullList(names);
    }

    [[nodiscard]] bool isAxisByTitle(std::size_t column) const {
        return m_roles[column] == ColumnRole::Index || m_roles[column] == ColumnRole::Clock;
    }

    [[nodiscard]] bool areAlike(const Columns& columns) const {
        Cells titles;
        for (const std::size_t column : columns) {
            titles.push_back(m_shape.titles[column]);
        }
        return areTitledAlike(titles);
    }

    /// Several columns are read only if their titles show that they hold the same quantity.
    [[nodiscard]] TableRoles samplesIn(const Columns& columns, bool guessed = false) const {
        if (columns.size() > 1 && !areAlike(columns)) {
            refuseColumn("the latency could be in any of the columns " + namesOf(columns));
        }
        return {.data = columns, .guessed = guessed && columns.size() == 1};
    }

    [[nodiscard]] std::size_t columnNamed(const std::string& name) const {
        Columns every(m_shape.titles.size());
        std::iota(every.begin(), every.end(), 0);
        const std::int64_t number = parseInteger(name).value_or(0);
        Columns found = every;
        std::erase_if(found, [&](std::size_t column) {
            return number > 0 ? std::cmp_not_equal(column + 1, number)
                              : QString::fromStdString(m_shape.titles[column])
                                        .compare(QString::fromStdString(name).trimmed(),
                                                 Qt::CaseInsensitive) != 0;
        });
        if (found.empty() || name.empty()) {
            refuseColumn("the table has no column " + inQuotes(name) + ", only " + namesOf(every) +
                         ", which are numbered from 1");
        }
        if (found.size() > 1) {
            refuseColumn("several columns have the title " + inQuotes(name));
        }
        if (m_shape.values[found[0]].empty()) {
            refuseColumn("the column " + m_shape.nameOf(found[0]) + " holds no numbers");
        }
        return found[0];
    }

    /// In a table of bins, the choice is the column of the edges, or some of those with counts.
    TableRoles byChoice() {
        std::set<std::size_t> unique;
        for (const std::string& name : m_job.options.columns) {
            unique.insert(columnNamed(name));
        }
        const Columns chosen(unique.begin(), unique.end());
        const Layout forced = m_job.options.layout;
        if (forced == Layout::LatencyBox && chosen.size() == 1) {
            return {forced, chosen};
        }
        if (forced != Layout::Bins && (forced != Layout::Automatic || !isTitledAsBins())) {
            return {.data = chosen};
        }
        if (m_all.size() < 2) {
            refuseLayout("the table does not have the columns for that");
        }
        TableRoles roles = binRoles();
        if (std::ranges::includes(roles.data, chosen)) {
            roles.data = chosen;
        } else if (chosen != Columns{roles.lower}) {
            refuseColumn("the table holds bins, with their edges in the column " +
                         m_shape.nameOf(roles.lower));
        }
        return roles;
    }

    /// Another column must not be read in place of one that is titled as the latency.
    void requireNumbersInLatencies() const {
        for (std::size_t column = 0; column < m_roles.size(); ++column) {
            const ColumnRole role = m_roles[column];
            const bool isSurest = m_latencies.empty() ? role >= ColumnRole::Delay
                                                      : role == ColumnRole::Latency &&
                                                            m_roles[m_latencies[0]] != role;
            if (isSurest && m_shape.values[column].empty()) {
                refuseColumn("the column " + m_shape.nameOf(column) +
                             " is empty, or holds no numbers");
            }
        }
        const auto firstNumbers = std::ranges::find(m_shape.numeric, true);
        const bool hasTextFirst = std::ranges::any_of(m_shape.rows, [&](const Cells& row) {
            return firstNumbers != m_shape.numeric.begin() && !row[0].empty();
        });
        if (hasTextFirst && !m_shape.hasTitles()) {
            refuseColumn("the rows begin with text, and no titles say what their numbers are");
        }
    }

    /// The counts beside ranges such as "10-20" must not be mistaken for latencies.
    void refuseRanges() const {
        const auto isRange = [](const std::string& cell) {
            return matches(cell, R"(^\d[\d.,]*\h*(-|–|\.\.|to)\h*\d[\d.,]*\D{0,4}$)");
        };
        const Cells& row = m_shape.rows.front();
        if (const auto range = std::ranges::find_if(row, isRange);
            range != row.end() && m_latencies.empty() &&
            std::ranges::count(m_roles, ColumnRole::Count) > 0) {
            m_job.lines.refuse(
                "the bins are ranges in one cell, such as " + inQuotes(*range),
                "Put their edges into two columns, titled as in \"lower_us,upper_us,count\".",
                "bad-file", m_shape.firstLine);
        }
    }

    TableRoles byTitles() {
        requireNumbersInLatencies();
        refuseRanges();
        const Layout forced = m_job.options.layout;
        if (m_all.empty() || (forced == Layout::Bins && m_all.size() < 2) ||
            (forced == Layout::LatencyBox && m_all.size() > 1)) {
            refuseLayout("the table does not have the columns for that");
        }
        const bool automatic = forced == Layout::Automatic;
        if (automatic && isTitledAsBins() && matches(m_shape.titles[m_all[0]], "(?i)^n$") &&
            isRising(m_shape.values[m_all[0]])) {
            refuseLayout("the column \"n\" could number the samples, or count those in each bin");
        }
        if (forced == Layout::Bins || (automatic && isTitledAsBins())) {
            return binRoles();
        }
        if (m_all.size() == 1) {
            return automatic ? singleColumn(m_all[0]) : TableRoles{forced, m_all};
        }
        if (m_latencies.empty()) {
            return areAlike(m_all) ? TableRoles{.data = m_all} : byTheNumbers();
        }
        const Columns& others = m_by[ColumnRole::None];
        if (automatic && m_latencies == Columns{m_all[0]} && others.size() + 1 == m_all.size() &&
            isRising(m_shape.values[m_all[0]]) && holdCounts(others)) {
            if (!areAlike(others) && !lookLikeBins(others)) {
                refuseLayout("these rows could be samples, or bins and their counts");
            }
            return {.layout = Layout::Bins, .data = others, .lower = m_all[0]};
        }
        Columns candidates = m_latencies;
        if (m_roles[m_latencies[0]] == ColumnRole::Timed) { // a unit alone does not make a latency
            candidates.insert(candidates.end(), others.begin(), others.end());
        } else { // as in "idle_latency_us,loaded_us"
            std::ranges::copy_if(
                m_by[ColumnRole::Timed], std::back_inserter(candidates),
                [this](std::size_t column) { return !titlesOtherTime(m_shape.titles[column]); });
        }
        std::ranges::sort(candidates);
        return samplesIn(candidates);
    }

    /// The Latency Box writes 1,000 counts, most of them zero. Latencies are hardly ever zero.
    [[nodiscard]] TableRoles singleColumn(std::size_t column) const {
        const Values& values = m_shape.values[column];
        const bool couldBeCounts = !holdsLatencies(m_roles[column]) && areCounts(values);
        const double zeros = fractionOfZeros(values);
        if (couldBeCounts && values.size() == 1000 && zeros > 0.5) {
            return {.layout = Layout::LatencyBox, .data = {column}, .guessed = true};
        }
        if (m_roles[column] == ColumnRole::Count &&
            !matches(m_shape.titles[column], "(?i)^samples")) {
            refuseLayout("this column holds counts, but no other column says what they count");
        }
        if (m_roles[column] == ColumnRole::Lower ||
            (m_roles[column] != ColumnRole::Count &&
             std::ranges::count(m_roles, ColumnRole::Count) > 0)) {
            refuseLayout("this column holds the edges of bins, but no other has their counts");
        }
        if (couldBeCounts && (zeros > 0.5 || (values.size() == 1000 && zeros > 0))) {
            refuseLayout("this column could hold samples, or the counts of a Latency Box, which "
                         "writes exactly 1,000");
        }
        if (isAxisByTitle(column) && isRising(values) &&
            (m_shape.titles.size() > 1 || values.size() > 9)) {
            refuseColumn("the only numbers are in the column " + m_shape.nameOf(column) +
                         ", and they rise like a clock");
        }
        return {.data = {column}};
    }

    [[nodiscard]] bool holdCounts(const Columns& columns) const {
        return std::ranges::all_of(columns,
                                   [&](std::size_t c) { return areCounts(m_shape.values[c]); });
    }

    /// A histogram has many empty bins, or a tail that is far below its peak.
    [[nodiscard]] bool lookLikeBins(const Columns& counts) const {
        return holdCounts(counts) && std::ranges::any_of(counts, [&](std::size_t column) {
                   const Values& values = m_shape.values[column];
                   return fractionOfZeros(values) > 0.2 ||
                          (values.back() < 10 && std::ranges::max(values) > 100 * values.back());
               });
    }

    /// Whether the numbers are row numbers or timestamps.
    [[nodiscard]] bool isAxis(std::size_t column) const {
        const Values& values = m_shape.values[column];
        return isAxisByTitle(column) || countsUp(values) ||
               (std::ranges::is_sorted(values) && values.front() < values.back() &&
                (values.size() > 9 || values.front() > 1e8));
    }

    /// For columns whose titles do not show their roles.
    [[nodiscard]] TableRoles byTheNumbers() const {
        const Values& first = m_shape.values[m_all[0]];
        const Columns rest(m_all.begin() + 1, m_all.end());
        // People also title the edges of their bins "time".
        const bool couldBeEdges = m_roles[m_all[0]] == ColumnRole::Clock
                                      ? lookLikeBins(rest)
                                      : m_roles[m_all[0]] != ColumnRole::Index;
        if (m_job.options.layout == Layout::Automatic && couldBeEdges && isRising(first) &&
            first.back() < 1e8 && holdCounts(rest)) {
            if (!lookLikeBins(rest) && !areAlike(rest)) {
                refuseLayout("these rows could be numbered samples, or bins and their counts");
            }
            return {.layout = Layout::Bins, .data = rest, .lower = m_all[0], .guessed = true};
        }
        Columns candidates = m_all;
        std::erase_if(candidates, [this](std::size_t column) { return isAxis(column); });
        if (candidates.empty()) { // a column such as "time_us" may still be the latency
            candidates = m_all;
            std::erase_if(candidates, [this](std::size_t column) {
                return m_roles[column] != ColumnRole::Clock ||
                       std::ranges::is_sorted(m_shape.values[column]);
            });
        }
        return samplesIn(candidates.empty() ? m_all : candidates, true);
    }

    /// A count beside samples, such as of overruns, does not make them bins: bins never repeat.
    [[nodiscard]] bool isTitledAsBins() {
        const Columns& counts = m_by[ColumnRole::Count];
        if (m_all.size() < 2 || !m_by[ColumnRole::Lower].empty()) {
            return m_all.size() > 1;
        }
        if (counts.empty() || m_latencies.empty()) {
            return !counts.empty();
        }
        const Values& edges = m_shape.values[m_latencies[0]];
        const bool countsOthers = matches(
            m_shape.titles[counts[0]], "(?i)overrun|miss|error|drop|lost|loop|cycle|counter|smi");
        return m_by[ColumnRole::Clock].empty() && m_by[ColumnRole::Index].empty() &&
               !countsOthers &&
               (std::set(edges.begin(), edges.end()).size() == edges.size() ||
                !m_by[ColumnRole::Group].empty());
    }

    TableRoles binRoles() {
        const Columns& counts = m_by[ColumnRole::Count];
        const Columns& lowers = m_by[ColumnRole::Lower];
        const Columns& edges = lowers.empty() ? m_latencies : lowers;
        const bool countFirst = !counts.empty() && counts[0] == m_all[0];
        TableRoles roles{Layout::Bins, counts.empty() ? m_all : counts,
                         !edges.empty() ? edges[0] : m_all[countFirst ? 1 : 0]};
        std::erase(roles.data, roles.lower);
        if (const Columns& uppers = m_by[ColumnRole::Upper];
            !uppers.empty() && uppers[0] != roles.lower) {
            roles.upper = uppers[0];
            std::erase(roles.data, uppers[0]);
        }
        return roles;
    }

    const TableShape& m_shape;
    const ImportJob& m_job;
    std::vector<ColumnRole> m_roles;
    std::map<ColumnRole, Columns> m_by;
    Columns m_all;       ///< The numeric columns, except the group column.
    Columns m_latencies; ///< Those of the surest kind that the table has.
};

} // namespace

TableRoles rolesOf(const TableShape& shape, const ImportJob& job) {
    return RoleFinder(shape, job).find();
}

} // namespace latlab
