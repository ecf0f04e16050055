// Where an import's bytes come from: a file, standard input or pasted text.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace latlab {

struct ImportSource {
    std::string name;
    /// Fills the start of the buffer, and returns the number of bytes: zero only at the end.
    std::function<std::size_t(std::span<char>)> read;
};

/// Called with the bytes read and the file's size (zero if unknown), several times a second even
/// while nothing arrives. It cancels by throwing.
using ImportWatch = std::function<void(std::uint64_t done, std::uint64_t size)>;

inline constexpr std::uint64_t maxImportBytes = std::uint64_t{16} << 30U;

/// "-" is standard input.
ImportSource fileSource(const std::string& path, ImportWatch watch = {});
ImportSource textSource(std::string name, std::string bytes);

/// The same content as UTF-8, whether it was gzipped, UTF-16 or neither.
ImportSource plainText(ImportSource source);

} // namespace latlab
