#include "core/checks/kernel_config.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "core/util/source.h"

#include <QFile>
#include <array>

namespace latlab {
namespace {

constexpr std::size_t maxConfigBytes = std::size_t{8} << 20U;

Failure badConfig(const std::string& source, const std::string& problem) {
    return usageFailure("bad-kernel-config", inQuotes(source) + ' ' + problem + '.',
                        "Give a kernel's .config, /boot/config-* or /proc/config.gz.");
}

std::string configText(std::string_view bytes, const std::string& name) {
    std::string text;
    try {
        const ImportSource source = plainText(textSource(name, std::string(bytes)));
        std::array<char, 4096> chunk{};
        for (std::size_t size = 1; size > 0 && text.size() <= maxConfigBytes;) {
            size = source.read(chunk);
            text.append(chunk.data(), size);
        }
    } catch (const Failure&) {
        if (bytes.size() <= maxConfigBytes) {
            throw badConfig(name, "is a gzip file that is damaged or cut short");
        }
    }
    if (std::max(bytes.size(), text.size()) > maxConfigBytes) {
        throw badConfig(name, "is larger than 8 MiB, which no kernel configuration is");
    }
    return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

} // namespace

KernelConfig::KernelConfig(std::string_view bytes, std::string source)
    : m_source(std::move(source)) {
    std::string text = configText(bytes, m_source);
    std::ranges::replace(text, '\r', '\n');
    constexpr std::string_view prefix = "CONFIG_";
    constexpr std::string_view offPrefix = "# CONFIG_";
    for (const std::string& whole : split(text, '\n')) {
        const std::string_view line = trimmed(whole);
        if (const auto equals = line.find('='); line.starts_with(prefix) && equals < line.size()) {
            const std::string_view value = line.substr(equals + 1);
            m_options[std::string(line.substr(prefix.size(), equals - prefix.size()))] =
                value == "y";
        } else if (line.starts_with(offPrefix) && line.ends_with(" is not set")) {
            const std::string_view name = line.substr(offPrefix.size());
            m_options[std::string(name.substr(0, name.find(' ')))] = false;
        } else if (line.starts_with("# Automatically generated")) {
            m_complete = true;
        }
    }
    if (m_options.empty()) {
        throw badConfig(m_source, "has no CONFIG_ options in it");
    }
    // These are in the last section, with the debug options. A file without them is truncated.
    m_complete = m_complete && (m_options.contains("TRACING_SUPPORT") ||
                                m_options.contains("HAVE_FUNCTION_TRACER"));
}

KernelConfig KernelConfig::fromFile(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly)) {
        throw badConfig(path, "cannot be read: " + file.errorString().toStdString());
    }
    return {file.read(maxConfigBytes + 1).toStdString(), printable(path)};
}

std::optional<bool> KernelConfig::state(const std::string& option) const {
    if (const auto found = m_options.find(option); found != m_options.end()) {
        return found->second;
    }
    return m_complete ? std::optional(false) : std::nullopt;
}

} // namespace latlab
