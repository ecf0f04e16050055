// The names of the kernel's functions. A kernel that hides its addresses has none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace latlab::agent {

class KernelSymbols {
public:
    KernelSymbols() { read(); }

    /// Reads the symbols again if a module was loaded or unloaded.
    void refresh();

    /// The function that contains an address, with its module in brackets; empty if there is none.
    [[nodiscard]] std::string nameAt(std::uint64_t address) const;
    /// Zero if there is no such function.
    [[nodiscard]] std::uint64_t addressOf(std::string_view name) const;

private:
    struct Symbol {
        std::uint64_t address;
        std::size_t nameStart;
    };

    void read();

    std::vector<Symbol> m_symbols; ///< By address.
    std::string m_names;           ///< Each ends with a zero.
    std::string m_modules;
};

} // namespace latlab::agent
