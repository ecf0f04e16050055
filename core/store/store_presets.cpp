// The presets that the user has saved.
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

std::vector<Preset> Store::presets() {
    std::vector<Preset> presets = builtInPresets();
    SQLite::Statement row(*m_database, "SELECT preset FROM presets ORDER BY name");
    while (row.executeStep()) {
        presets.push_back(parsePreset(row.getColumn(0).getString()));
    }
    return presets;
}

void Store::savePreset(const Preset& preset) {
    SQLite::Statement insert(*m_database,
                             "INSERT OR REPLACE INTO presets (name, preset) VALUES (?, ?)");
    SQLite::bind(insert, preset.name, presetJson(preset));
    insert.exec();
}

void Store::deletePreset(const std::string& name) {
    SQLite::Statement remove(*m_database, "DELETE FROM presets WHERE name = ?");
    remove.bind(1, name);
    remove.exec();
}

} // namespace latlab
