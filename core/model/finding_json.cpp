#include "core/model/finding_json.h"

#include "core/model/check_texts.h"

namespace latlab {

Json toJson(const Finding& finding) {
    const CheckText text = textOfCheck(finding.id);
    return {{"id", finding.id},
            {"title", text.title},
            {"step", checklistSteps.at(static_cast<std::size_t>(text.step)).id},
            {"status", statusName(finding.status)},
            {"found", finding.found},
            {"sources", finding.sources},
            {"why", text.why},
            {"fix", finding.fix},
            {"risk", text.risk},
            {"commands", finding.commands},
            {"changes", toJson(finding.changes)},
            {"boot_parameters", finding.bootParameters}};
}

Finding findingFrom(const Json& json) {
    return {textFrom(json.at("id")),
            statusNamed(textFrom(json.at("status"))).value_or(Status::Unknown),
            textFrom(json.at("found")),
            listFrom(json.at("sources"), textFrom),
            textFrom(json.at("fix")),
            listFrom(json.at("commands"), textFrom, maxSurveyed),
            listFrom(json.at("changes"), changeFrom, maxSurveyed),
            listFrom(json.at("boot_parameters"), textFrom)};
}

} // namespace latlab
