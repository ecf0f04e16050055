// The presets that the user has saved.
#pragma once

#include "core/model/presets.h"
#include "core/store/database.h"

namespace latlab {

class PresetStore : public Store {
public:
    using Store::Store;

    /// The lab's own, and then the user's by name.
    std::vector<Preset> presets();
    /// Replaces the user's preset of that name, if any.
    void savePreset(const Preset& preset);
    void deletePreset(const std::string& name);
};

} // namespace latlab
