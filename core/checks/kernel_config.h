// A kernel's build options, from a .config or a config.gz.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace latlab {

class KernelConfig {
public:
    /// Takes plain or gzipped bytes. Throws if they are damaged or not a kernel configuration.
    KernelConfig(std::string_view bytes, std::string source);
    static KernelConfig fromFile(const std::string& path);

    [[nodiscard]] const std::string& source() const { return m_source; }

    /// For a name without "CONFIG_".
    [[nodiscard]] bool has(const std::string& option) const { return state(option) == true; }
    /// Unknown where a defconfig or a fragment leaves the option to its default.
    [[nodiscard]] std::optional<bool> state(const std::string& option) const;
    /// True for a file that the kernel's build wrote, which leaves out nothing that is on.
    [[nodiscard]] bool isComplete() const { return m_complete; }

private:
    std::string m_source;
    std::map<std::string, bool> m_options;
    bool m_complete = false;
};

} // namespace latlab
