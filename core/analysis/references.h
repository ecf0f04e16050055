// Maxima that others have published, from resources/references.json, to mark on plots.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace latlab {

struct Reference {
    std::string id;
    std::string title;
    std::string credit; ///< Who measured what, and how. It goes wherever the marks go.
    std::map<std::string, std::int64_t> maximaNs;
    std::vector<std::string> tests; ///< Those of the lab that time the same.

    /// For under a plot of this test.
    [[nodiscard]] std::string footnote(const std::string& test) const;
};

const std::vector<Reference>& allReferences();
/// Throws for an unknown id.
const Reference& findReference(const std::string& id);

} // namespace latlab
