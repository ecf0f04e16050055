#include "agent/common/wire/spike.h"

#include <algorithm>

namespace latlab {

void keepWorst(std::vector<Spike>& kept, const std::vector<Spike>& more) {
    for (const Spike& spike : more) {
        std::erase_if(kept, [&](const Spike& old) {
            return old.job && spike.job && old.job->slot == spike.job->slot;
        });
        kept.insert(
            std::ranges::upper_bound(kept, spike.latencyNs, std::greater(), &Spike::latencyNs),
            spike);
    }
    if (!more.empty()) {
        const auto rest =
            std::ranges::remove_if(kept.begin() + 1, kept.end(), &Spike::belowThreshold);
        kept.erase(rest.begin(), rest.end());
        kept.resize(std::min(kept.size(), maxSpikes));
    }
}

} // namespace latlab
