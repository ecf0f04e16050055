// The words around an exported plot, which has to stand on its own.
#pragma once

#include "core/lab/run.h"

#include <span>

namespace latlab {

struct Caption {
    struct Entry {
        std::string name;
        std::string figures;      ///< The maximum and the number of samples.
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
/// A stretch gets no verdict of its own, and names the whole run's maximum.
Caption stretchCaption(const Run& run, const Run& stretch);

} // namespace latlab
