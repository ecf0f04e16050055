#include "agent/system/clock.h"

#include "agent/system/kernel.h"

#include <algorithm>
#include <link.h>
#include <span>
#include <string_view>
#include <sys/auxv.h>

namespace latlab::agent {
namespace {

/// If the board's timer cannot be read from user space, the kernel hides the vDSO symbol's name.
bool vdsoReadsClock() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const auto* image = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
    if (image == nullptr) {
        return false;
    }
    const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(image);
    const std::span sections(reinterpret_cast<const ElfW(Shdr)*>(image + header.e_shoff),
                             header.e_shnum);
    const auto table = std::ranges::find(sections, ElfW(Word){SHT_DYNSYM}, &ElfW(Shdr)::sh_type);
    if (table == sections.end()) {
        return false;
    }
    const char* names = image + sections[table->sh_link].sh_offset;
    const std::span symbols(reinterpret_cast<const ElfW(Sym)*>(image + table->sh_offset),
                            table->sh_size / sizeof(ElfW(Sym)));
    return std::ranges::any_of(symbols, [&](const ElfW(Sym) & symbol) {
        return std::string_view(names + symbol.st_name) == "__vdso_clock_gettime";
    });
}

} // namespace

void chooseClockCall() {
    usesOldClockCall = !kernelIsAtLeast(5, 1) && !vdsoReadsClock();
}

} // namespace latlab::agent
