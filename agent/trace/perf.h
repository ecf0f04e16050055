// The kernel's software perf events, for what no tracepoint gives on every architecture.
#pragma once

#include "agent/common/util/descriptor.h"
#include <cstdint>
#include <functional>
#include <linux/perf_event.h>
#include <memory>
#include <string>

namespace latlab::agent {

/// Attributes for samples with these PERF_SAMPLE_ fields, and times on the monotonic clock.
perf_event_attr softwareEvent(perf_sw_ids event, std::uint64_t fields, std::uint64_t period);

/// For all tasks on the CPU. Throws if the kernel refuses.
Descriptor openPerfEvent(const perf_event_attr& attributes, int cpu);

/// The buffer that takes the samples of one CPU's events.
class PerfRing {
public:
    /// The number of pages must be a power of two. Throws if the kernel refuses.
    PerfRing(Descriptor event, std::size_t pages);

    [[nodiscard]] int descriptor() const { return m_event.get(); }
    /// Sends the samples of another event on the same CPU here too.
    void attach(const Descriptor& event) const;
    /// Passes on each sample's fields. Returns false if the kernel had to drop any.
    bool drain(const std::function<void(std::string_view fields)>& take);

private:
    Descriptor m_event;
    std::shared_ptr<perf_event_mmap_page> m_head;
    std::string m_record;
};

} // namespace latlab::agent
