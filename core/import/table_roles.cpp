#include "core/import/table_roles.h"

#include <algorithm>
#include <cmath>

namespace latlab {
namespace {

using Layout = ImportOptions::Layout;
using Columns = std::vector<std::size_t>;

/// The last three hold latencies, each more surely than the one before.
enum class Role { None, Derived, Count, Group, Index, Clock, Lower, Upper, Timed, Delay, Latency };

bool holdsLatencies(Role role) {
    return role >= Role::Timed;
}

bool isRising(const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool countsUp(const std::vector<double>& values) {
    return !values.empty() && isRising(values) && values.front() <= 1 &&
           values.back() - values.front() + 1 == static_cast<double>(values.size());
}

Role roleOf(const TableShape& shape, std::size_t column) {
    const std::string& title = shape.titles[column];
    const auto is = [&](const char* pattern) { return !captures(title, pattern).isEmpty(); };
    if (is(R"((?i)^(cpu|core|thread|series|task)[ _]?(id|no|name)?$)")) {
        return Role::Group;
    }
    if (is(R"((?i)cumul|percent|%|share|^[cp]df$)")) {
        return Role::Derived;
    }
    if ((column > 0 || !countsUp(shape.values[0])) &&
        is(R"((?i)count|^(samples|n|freq|frequency|occurrences|hits|number\b.*)$)")) {
        return Role::Count;
    }
    if (is(R"((?i)^(#|n|i|no\.?|nr\.?|id|idx|index|seq|(sample|cycle|iteration|loop|count|row)[ _]?(no|id|number|index)?)$)")) {
        return Role::Index;
    }
    if (is(R"((?i)(^|[ _])(upper|high|hi)([ _(]|$)|^(bin[ _])?(to|end)([ _(]+[^ _]*)?$)")) {
        return Role::Upper;
    }
    if (is(R"((?i)(^|[ _])(bin|bucket|lower|low|lo)s?([ _(]|$)|^from([ _(]+[^ _]*)?$)")) {
        return Role::Lower;
    }
    if (is(R"((?i)laten|^lat([ _(]|$))")) {
        return Role::Latency;
    }
    if (is(R"((?i)jitter|delay|^value|duration|response|gap)")) {
        return Role::Delay;
    }
    if (is(R"((?i)^(time|ts|t|date|elapsed|start)([ _(\[]|stamp|$))")) {
        return Role::Clock;
    }
    return unitInTitle(title) ? Role::Timed : Role::None;
}

bool areCounts(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double v) { return v >= 0 && v == std::floor(v); });
}

double shareOfZeros(const std::vector<double>& values) {
    return static_cast<double>(std::ranges::count(values, 0.0)) /
           static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

[[noreturn]] void refuseLayout(const ImportJob& job, const TableShape& shape, const char* cause) {
    job.lines.refuse(
        cause, "Name the layout (on the command line, --format samples, bins or latency-box).",
        "layout-unknown", shape.firstLine);
}

/// The Latency Box writes 1,000 counts, most of them zero. Latencies are hardly ever zero.
TableRoles singleColumn(const TableShape& shape, const ImportJob& job, std::size_t column,
                        Role role) {
    const std::vector<double>& values = shape.values[column];
    const bool couldBeCounts = !holdsLatencies(role) && areCounts(values);
    const double zeros = shareOfZeros(values);
    if (couldBeCounts && values.size() == 1000 && zeros > 0.5) {
        return {.layout = Layout::LatencyBox, .data = {column}, .guessed = true};
    }
    if (role == Role::Count && captures(shape.titles[column], "(?i)^samples").isEmpty()) {
        refuseLayout(job, shape, "this column holds counts, but no other says of what");
    }
    if (couldBeCounts && (zeros > 0.5 || (values.size() == 1000 && zeros > 0))) {
        refuseLayout(job, shape,
                     "this column could hold samples, or the counts of a Latency Box, "
                     "which writes exactly 1,000");
    }
    return {.data = {column}};
}

/// For columns whose titles do not tell.
TableRoles byTheNumbers(const TableShape& shape, const ImportJob& job, Columns columns) {
    const auto isAxis = [&](std::size_t c) {
        return shape.values[c].size() > 9 && isRising(shape.values[c]);
    };
    if (const auto found = std::ranges::find_if(columns, isAxis); found != columns.end()) {
        std::rotate(columns.begin(), found, found + 1);
    }
    const Role first = roleOf(shape, columns[0]);
    const std::vector<double>& axis = shape.values[columns[0]];
    const Columns rest(columns.begin() + 1, columns.end());
    const bool rising = isRising(axis);
    const bool counts =
        std::ranges::all_of(rest, [&](std::size_t c) { return areCounts(shape.values[c]); });
    const bool sparse = std::ranges::any_of(
        rest, [&](std::size_t c) { return shareOfZeros(shape.values[c]) > 0.2; });
    if (holdsLatencies(first)) {
        return rising && counts ? TableRoles{Layout::Bins, rest, columns[0]}
                                : TableRoles{.data = {columns[0]}, .guessed = true};
    }
    if (rising && counts && sparse && first != Role::Index) {
        return {Layout::Bins, rest, columns[0]};
    }
    if (first == Role::Index || first == Role::Clock ||
        (std::ranges::is_sorted(axis) && (!counts || axis.back() > 1e8))) {
        return {.data = rest, .guessed = true};
    }
    if (!rising) {
        return {.data = columns, .guessed = true};
    }
    if (countsUp(axis)) {
        refuseLayout(job, shape, "these rows could be numbered samples, or bins and their counts");
    }
    return {.layout = Layout::Bins, .data = rest, .lower = columns[0], .guessed = true};
}

/// The columns by their roles.
struct RoledColumns {
    std::map<Role, Columns> by;
    Columns all;       ///< Those with numbers, but for a group's.
    Columns latencies; ///< Those of the surest kind that the table has.
};

RoledColumns columnsOf(const TableShape& shape) {
    RoledColumns columns;
    for (std::size_t i = 0; i < shape.numeric.size(); ++i) {
        const Role role = roleOf(shape, i);
        if (role == Role::Group || (shape.numeric[i] && !shape.values[i].empty())) {
            columns.by[role].push_back(i);
            columns.all.insert(columns.all.end(),
                               role == Role::Group || role == Role::Derived ? 0 : 1, i);
        }
    }
    for (const Role role : {Role::Timed, Role::Delay, Role::Latency}) {
        columns.latencies = columns.by[role].empty() ? columns.latencies : columns.by[role];
    }
    return columns;
}

/// A count beside samples, such as of overruns, does not make them bins: bins come in order.
bool titledAsBins(const TableShape& shape, RoledColumns& columns) {
    if (columns.all.size() < 2 || !columns.by[Role::Lower].empty()) {
        return columns.all.size() > 1;
    }
    if (columns.by[Role::Count].empty() || columns.latencies.empty()) {
        return !columns.by[Role::Count].empty();
    }
    const std::vector<double>& edges = shape.values[columns.latencies[0]];
    return columns.by[Role::Clock].empty() && columns.by[Role::Index].empty() &&
           (isRising(edges) || isRising({edges.rbegin(), edges.rend()}) ||
            !columns.by[Role::Group].empty());
}

TableRoles binRoles(RoledColumns& columns) {
    const Columns& counts = columns.by[Role::Count];
    const Columns& edges =
        columns.by[Role::Lower].empty() ? columns.latencies : columns.by[Role::Lower];
    const bool countFirst = !counts.empty() && counts[0] == columns.all[0];
    TableRoles roles{Layout::Bins, counts.empty() ? columns.all : counts,
                     !edges.empty() ? edges[0] : columns.all[countFirst ? 1 : 0]};
    std::erase(roles.data, roles.lower);
    if (const Columns& uppers = columns.by[Role::Upper];
        !uppers.empty() && uppers[0] != roles.lower) {
        roles.upper = uppers[0];
        std::erase(roles.data, uppers[0]);
    }
    return roles;
}

/// "cpu0", "cpu1" and so on.
bool titledAlike(const TableShape& shape, const Columns& columns) {
    const auto stem = [&](std::size_t column) {
        return captures(shape.titles[column], R"(^(\D+)\d)").value(1);
    };
    return !stem(columns[0]).isEmpty() && std::ranges::all_of(columns, [&](std::size_t column) {
        return stem(column) == stem(columns[0]);
    });
}

} // namespace

TableRoles rolesOf(const TableShape& shape, const ImportJob& job) {
    RoledColumns columns = columnsOf(shape);
    const Columns& all = columns.all;
    const Layout forced = job.options.layout;
    if (all.empty() || (forced == Layout::Bins && all.size() < 2) ||
        (forced == Layout::LatencyBox && all.size() > 1)) {
        refuseLayout(job, shape, "the table does not have the columns for that");
    }
    const bool automatic = forced == Layout::Automatic;
    const bool onlyCountsFollow =
        columns.latencies == Columns{all[0]} && columns.by[Role::None].size() + 1 == all.size();
    TableRoles roles;
    if (forced == Layout::Bins || (automatic && titledAsBins(shape, columns))) {
        roles = binRoles(columns);
    } else if (all.size() == 1) {
        roles = automatic ? singleColumn(shape, job, all[0], roleOf(shape, all[0]))
                          : TableRoles{forced, all};
    } else if (!columns.latencies.empty() && !(automatic && onlyCountsFollow)) {
        roles.data = columns.latencies;
    } else if (titledAlike(shape, all)) {
        roles.data = all;
    } else if (automatic) {
        roles = byTheNumbers(shape, job, all);
    } else {
        roles.data = {all.begin() + (std::ranges::is_sorted(shape.values[all[0]]) ? 1 : 0),
                      all.end()};
    }
    if (roles.data.empty()) {
        refuseLayout(job, shape, "the table has no column of counts");
    }
    if (!columns.by[Role::Group].empty()) {
        roles.group = columns.by[Role::Group][0];
    }
    for (const std::size_t column : all) {
        const Role role = roleOf(shape, column);
        if (roles.layout == Layout::Samples && std::ranges::count(roles.data, column) == 0 &&
            !shape.titles[column].empty() && role != Role::Index && role != Role::Clock) {
            roles.ignored.push_back(shape.titles[column]);
        }
    }
    return roles;
}

} // namespace latlab
