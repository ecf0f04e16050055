// The cache load: writes to every line of a buffer that the caches cannot hold.
#include "agent/common/util/text.h"
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/system/files.h"
#include "agent/system/mapping.h"

#include <algorithm>

namespace latlab::agent {
namespace {

using namespace describe;

/// At least 4 MiB, which is also the result if the board reports no cache size.
std::int64_t largestCacheMib() {
    std::int64_t kib = 4096;
    for (const std::string& file :
         pathsMatching("/sys/devices/system/cpu/cpu0/cache/index*/size")) {
        kib = std::max(kib,
                       parseInteger(split(readText(file).value_or(""), 'K').front()).value_or(0));
    }
    return kib / 1024;
}

LoadJob prepareCache(const LoadOrder& order) {
    const LoadSize size =
        fittingSize(order, 2 * largestCacheMib(), numberOfWorkers(order), memoryRoom());
    LoadJob job = workersJob(order, [&order, mib = size.mib](Gauge& gauge) {
        constexpr std::size_t lineBytes = 64;
        constexpr std::size_t linesAtOnce = 4096;
        // A prime stride reaches every cache line, and is too long for the prefetcher to follow.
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

LoadDescription describeCacheLoad() {
    return {{"cache",
             "Cache",
             "Writes to a buffer larger than the last-level cache, which evicts the test's code "
             "and data. It also affects other CPUs, including isolated ones.",
             {loadCpus(), workerCount(), busyPercent(),
              sizeInMib("Each worker's buffer in MiB: by default twice the largest cache, within a "
                        "sixth of the memory. More than half of what is available is refused.")}},
            "B/s"};
}

const RegisteredLoad cacheLoad(50, describeCacheLoad(), prepareCache);

} // namespace
} // namespace latlab::agent
