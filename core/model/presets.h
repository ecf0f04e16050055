// Named sets of a test, its settings, loads and a deadline: the lab's own, and the user's.
#pragma once

#include "core/model/run_request.h"

namespace latlab {

struct Preset {
    std::string name{};
    std::string help{};
    std::string test;
    TypedSettings settings{};
    std::vector<std::string> loads{}; ///< As for --load.
    std::string deadline{};
    bool builtIn = false;
    std::string title{}; ///< If not empty, the window's lists show it instead of the name.

    [[nodiscard]] TypedSettings settingsWith(const TypedSettings& overrides) const;
    /// The request, with these settings overriding the preset's. Throws if it is not valid.
    [[nodiscard]] RunRequest request(const TypedSettings& overrides = {},
                                     const std::string& runName = {}) const;
};

const std::vector<Preset>& builtInPresets();

/// Throws for a name that is empty, too long or one of the lab's own.
Preset presetOf(const std::string& name, const RunRequest& request);

/// Finds a preset by name, ignoring case. Throws a failure that lists the names.
const Preset& findPreset(const std::vector<Preset>& presets, const std::string& name);

/// The JSON object in resources/presets.json and in the database.
std::string presetJson(const Preset& preset);
Preset parsePreset(const std::string& json);

} // namespace latlab
