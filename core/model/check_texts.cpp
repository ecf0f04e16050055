#include "core/model/check_texts.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "core/model/finding.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::vector<CheckText>& checkTexts() {
    static std::vector<CheckText> texts;
    return texts;
}

} // namespace

void addCheckText(CheckText text) {
    const auto place = [](const CheckText& one) { return std::pair(one.step, one.position); };
    const auto after = std::ranges::upper_bound(checkTexts(), place(text), {}, place);
    checkTexts().insert(after, std::move(text));
}

const std::vector<CheckText>& allCheckTexts() {
    return checkTexts();
}

CheckText textOfCheck(const std::string& id) {
    const auto found = std::ranges::find(allCheckTexts(), id, &CheckText::id);
    return found == allCheckTexts().end() ? CheckText{.id = id, .title = id, .why = ""} : *found;
}

void requireKnownChecks(const std::vector<std::string>& ids) {
    const auto known = transformed(allCheckTexts(), &CheckText::id);
    for (const std::string& id : ids) {
        if (std::ranges::count(known, id) == 0 && id != threadsCheck) {
            throw usageFailure("unknown-check", "There is no check named " + inQuotes(id) + ".",
                               "Choose from: " + join(known, ", ") + ", threads.");
        }
    }
}

} // namespace latlab
