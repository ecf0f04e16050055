#include "core/export/data.h"
#include "core/text/run_json.h"

namespace latlab {

std::string jsonWithHistograms(std::span<const Run> runs) {
    std::string text;
    for (const Run& run : runs) {
        Json json = runObject(run);
        for (std::size_t i = 0; i < run.series.size(); ++i) {
            const auto& [moments, histogram, unknown] = run.series[i].tally;
            if (unknown.has(UnknownFields::Shape)) {
                continue;
            }
            Json bins = Json::array();
            for (const auto& [lowerNs, upperNs, count] : histogram.bins) {
                bins.push_back({lowerNs, upperNs, count});
            }
            json["series"][i]["histogram"] = {{"bins", std::move(bins)},
                                              {"underflows", histogram.underflow},
                                              {"end_ns", unknown.scaleEndNs},
                                              {"resolution_ns", unknown.stepNs}};
        }
        text +=
            (text.empty() ? "[\n" : ",\n") + dumped(json); // indented, a bin would take five lines
    }
    return text + "\n]\n";
}

} // namespace latlab
