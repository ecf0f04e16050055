#include "core/import/fields.h"

#include "agent/common/util/text.h"

#include <QRegularExpression>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace latlab {
namespace {

/// With "u" for the micro sign: in UTF-8, in Latin-1, or in UTF-8 that was read as Latin-1.
std::string withPlainMicro(std::string_view text) {
    std::string plain(text.substr(0, 200));
    for (const std::string_view micro : {"\u00c2\u00b5", "\u00b5", "\u03bc", "\xb5s"}) {
        for (auto at = plain.find(micro); at != std::string::npos; at = plain.find(micro)) {
            plain.replace(at, micro.size(), micro.ends_with('s') ? "us" : "u");
        }
    }
    return plain;
}

QRegularExpressionMatch matchOf(std::string_view line, const char* pattern) {
    thread_local std::map<const char*, QRegularExpression> compiled; // the patterns are literals
    return compiled.try_emplace(pattern, pattern)
        .first->second.match(
            QString::fromUtf8(line.data(), std::min<qsizetype>(std::ssize(line), 4000)));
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

bool isPaddedRow(std::string_view line) {
    const Fields fields = fieldsOf(line);
    return fields.size() > 1 && fields[0].starts_with('0') &&
           std::ranges::all_of(fields, [](std::string_view field) {
               return field.size() >= 6 &&
                      field.find_first_not_of("0123456789") == std::string_view::npos;
           });
}

std::optional<double> plainNumber(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value)
               ? std::optional(value)
               : std::nullopt;
}

std::optional<CellNumber> cellNumber(std::string_view cell, bool decimalComma) {
    // The usual forms need no regular expression.
    if (const auto value = decimalComma && contains(cell, ".") ? std::nullopt : plainNumber(cell)) {
        return CellNumber{*value};
    }
    if (const auto comma = cell.find(',');
        decimalComma && cell.size() < 400 && comma > 0 && comma < cell.size() - 1) {
        std::string plain(cell);
        plain[comma] = '.';
        if (const auto value = plainNumber(plain)) {
            return CellNumber{*value};
        }
    }
    if (cell.empty() || cell.size() > 60 ||
        cell.find_first_of("0123456789") == std::string_view::npos) {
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
    if (word.empty() || word.size() > 16 || (word[0] >= '0' && word[0] <= '9')) {
        return std::nullopt;
    }
    const std::string plain =
        QByteArray::fromStdString(withPlainMicro(word)).toLower().toStdString();
    for (const auto& [letter, prefix, ns] : {std::tuple("n", "nano", 1),
                                             {"u", "micro", 1000},
                                             {"m", "milli", 1'000'000},
                                             {"", "", 1'000'000'000}}) {
        for (const std::string stem : {"s", "sec", "secs", "second", "seconds"}) {
            if (plain.ends_with(stem) && (plain == letter + stem || plain == prefix + stem)) {
                return ns;
            }
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> unitInTitle(std::string_view title) {
    // Ignore the unit of a number ("Run of 10 s"), the end of "Board's", a unit whose first letter
    // was lost in an encoding ("?s"), and a word inside a sentence ("second try").
    static const QRegularExpression notTheUnit(
        R"((?<![A-Za-z\d])\d+\h*[A-Za-z]+|['?[:^ascii:]]s(ec\w*)?\b|\bS\b|(?<!\bin )(?<!\S)[A-Za-z]+(?=\h+[A-Za-z]))");
    static const QRegularExpression between("[^A-Za-z]+|(?<=[a-z]{2})(?=[A-Z])");
    if (matches(title, R"((\bx|×|\*)\h*10)")) { // as in "x1000 us"
        return std::nullopt;
    }
    for (const QString& word :
         QString::fromStdString(withPlainMicro(title)).remove(notTheUnit).split(between)) {
        if (const auto unitNs = unitNamed(word.toStdString())) {
            return unitNs;
        }
    }
    return std::nullopt;
}

QStringList captures(std::string_view line, const char* pattern) {
    const QRegularExpressionMatch match = matchOf(line, pattern);
    QStringList groups = match.capturedTexts();
    if (!groups.isEmpty()) {
        groups.resize(match.regularExpression().captureCount() + 1);
    }
    return groups;
}

bool matches(std::string_view line, const char* pattern) {
    return matchOf(line, pattern).hasMatch();
}

} // namespace latlab
