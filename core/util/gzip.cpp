#include "core/util/gzip.h"

namespace latlab {

GzipWriter::GzipWriter() {
    deflateInit2(&m_stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8,
                 Z_DEFAULT_STRATEGY);
}

std::string GzipWriter::finish() {
    pack({}, Z_FINISH);
    return std::move(m_packed);
}

void GzipWriter::pack(std::span<char> bytes, int flush) {
    m_stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    m_stream.avail_in = static_cast<uInt>(bytes.size());
    do {
        m_stream.next_out = reinterpret_cast<Bytef*>(m_buffer.data());
        m_stream.avail_out = static_cast<uInt>(m_buffer.size());
        deflate(&m_stream, flush);
        m_packed.append(m_buffer.data(), m_buffer.size() - m_stream.avail_out);
    } while (m_stream.avail_out == 0);
}

std::string gzipped(std::string bytes) {
    GzipWriter writer;
    writer.add(bytes);
    return writer.finish();
}

} // namespace latlab
