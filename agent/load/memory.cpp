// The memory load: map, touch, perhaps fork, and unmap.
#include "agent/load/crew.h"
#include "agent/system/mapping.h"

namespace latlab::agent {

LoadJob prepareMemory(const LoadOrder& order) {
    const LoadSize size = fittingSize(order, 64, crewSize(order), memoryRoom());
    LoadJob job = crewJob(order, [&order, mib = size.mib](Gauge& gauge) {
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
            if (order.settings.flag("fork")) {
                passThroughProcess();
            }
        }
    });
    size.noteIn(job);
    return job;
}

} // namespace latlab::agent
