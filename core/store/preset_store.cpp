#include "core/store/preset_store.h"

#include "core/store/query.h"

namespace latlab {

std::vector<Preset> PresetStore::presets() {
    std::vector<Preset> presets = builtInPresets();
    Query row(sql(), "SELECT preset FROM presets ORDER BY name");
    while (row.executeStep()) {
        presets.push_back(parsePreset(row.text(0)));
    }
    return presets;
}

void PresetStore::savePreset(const Preset& preset) {
    executeSql(sql(), "INSERT OR REPLACE INTO presets (name, preset) VALUES (?, ?)", preset.name,
               presetJson(preset));
}

void PresetStore::deletePreset(const std::string& name) {
    executeSql(sql(), "DELETE FROM presets WHERE name = ?", name);
}

} // namespace latlab
