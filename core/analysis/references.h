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
    std::string credit; ///< Who measured what, and how. It is shown with the marks.
    std::map<std::string, std::int64_t> maximaNs;
    std::vector<std::string> tests; ///< The lab's tests that measure the same thing.

    /// The footnote to show under a plot of this test.
    [[nodiscard]] std::string footnote(const std::string& test) const;
};

const std::vector<Reference>& allReferences();
/// Throws for an unknown id.
const Reference& findReference(const std::string& id);

} // namespace latlab
