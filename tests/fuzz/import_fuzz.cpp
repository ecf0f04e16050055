// Feeds arbitrary bytes to the importers. Only a Failure may come out, and what is accepted must
// survive being stored, described, compared and exported.
#include "core/analysis/rebin.h"
#include "core/analysis/tail.h"
#include "core/export/archive.h"
#include "core/export/data.h"
#include "core/export/junit.h"
#include "core/import/import.h"
#include "core/model/tally_blob.h"
#include "core/text/caption.h"
#include "core/text/comparison_text.h"

#include <cstdlib>

using namespace latlab;

namespace {

void exercise(const WholeRun& whole) {
    const std::vector<Run> twice(2, whole.run);
    for (const Series& series : whole.run.series) {
        const Tally& tally = series.tally;
        if (unpackedTally(packedTally(tally)) != tally) {
            std::abort();
        }
        tailOf(tally);
        if (tally.moments.samples > 0) {
            barCounts(tally, barEdges(static_cast<double>(tally.moments.minNs),
                                      static_cast<double>(tally.moments.maxNs) + 10, false, 20,
                                      gridOf(tally)));
        }
    }
    captionOf({&whole.run, 1});
    comparisonTable(twice);
    runDetails(whole.run);
    csvOf({&whole.run, 1});
    junitOf({&whole.run, 1});
    if (importRuns(textSource("again", archiveOf({&whole, 1}))).at(0).run.series !=
        whole.run.series) {
        std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // The size picks the options, so that a real file is a seed as it is.
    const ImportOptions options{
        size % 3 == 0 ? std::optional<std::int64_t>(size % 2 == 0 ? 1 : 1'000'000'000)
                      : std::nullopt,
        static_cast<ImportOptions::Layout>(size % 16 < 4 ? size % 4 : 0),
        {},
        {},
        Nanoseconds(20'000),
        std::vector<std::string>(size % 5 == 0 ? 1 : 0, std::to_string(1 + size % 4))};
    std::vector<WholeRun> runs;
    try {
        runs = importRuns(textSource("fuzz", {reinterpret_cast<const char*>(data), size}), options);
    } catch (const Failure&) {
        return 0;
    }
    exercise(runs.front());
    return 0;
}
