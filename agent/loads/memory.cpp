// The memory load: map, touch, perhaps fork, and unmap.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/system/mapping.h"

namespace latlab::key {
constexpr Key<bool> fork{"fork"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

LoadJob prepareMemory(const LoadOrder& order) {
    const LoadSize size = fittingSize(order, 64, numberOfWorkers(order), memoryRoom());
    LoadJob job = workersJob(order, [&order, mib = size.mib](Gauge& gauge) {
        const std::size_t pageBytes = Mapping::pageBytes();
        const auto bytes = static_cast<std::size_t>(mib * bytesPerMib);
        for (Duty duty(order); duty.pace();) {
            const Mapping memory(bytes);
            // PREEMPT_RT has no transparent huge pages. Without them, all kernels get the same
            // work.
            memory.advise(MADV_NOHUGEPAGE);
            for (std::size_t offset = 0; offset < bytes; offset += pageBytes) {
                memory.data()[offset] = 1;
                if (offset % bytesPerMib == 0) {
                    gauge.add(bytesPerMib);
                }
            }
            if (order.settings.get(key::fork)) {
                passThroughProcess();
            }
        }
    });
    size.noteIn(job);
    return job;
}

LoadDescription describeMemoryLoad() {
    return {
        {"memory",
         "Memory",
         "Maps memory, touches every page and unmaps it. Work on page tables is among the longest "
         "that a kernel does without being preempted.",
         {loadCpus(), workerCount(), busyPercent(),
          sizeInMib(
              "The MiB that each worker maps: by default 64, or less where all together would "
              "take over a sixth of the memory. More than half of what is available is refused."),
          tried({"off"}, flag(key::fork, "Fork while it is mapped", true,
                              "Makes the kernel copy the page tables too, as it does when a large "
                              "program starts "
                              "another."))}},
        "B/s"};
}

const RegisteredLoad memoryLoad(40, describeMemoryLoad(), prepareMemory);

} // namespace
} // namespace latlab::agent
