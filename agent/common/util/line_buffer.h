// Cuts a stream of bytes into lines of bounded length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace latlab {

class LineBuffer {
public:
    explicit LineBuffer(std::size_t maxLineBytes) : m_maxLineBytes(maxLineBytes) {}

    void append(std::string_view bytes);

    /// The next whole line, without its end. Throws once a line outgrows the limit.
    std::optional<std::string> take();

private:
    std::size_t m_maxLineBytes;
    std::string m_bytes;
    std::size_t m_start = 0;    ///< Where the next line begins.
    std::size_t m_searched = 0; ///< No line ends between the start and here.
};

} // namespace latlab
