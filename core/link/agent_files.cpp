#include "core/link/agent_files.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <elf.h>
#include <filesystem>
#include <fstream>
#include <map>

namespace latlab {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxAgentBytes = std::size_t{16} << 20U;

/// Beside the program in a build, and in libexec once it is installed.
fs::path agentPath(const std::string& suffix) {
    const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
    const fs::path installed = bin.parent_path() / "libexec/latlab" / ("latlab-agent" + suffix);
    std::error_code error;
    return fs::exists(installed, error) ? installed : bin / installed.filename();
}

std::string firstBytes(const fs::path& path, std::size_t count) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        return {};
    }
    std::string bytes(std::min<std::size_t>(count, fs::file_size(path, error)), '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(bytes.data(), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
}

std::string suppliedAgent(const std::string& path, const std::optional<Architecture>& wanted) {
    std::string bytes = firstBytes(path, maxAgentBytes + 1);
    const auto architecture = architectureOf(bytes);
    if (!architecture || bytes.size() > maxAgentBytes) {
        throw usageFailure("bad-agent-file",
                           inQuotes(path) + " is not a readable Linux program of at most 16 MiB.",
                           "Choose a latlab-agent that was built for the board.");
    }
    if (wanted && architecture != wanted) {
        throw usageFailure("bad-agent-file",
                           inQuotes(path) + " is built for " + architecture->name() +
                               ", but the board runs " + wanted->name() + " programs.",
                           "Choose a latlab-agent that was built for the board.");
    }
    return bytes;
}

} // namespace

std::string Architecture::name() const {
    const std::map<int, std::string> names{
        {EM_X86_64, "x86"},   {EM_386, "x86"},   {EM_AARCH64, "ARM"}, {EM_ARM, "ARM"},
        {EM_RISCV, "RISC-V"}, {EM_MIPS, "MIPS"}, {EM_PPC, "PowerPC"}, {EM_PPC64, "PowerPC"}};
    return std::string(wide ? "64-bit " : "32-bit ") + (bigEndian ? "big-endian " : "") +
           (names.contains(machine) ? names.at(machine) : "ELF machine " + std::to_string(machine));
}

std::optional<Architecture> architectureOf(std::string_view elfHeader) {
    if (elfHeader.size() < elfHeaderBytes || !elfHeader.starts_with(ELFMAG)) {
        return std::nullopt;
    }
    const bool bigEndian = elfHeader[EI_DATA] == ELFDATA2MSB;
    const int first = static_cast<unsigned char>(elfHeader[18]);
    const int second = static_cast<unsigned char>(elfHeader[19]);
    return Architecture{bigEndian ? first * 256 + second : second * 256 + first,
                        elfHeader[EI_CLASS] == ELFCLASS64, bigEndian};
}

std::string localAgent(const Target& target) {
    return target.agentFile.empty() ? agentPath("") : fs::absolute(target.agentFile);
}

std::string agentFor(const Target& target, std::string_view shellHeader,
                     const std::string& machine) {
    const auto wanted = architectureOf(shellHeader);
    if (!target.agentFile.empty()) {
        return suppliedAgent(target.agentFile, wanted);
    }
    // The ELF header does not tell ARM's versions apart.
    const std::vector<std::string> suffixes =
        !machine.starts_with("armv") || machine >= "armv7"
            ? std::vector<std::string>{"", "-x86_64", "-aarch64", "-armhf", "-i686", "-riscv64"}
        : machine >= "armv5" ? std::vector<std::string>{"-armel"}
                             : std::vector<std::string>();
    for (const std::string& suffix : suffixes) {
        const fs::path path = agentPath(suffix);
        if (wanted && architectureOf(firstBytes(path, elfHeaderBytes)) == wanted) {
            return firstBytes(path, maxAgentBytes);
        }
    }
    throw targetFailure("unknown-architecture",
                        "There is no agent for the board's architecture, " + inQuotes(machine) +
                            (wanted ? " (" + wanted->name() + ")." : "."),
                        "Build one with the board's compiler, as docs/installing.md describes, and "
                        "choose it for this target (--agent).");
}

} // namespace latlab
