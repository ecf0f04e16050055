// The text around an exported plot, which must be understandable by itself.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

struct Caption {
    struct Entry {
        std::string name;
        std::string statistics;   ///< The maximum and the number of samples.
        std::string conditions{}; ///< What sets a compared run apart.
    };

    std::string title;
    std::string subtitle;
    /// For each series of one run and then for all of them together, or for each compared run.
    std::vector<Entry> legend;
    std::string conditions;
    std::string warnings;
};

Caption captionOf(std::span<const Run> runs);
/// A time range gets no verdict of its own. Its caption gives the whole run's maximum.
Caption rangeCaption(const Run& run, const Run& range);

} // namespace latlab
