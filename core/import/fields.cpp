#include "core/import/fields.h"

#include "agent/protocol/text.h"

#include <QRegularExpression>
#include <charconv>
#include <cmath>
#include <map>

namespace latlab {
namespace {

/// Far more than a file may have series, so that one long line cannot take much memory.
constexpr std::size_t maxFields = 5000;

/// A lone Latin-1 "µ" is not UTF-8, and must not leave a bare "s" behind.
QString withPlainMicro(std::string_view text) {
    QString plain = QString::fromUtf8(text.data(), std::min<qsizetype>(std::ssize(text), 200));
    for (const char16_t micro : {u'\u00b5', u'\u03bc', u'\ufffd', u'?'}) {
        plain.replace(micro, 'u');
    }
    return plain.remove(u'\u00c2'); // what UTF-8 gains when it is read as Latin-1
}

} // namespace

Fields fieldsOf(std::string_view line, std::string_view separators) {
    Fields fields;
    for (auto start = line.find_first_not_of(separators);
         start != std::string_view::npos && fields.size() < maxFields;) {
        const auto end = line.find_first_of(separators, start);
        fields.push_back(line.substr(start, end - start));
        start = line.find_first_not_of(separators, end);
    }
    return fields;
}

Fields cellsOf(std::string_view line, char delimiter) {
    if (delimiter == ' ') {
        return fieldsOf(line, " \t\"");
    }
    Fields cells;
    bool quoted = false;
    for (std::size_t start = 0, at = 0; at <= line.size() && cells.size() < maxFields; ++at) {
        if (at == line.size() || (line[at] == delimiter && !quoted)) {
            const std::string_view cell = trimmed(line.substr(start, at - start));
            const bool inside = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
            cells.push_back(inside ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
            start = at + 1;
        } else if (line[at] == '"') {
            quoted = !quoted;
        }
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

std::optional<double> plainNumber(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value)
               ? std::optional(value)
               : std::nullopt;
}

std::optional<CellNumber> cellNumber(std::string_view cell, bool decimalComma) {
    if (!decimalComma || !contains(cell, ".")) { // the usual forms, without a regular expression
        std::string plain(cell.substr(0, 400));
        if (const auto comma = plain.find(',');
            decimalComma && comma > 0 && comma < plain.size() - 1) {
            plain[comma] = '.';
        }
        if (const auto value = cell.size() < 400 ? plainNumber(plain) : std::nullopt) {
            return CellNumber{*value};
        }
    }
    if (cell.size() > 60 || cell.find_first_of("0123456789") == std::string_view::npos) {
        return std::nullopt;
    }
    // The sign, the whole part with its groups, the decimals, the exponent and the unit.
    const QStringList parts = captures(
        cell,
        decimalComma
            ? R"(^([-+−]?)([1-9]\d{0,2}(?:[.'’\h]\d{3})+|\d+)(?:[,.](\d+))?([eE][-+]?\d+)?\h*(\D*)$)"
            : R"(^([-+−]?)([1-9]\d{0,2}(?:[,'’\h]\d{3})+|\d+)(?:\.(\d+))?([eE][-+]?\d+)?\h*(\D*)$)");
    if (parts.isEmpty()) {
        return std::nullopt;
    }
    std::string digits = parts[2].toStdString();
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    const auto value = plainNumber(digits + ('.' + parts[3] + '0' + parts[4]).toStdString());
    const auto unitNs = unitNamed(parts[5].toStdString());
    if (!value || (!unitNs && !parts[5].isEmpty())) {
        return std::nullopt;
    }
    return CellNumber{parts[1].isEmpty() || parts[1] == "+" ? *value : -*value, unitNs};
}

std::optional<std::int64_t> unitNamed(std::string_view word) {
    const QString plain = withPlainMicro(word).toLower();
    for (const auto& [letter, prefix, ns] : {std::tuple("n", "nano", 1),
                                             {"u", "micro", 1000},
                                             {"m", "milli", 1'000'000},
                                             {"", "", 1'000'000'000}}) {
        for (const char* stem : {"s", "sec", "secs", "second", "seconds"}) {
            if (plain == QString(letter) + stem || plain == QString(prefix) + stem) {
                return ns;
            }
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> unitInTitle(std::string_view title) {
    // Not the unit of a number, as in "Run of 10 s", and not the end of "Board's".
    static const QRegularExpression notTheUnit(R"((?<![A-Za-z\d])\d+\h*[A-Za-z]+|['’]s\b)");
    static const QRegularExpression between("[^A-Za-z]+|(?<=[a-z]{2})(?=[A-Z])");
    for (const QString& word : withPlainMicro(title).remove(notTheUnit).split(between)) {
        if (const auto unitNs = unitNamed(word.toStdString())) {
            return unitNs;
        }
    }
    return std::nullopt;
}

QStringList captures(std::string_view line, const char* pattern) {
    thread_local std::map<const char*, QRegularExpression> compiled; // the patterns are literals
    const QRegularExpression& expression = compiled.try_emplace(pattern, pattern).first->second;
    const QString text =
        QString::fromUtf8(line.data(), std::min<qsizetype>(std::ssize(line), 4000));
    QStringList groups = expression.match(text).capturedTexts();
    if (!groups.isEmpty()) {
        groups.resize(expression.captureCount() + 1);
    }
    return groups;
}

} // namespace latlab
