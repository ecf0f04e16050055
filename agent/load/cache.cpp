// The cache load: writes to every line of a buffer that the caches cannot hold.
#include "agent/load/crew.h"
#include "agent/protocol/text.h"
#include "agent/system/files.h"
#include "agent/system/mapping.h"

#include <algorithm>

namespace latlab::agent {
namespace {

/// At least 4, which also stands in where a board does not say.
std::int64_t largestCacheMib() {
    std::int64_t kib = 4096;
    for (const std::string& file :
         pathsMatching("/sys/devices/system/cpu/cpu0/cache/index*/size")) {
        kib = std::max(kib,
                       parseInteger(split(readText(file).value_or(""), 'K').front()).value_or(0));
    }
    return kib / 1024;
}

} // namespace

LoadJob prepareCache(const LoadOrder& order) {
    const LoadSize size = fittingSize(order, 2 * largestCacheMib(), crewSize(order), memoryRoom());
    LoadJob job = crewJob(order, [&order, mib = size.mib](Gauge& gauge) {
        constexpr std::size_t lineBytes = 64;
        constexpr std::size_t linesAtOnce = 4096;
        // A prime number of lines reaches them all, and is too far for the prefetcher to follow.
        constexpr std::size_t strideBytes = 4099 * lineBytes;
        const auto bytes = static_cast<std::size_t>(mib * bytesPerMib);
        const Mapping buffer(bytes);
        std::size_t offset = 0;
        for (Duty duty(order); duty.pace(); gauge.add(linesAtOnce * lineBytes)) {
            for (std::size_t line = 0; line < linesAtOnce; ++line) {
                buffer.data()[offset] = static_cast<char>(line);
                offset += strideBytes;
                offset -= offset >= bytes ? bytes : 0;
            }
        }
    });
    size.noteIn(job);
    return job;
}

} // namespace latlab::agent
