#include "agent/standalone/plan_options.h"

#include "agent/common/catalog/run_plan.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab::agent {

PlanOptions readPlanOptions(const std::string& command, const std::vector<std::string>& words,
                            const std::vector<std::string>& own) {
    const auto misuse = [&](const std::string& message) {
        return usageFailure("usage", message, "See \"latlab-agent " + command + " --help\".");
    };
    const std::vector<std::string> shared = split(
        "-o --output --test --set --cpus --policy --priority --interval --duration --allow-misses",
        ' ');
    PlanOptions options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string option = word->substr(0, word->find('='));
        const std::string value = option != *word           ? word->substr(option.size() + 1)
                                  : word + 1 != words.end() ? *++word
                                                            : "";
        const bool isOwn = std::ranges::count(own, option) > 0;
        if (!isOwn && std::ranges::count(shared, option) == 0) {
            throw misuse("There is no option " + inQuotes(option) + ".");
        }
        if (trimmed(value).empty() || (option == "--set" && !contains(value, "="))) {
            throw misuse(option + (option == "--set" ? " needs KEY=VALUE." : " needs a value."));
        }
        if (isOwn) {
            options.others.emplace_back(option, value);
        } else if (option == "-o" || option == "--output") {
            options.output = value;
        } else if (option == "--test") {
            options.test = value;
        } else {
            addAssignment(
                options.typed,
                option == "--set" ? value : join(split(option.substr(2), '-'), "_") + '=' + value);
        }
    }
    return options;
}

} // namespace latlab::agent
