// Packs bytes in the gzip format.
#pragma once

#include <array>
#include <span>
#include <string>
#include <zlib.h>

namespace latlab {

class GzipWriter {
public:
    GzipWriter();
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter() { deflateEnd(&m_stream); }

    void add(std::span<char> bytes) { pack(bytes, Z_NO_FLUSH); }
    [[nodiscard]] std::size_t addedBytes() const { return m_stream.total_in; }
    std::string finish();

private:
    void pack(std::span<char> bytes, int flush);

    z_stream m_stream{};
    std::string m_packed;
    std::array<char, 65536> m_buffer{};
};

std::string gzipped(std::string bytes);

} // namespace latlab
