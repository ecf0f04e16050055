#include "core/model/boot.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

/// The kernel takes a dash and an underscore in a name as the same.
std::string parameterName(const std::string& word) {
    const std::size_t start = word.starts_with('-') ? 1 : 0;
    std::string name = word.substr(start, word.find('=') - start);
    std::ranges::replace(name, '-', '_');
    return name;
}

/// The last one counts. The words after "--" are for init.
std::string parameterIn(const BootState& state, const std::string& name) {
    std::string last;
    for (const std::string& word : wordsOf(state.commandLine)) {
        if (word == "--") {
            break;
        }
        last = parameterName(word) == name ? word : last;
    }
    return last;
}

} // namespace

BootState BootState::of(const Facts& facts) {
    return {fact(facts, "kernel_release"), fact(facts, "cmdline")};
}

BootState BootState::with(const BootChoice& choice) const {
    std::vector<std::string> words = wordsOf(commandLine);
    const std::vector<std::string> forInit(std::ranges::find(words, "--"), words.end());
    words.resize(words.size() - forInit.size());
    for (const std::string& word : wordsOf(choice.parameters)) {
        std::erase_if(words, [&](const std::string& old) {
            return parameterName(old) == parameterName(word);
        });
        if (!word.starts_with('-')) {
            words.push_back(word);
        }
    }
    words.insert(words.end(), forInit.begin(), forInit.end());
    return {choice.kernel.empty() ? release : choice.kernel, join(words, " ")};
}

std::string bootMismatch(const BootState& found, const BootState& wanted,
                         std::span<const BootChoice> choices) {
    if (found.release != wanted.release) {
        return "runs the kernel " + inQuotes(found.release) + ", and not " +
               inQuotes(wanted.release);
    }
    for (const BootChoice& choice : choices) {
        for (const std::string& word : wordsOf(choice.parameters)) {
            const std::string has = parameterIn(found, parameterName(word));
            const std::string needs = parameterIn(wanted, parameterName(word));
            if (has != needs) {
                return (needs.empty() ? "still has " + inQuotes(has) : "lacks " + inQuotes(needs)) +
                       " in /proc/cmdline";
            }
        }
    }
    return {};
}

} // namespace latlab
