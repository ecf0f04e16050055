// The practice boards that are prepared on this computer, and the one file that carries them to
// another. docs/practice-board.md has the format.
#pragma once

#include "core/util/dialogue.h"

#include <QDir>

namespace latlab {

inline constexpr int boardDownloadMb = 80; ///< Roughly, for each image.

/// Everything but has() and needsDownload() is slow, and must not run on the window's thread.
class BoardCache {
public:
    /// Uses a folder in the user's data folder.
    BoardCache();
    explicit BoardCache(const QString& folder) : m_folder(folder) {}

    [[nodiscard]] bool has(const std::string& image) const;
    /// Whether prepare() would download it.
    [[nodiscard]] bool needsDownload(const std::string& image) const;
    /// A part is "kernel", "image" or "packages".
    [[nodiscard]] QString pathOf(const std::string& image, const std::string& part) const;

    /// Unless the image is there, takes it from the file beside a bundle, or downloads and builds
    /// it.
    void prepare(const std::string& image, const Dialogue& dialogue) const;

    /// Prepares what is missing, and writes all boards into one file.
    void pack(const std::string& path, const Dialogue& dialogue) const;
    /// Checks the whole file before it replaces any board.
    void unpack(const std::string& path) const;

private:
    /// Moves the image's parts into place from a folder inside the cache.
    void take(const std::string& image, const QString& folder) const;
    [[nodiscard]] QString workPattern() const;

    QDir m_folder;
};

} // namespace latlab
