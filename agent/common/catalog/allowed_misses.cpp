#include "agent/common/catalog/allowed_misses.h"

#include "agent/common/catalog/describe.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::int64_t mostAllowedInWindow = 250; // below MissCounter's capacity
constexpr std::int64_t mostAllowedCycles = 1'000'000'000;

/// The numbers and the words that matter: "2 misses in a row, 5 in any 1,000" is "2 row 5 1000".
std::vector<std::string> allowanceWords(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool groupsDigits = i > 0 &&
                                  std::isdigit(static_cast<unsigned char>(text[i - 1])) != 0 &&
                                  i + 3 < text.size() && text[i + 1] != ' ' &&
                                  parseInteger(text.substr(i + 1, 3)) && text[i + 3] != ' ';
        if (text[i] != ',') {
            plain += static_cast<char>(std::tolower(static_cast<unsigned char>(text[i])));
        } else if (!groupsDigits) {
            plain += ' ';
        }
    }
    std::vector<std::string> words = wordsOf(plain);
    std::erase_if(words, [](const std::string& word) {
        return contains(" a and any miss misses cycles ", ' ' + word + ' ');
    });
    return words;
}

} // namespace

bool AllowedMisses::covers(std::int64_t longestRun, std::int64_t mostInWindow) const {
    return any() && (inRow == 0 || longestRun <= inRow) &&
           (window == 0 || mostInWindow <= inWindow);
}

std::string AllowedMisses::text() const {
    return (inRow > 0 ? std::to_string(inRow) + " in a row" : "") +
           (inRow > 0 && window > 0 ? " and " : "") +
           (window > 0 ? std::to_string(inWindow) + " in " + std::to_string(window) : "");
}

std::string AllowedMisses::clause() const {
    std::string words = text();
    if (words.empty()) {
        return words;
    }
    words.insert(words.find(' '), words.starts_with("1 ") ? " miss" : " misses");
    return " with up to " + words + (window > 0 ? " cycles" : "") + " allowed";
}

Parameter allowMissesParameter() {
    return describe::line(
        key::allowMisses, "Allow misses", "none",
        "The misses that the loop can bear, such as \"2 in a row\", \"5 in 1000\" "
        "or both. An overrun and a lost answer count as misses too.");
}

AllowedMisses parseAllowedMisses(std::string_view text) {
    const auto refusal = [text](const std::string& fix) {
        return settingFailure("The allowed misses cannot be " + inQuotes(text) + '.', fix);
    };
    const std::vector<std::string> words = allowanceWords(text);
    AllowedMisses allowed;
    if (trimmed(text).empty() || (words.size() == 1 && (words[0] == "none" || words[0] == "0"))) {
        return allowed;
    }
    for (std::size_t i = 0; i == 0 || i < words.size(); i += 3) {
        const bool isWhole = i + 2 < words.size() && words[i + 1] == "in";
        const std::int64_t count = isWhole ? parseInteger(words[i]).value_or(0) : 0;
        const std::int64_t window = isWhole ? parseInteger(words[i + 2]).value_or(0) : 0;
        if (count > 0 && words[i + 2] == "row" && allowed.inRow == 0) {
            allowed.inRow = count;
        } else if (count > 0 && window > 0 && allowed.window == 0) {
            allowed.inWindow = count;
            allowed.window = window;
        } else {
            throw refusal(R"(Write "2 in a row", "5 in 1000", both with "and", or "none".)");
        }
    }
    if (allowed.window > 0 && allowed.inWindow >= allowed.window) {
        throw refusal("That would allow every cycle to miss. Give fewer misses than cycles.");
    }
    if (allowed.inWindow > mostAllowedInWindow ||
        std::max(allowed.window, allowed.inRow) > mostAllowedCycles) {
        throw refusal("The limits are 250 misses in a window, and a billion cycles.");
    }
    return allowed;
}

AllowedMisses allowedMissesOf(const Settings& settings) {
    try {
        return parseAllowedMisses(settings.valueOr(key::allowMisses, ""));
    } catch (const Failure&) {
        return {};
    }
}

} // namespace latlab
