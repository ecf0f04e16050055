#include "core/util/source.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <QStringDecoder>
#include <fcntl.h>
#include <filesystem>
#include <memory>
#include <poll.h>
#include <sys/stat.h>
#include <zlib.h>

namespace latlab {
namespace {

constexpr std::size_t chunkBytes = 1U << 16U;

Failure unreadableFile(const std::string& name, int error) {
    return usageFailure("unreadable-file",
                        "Cannot read " + inQuotes(name) + ": " + errorText(error) + ".",
                        "Check its name and its permissions.");
}

Failure oversizedFile(const std::string& name) {
    return usageFailure("file-too-large", inQuotes(name) + " holds more than 16 GiB.",
                        "Split it, or have the tool write a histogram.");
}

/// Gives out the chunks that a function makes, until it makes an empty one.
ImportSource chunkSource(std::string name, std::function<std::string()> nextChunk) {
    return {std::move(name), [nextChunk = std::move(nextChunk), chunk = std::string(),
                              at = std::size_t{0}](std::span<char> buffer) mutable {
                if (at == chunk.size()) {
                    chunk = nextChunk();
                    at = 0;
                }
                const std::size_t size = chunk.copy(buffer.data(), buffer.size(), at);
                at += size;
                return size;
            }};
}

std::string chunkOf(const ImportSource& source) {
    std::string chunk(chunkBytes, '\0');
    chunk.resize(source.read(chunk));
    return chunk;
}

/// The first bytes, which the source will then give again.
std::string peek(ImportSource& source) {
    std::string start;
    for (std::string chunk; start.size() < 4 && !(chunk = chunkOf(source)).empty();) {
        start += chunk;
    }
    const bool ended = start.size() < 4; // do not read a terminal again after its EOF
    const auto rest = std::make_shared<ImportSource>(std::move(source));
    source = chunkSource(rest->name, [rest, ended, first = start]() mutable {
        return first.empty() && !ended ? chunkOf(*rest) : std::exchange(first, {});
    });
    return start;
}

class Inflater {
public:
    explicit Inflater(ImportSource packed) : m_packed(std::move(packed)) {
        inflateInit2(&m_stream, 16 + MAX_WBITS);
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    std::size_t read(std::span<char> buffer) {
        m_stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        m_stream.avail_out = static_cast<uInt>(buffer.size());
        while (m_stream.avail_out == buffer.size()) {
            if (m_stream.avail_in == 0) {
                m_input.resize(4096); // small, so that inflating a huge file can be cancelled
                m_stream.avail_in = static_cast<uInt>(m_packed.read(m_input));
                m_stream.next_in = reinterpret_cast<Bytef*>(m_input.data());
            }
            if (m_whole && m_stream.avail_in == 0) {
                return 0;
            }
            if (m_whole) { // another member follows
                inflateReset(&m_stream);
            }
            const int result = inflate(&m_stream, Z_NO_FLUSH);
            m_whole = result == Z_STREAM_END;
            if (!m_whole && result != Z_OK) {
                throw usageFailure("bad-file",
                                   inQuotes(m_packed.name) + " is a gzip file that is " +
                                       (result == Z_BUF_ERROR ? "cut short." : "damaged."),
                                   "Copy it again.");
            }
        }
        m_total += buffer.size() - m_stream.avail_out;
        if (m_total > maxImportBytes) {
            throw oversizedFile(m_packed.name);
        }
        return buffer.size() - m_stream.avail_out;
    }

private:
    ImportSource m_packed;
    z_stream m_stream{};
    std::string m_input;
    std::uint64_t m_total = 0;
    bool m_whole = false;
};

} // namespace

ImportSource fileSource(const std::string& path, ImportWatch watch) {
    const bool isInput = path == "-";
    const std::string name =
        isInput ? "standard input" : std::filesystem::path(path).filename().string();
    // Without O_NONBLOCK, opening a named pipe would wait, and could not be cancelled.
    const auto file = std::make_shared<Descriptor>(
        isInput ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status {};
    if (!*file || fstat(file->get(), &status) != 0 || S_ISDIR(status.st_mode)) {
        throw unreadableFile(path, S_ISDIR(status.st_mode) ? EISDIR : errno);
    }
    const auto size = static_cast<std::uint64_t>(S_ISREG(status.st_mode) ? status.st_size : 0);
    if (size > maxImportBytes) {
        throw oversizedFile(name);
    }
    return {name,
            [=, watch = std::move(watch), done = std::uint64_t{0}](std::span<char> buffer) mutable {
                for (pollfd input{file->get(), POLLIN, 0};;) {
                    if (watch) {
                        watch(done, size);
                    }
                    if (poll(&input, 1, 100) <= 0) {
                        continue;
                    }
                    if (const ssize_t count = read(input.fd, buffer.data(), buffer.size());
                        count >= 0) {
                        done += static_cast<std::uint64_t>(count);
                        if (done > maxImportBytes) {
                            throw oversizedFile(name);
                        }
                        return static_cast<std::size_t>(count);
                    }
                    if (errno != EAGAIN && errno != EINTR) {
                        throw unreadableFile(name, errno);
                    }
                }
            }};
}

ImportSource textSource(std::string name, std::string bytes) {
    return chunkSource(std::move(name),
                       [bytes = std::move(bytes)]() mutable { return std::exchange(bytes, {}); });
}

ImportSource plainText(ImportSource source) {
    const std::string name = source.name;
    if (peek(source).starts_with("\x1f\x8b")) {
        source = {name,
                  std::bind_front(&Inflater::read, std::make_shared<Inflater>(std::move(source)))};
    }
    const auto encoding = QStringConverter::encodingForData(peek(source));
    if (!encoding || *encoding == QStringConverter::Utf8) {
        return source;
    }
    return chunkSource(name, [source, decoder = std::make_shared<QStringDecoder>(*encoding)] {
        QString text;
        for (std::string bytes; text.isEmpty() && !(bytes = chunkOf(source)).empty();) {
            text = decoder->decode(QByteArrayView(bytes));
        }
        return text.toStdString();
    });
}

} // namespace latlab
