// The database's tables, and the migrations from those of earlier releases.
#pragma once

#include <span>

namespace latlab {

struct Schema {
    const char* tables; ///< Makes a new database, at the current version.
    int oldestVersion;  ///< The first version that a release wrote.
    /// Each migration leads from one version to the next, oldest first. Never change a released
    /// one: add a new one, and make the same change to the tables.
    std::span<const char* const> migrations;

    [[nodiscard]] int version() const {
        return oldestVersion + static_cast<int>(migrations.size());
    }
};
const Schema& currentSchema();

/// "LATL", in the file's header.
inline constexpr int applicationId = 0x4c41'544c;

} // namespace latlab
