#include "core/learn/progress.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"

namespace latlab {

std::string recordText(const StepRecord& record) {
    return dumped({{"done", record.done},
                   {"at", record.at},
                   {"choice", record.choice},
                   {"was_right", orNull(record.wasRight)},
                   {"explanation", split(record.explanation, '\n')},
                   {"where", record.where},
                   {"table", record.table},
                   {"warnings", toJson(record.warnings)},
                   {"runs", record.runs},
                   {"chosen", record.chosen},
                   {"first_choice", record.firstChoice},
                   {"first_was_right", orNull(record.firstWasRight)}});
}

StepRecord parseRecord(const std::string& text) {
    const Json json = parseBounded(text);
    const auto texts = [](const Json& list) {
        return listFrom(list,
                        [](const Json& one) { return printable(one.get<std::string>(), 20'000); });
    };
    const auto flag = [](const Json& value) {
        return value.is_null() ? std::nullopt : std::optional(value.get<bool>());
    };
    return {json.at("done").get<bool>(),
            textFrom(json.at("at")),
            textFrom(json.at("choice")),
            flag(json.at("was_right")),
            join(texts(json.at("explanation")), "\n"),
            textFrom(json.at("where")),
            listFrom(json.at("table"), texts),
            listFrom(json.at("warnings"), warningFrom),
            texts(json.at("runs")),
            factsFrom(json.at("chosen")),
            textFrom(json.value("first_choice", json.at("choice"))),
            flag(json.value("first_was_right", Json()))};
}

std::string choiceSentence(const StepRecord& record, bool wasPrediction) {
    if (record.choice.empty()) {
        return {};
    }
    if (!wasPrediction) {
        return record.wasRight.value_or(false) ? "That is right."
                                               : "Not quite. Try another answer.";
    }
    return "You predicted “" + record.choice + "”. " +
           (!record.wasRight   ? "This measurement does not decide that."
            : *record.wasRight ? "The measurement confirms that."
                               : "The measurement contradicts that.");
}

} // namespace latlab
