#include "core/analysis/references.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/util/resources.h"

namespace latlab {

std::string Reference::footnote(const std::string& test) const {
    return std::string("† Published maxima") +
           (std::ranges::count(tests, test) > 0 ? ". " : ", of another test. ") + credit + '.';
}

const std::vector<Reference>& allReferences() {
    static const std::vector<Reference> references =
        listFrom(Json::parse(resourceText("references.json")), [](const Json& json) {
            return Reference{textFrom(json.at("id")), textFrom(json.at("title")),
                             textFrom(json.at("credit")), metricsFrom(json.at("maxima_ns")),
                             listFrom(json.at("tests"), textFrom)};
        });
    return references;
}

const Reference& findReference(const std::string& id) {
    std::vector<std::string> ids;
    for (const Reference& reference : allReferences()) {
        if (reference.id == id) {
            return reference;
        }
        ids.push_back(reference.id);
    }
    throw usageFailure("no-such-reference", "There are no published results " + inQuotes(id) + ".",
                       "Choose from " + join(ids, ", ") + ".");
}

} // namespace latlab
