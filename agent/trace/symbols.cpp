#include "agent/trace/symbols.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <algorithm>
#include <charconv>

namespace latlab::agent {
namespace {

/// The modules' names and addresses, without their use counts, which change all the time.
std::string loadedModules() {
    std::string modules;
    for (const std::string& line : readLines("/proc/modules", 1U << 20U)) {
        modules +=
            line.substr(0, line.find(' ')) + line.substr(std::min(line.find(" 0x"), line.size()));
    }
    return modules;
}

} // namespace

void KernelSymbols::refresh() {
    if (loadedModules() != m_modules) {
        read();
    }
}

void KernelSymbols::read() {
    m_modules = loadedModules();
    m_symbols.clear();
    m_names.clear();
    const std::string table = readBytes("/proc/kallsyms", 64U << 20U).value_or("");
    // "ffffffffc0012000 t e1000_intr\t[e1000]"
    for (std::string_view rest = table; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        std::uint64_t address = 0;
        const std::string_view after(std::from_chars(line.begin(), line.end(), address, 16).ptr,
                                     line.end());
        if (address != 0 && after.size() > 3 && contains("tTwW", after.substr(1, 1)) &&
            !after.substr(3).starts_with("__pfx_")) {
            m_symbols.push_back({address, m_names.size()});
            m_names.append(after.substr(3)).push_back('\0');
        }
    }
    std::ranges::replace(m_names, '\t', ' ');
    // The kernel's own symbols are already sorted. Only those of modules are not.
    const auto unsorted = std::ranges::is_sorted_until(m_symbols, {}, &Symbol::address);
    std::ranges::sort(unsorted, m_symbols.end(), {}, &Symbol::address);
    std::ranges::inplace_merge(m_symbols, unsorted, {}, &Symbol::address);
}

std::string KernelSymbols::nameAt(std::uint64_t address) const {
    constexpr std::uint64_t longestFunction = 64U << 10U;
    const auto next = std::ranges::upper_bound(m_symbols, address, {}, &Symbol::address);
    if (next == m_symbols.begin() || address - std::prev(next)->address > longestFunction) {
        return {};
    }
    return printable(m_names.c_str() + std::prev(next)->nameStart, 100);
}

std::uint64_t KernelSymbols::addressOf(std::string_view name) const {
    const auto found = std::ranges::find_if(m_symbols, [&](const Symbol& symbol) {
        return m_names.c_str() + symbol.nameStart == name;
    });
    return found == m_symbols.end() ? 0 : found->address;
}

} // namespace latlab::agent
