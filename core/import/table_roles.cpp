#include "core/import/table_roles.h"

#include <algorithm>
#include <cmath>

namespace latlab {
namespace {

using Layout = ImportOptions::Layout;
using Columns = std::vector<std::size_t>;

enum class Role { None, Count, Group, Index, Clock, Lower, Upper, Latency };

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
    if ((column > 0 || !countsUp(shape.values[0])) &&
        is(R"((?i)count|^(samples|n|freq|frequency|occurrences|hits|number\b.*)$)")) {
        return Role::Count;
    }
    if (is(R"((?i)^(#|n|i|no\.?|nr\.?|id|idx|index|seq|(sample|cycle|iteration|loop|count|row)[ _]?(no|id|number|index)?)$)")) {
        return Role::Index;
    }
    if (is(R"((?i)(^|[ _])(upper|to|end|high|hi)([ _(]|$))")) {
        return Role::Upper;
    }
    if (is(R"((?i)(^|[ _])(bin|bucket|lower|from|low|lo)s?([ _(]|$))")) {
        return Role::Lower;
    }
    if (is(R"((?i)laten|jitter|delay|^lat([ _(]|$)|^value|duration|response|gap)")) {
        return Role::Latency;
    }
    if (is(R"((?i)^(time|ts|t|date|elapsed|start)([ _(\[]|stamp|$))")) {
        return Role::Clock;
    }
    return unitInTitle(title) ? Role::Latency : Role::None;
}

bool areCounts(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double v) { return v >= 0 && v == std::floor(v); });
}

double shareOfZeros(const std::vector<double>& values) {
    return static_cast<double>(std::ranges::count(values, 0.0)) /
           static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

[[noreturn]] void refuseLayout(const ImportJob& job, const TableShape& shape, const char* cause) {
    job.lines.refuse(cause, "Say which it is: --format samples, bins or latency-box.",
                     "layout-unknown", shape.firstLine);
}

/// The Latency Box writes 1,000 counts, most of them zero. Latencies are hardly ever zero.
TableRoles singleColumn(const TableShape& shape, const ImportJob& job, std::size_t column,
                        Role role) {
    const std::vector<double>& values = shape.values[column];
    const bool couldBeCounts = role != Role::Latency && areCounts(values);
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
    if (first == Role::Latency) {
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

} // namespace

TableRoles rolesOf(const TableShape& shape, const ImportJob& job) {
    std::map<Role, Columns> by;
    Columns columns;
    for (std::size_t i = 0; i < shape.numeric.size(); ++i) {
        const Role role = roleOf(shape, i);
        if (role == Role::Group || (shape.numeric[i] && !shape.values[i].empty())) {
            by[role].push_back(i);
            columns.insert(columns.end(), role == Role::Group ? 0 : 1, i);
        }
    }
    const Layout forced = job.options.layout;
    if (columns.empty() || (forced == Layout::Bins && columns.size() < 2) ||
        (forced == Layout::LatencyBox && columns.size() > 1)) {
        refuseLayout(job, shape, "the table does not have the columns for that");
    }
    const Role first = roleOf(shape, columns[0]);
    Columns rest(columns.begin() + 1, columns.end());
    const Columns& edges = by[Role::Lower].empty() ? by[Role::Latency] : by[Role::Lower];
    const bool titledBins =
        !rest.empty() && (!by[Role::Count].empty() || first == Role::Lower) &&
        (by[Role::Latency].empty() || (by[Role::Clock].empty() && by[Role::Index].empty()) ||
         !by[Role::Lower].empty());
    TableRoles roles;
    if (forced == Layout::Bins || (forced == Layout::Automatic && titledBins)) {
        roles = {Layout::Bins, by[Role::Count].empty() ? columns : by[Role::Count],
                 !edges.empty()         ? edges[0]
                 : first == Role::Count ? rest[0]
                                        : columns[0]};
        std::erase(roles.data, roles.lower);
        if (!by[Role::Upper].empty() && by[Role::Upper][0] != roles.lower) {
            roles.upper = by[Role::Upper][0];
            std::erase(roles.data, *roles.upper);
        }
    } else if (forced != Layout::Automatic) {
        const bool numbered = !rest.empty() && std::ranges::is_sorted(shape.values[columns[0]]);
        roles = {forced, !by[Role::Latency].empty() ? by[Role::Latency]
                         : numbered                 ? rest
                                                    : columns};
    } else if (rest.empty()) {
        roles = singleColumn(shape, job, columns[0], first);
    } else if (!by[Role::Latency].empty() && by[Role::Latency].back() != columns[0]) {
        roles.data = by[Role::Latency];
    } else {
        roles = byTheNumbers(shape, job, columns);
    }
    if (roles.data.empty()) {
        refuseLayout(job, shape, "the table has no column of counts");
    }
    if (!by[Role::Group].empty()) {
        roles.group = by[Role::Group][0];
    }
    return roles;
}

} // namespace latlab
