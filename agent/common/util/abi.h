// The GNU triplet of the programs that this build runs with. A compiler for them is named after it.
#pragma once

#include <string_view>

namespace latlab {

#if defined(__x86_64__)
inline constexpr std::string_view ownAbi = "x86_64-linux-gnu";
#elif defined(__aarch64__)
inline constexpr std::string_view ownAbi = "aarch64-linux-gnu";
#elif defined(__ARM_PCS_VFP)
inline constexpr std::string_view ownAbi = "arm-linux-gnueabihf";
#elif defined(__arm__)
inline constexpr std::string_view ownAbi = "arm-linux-gnueabi";
#elif defined(__i386__)
inline constexpr std::string_view ownAbi = "i686-linux-gnu";
#elif defined(__riscv)
inline constexpr std::string_view ownAbi = "riscv64-linux-gnu";
#else
inline constexpr std::string_view ownAbi = "unknown";
#endif

} // namespace latlab
