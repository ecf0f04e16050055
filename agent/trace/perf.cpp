#include "agent/trace/perf.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "agent/trace/records.h"
#include <atomic>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

namespace latlab::agent {
namespace {

Failure perfRefused() {
    return targetFailure("perf-refused",
                         "The kernel refused a perf event: " + errorText(errno) + ".",
                         "It needs CONFIG_PERF_EVENTS.");
}

} // namespace

perf_event_attr softwareEvent(perf_sw_ids event, std::uint64_t fields, std::uint64_t period) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = event;
    attributes.sample_type = fields;
    attributes.sample_period = period;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    // The buffer is polled, so the kernel need not interrupt the CPU to wake a reader.
    attributes.watermark = 1;
    attributes.wakeup_watermark = UINT32_MAX;
    return attributes;
}

Descriptor openPerfEvent(const perf_event_attr& attributes, int cpu) {
    Descriptor event(static_cast<int>(
        syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    if (!event) {
        throw perfRefused();
    }
    return event;
}

PerfRing::PerfRing(Descriptor event, std::size_t pages) : m_event(std::move(event)) {
    const std::size_t bytes = (pages + 1) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, m_event.get(), 0);
    if (memory == MAP_FAILED) {
        throw perfRefused();
    }
    m_head = {static_cast<perf_event_mmap_page*>(memory),
              [bytes](void* mapped) { munmap(mapped, bytes); }};
}

void PerfRing::attach(const Descriptor& event) const {
    if (ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, m_event.get()) != 0) {
        throw perfRefused();
    }
}

bool PerfRing::drain(const std::function<void(std::string_view)>& take) {
    const std::string_view data(reinterpret_cast<const char*>(m_head.get()) + m_head->data_offset,
                                static_cast<std::size_t>(m_head->data_size));
    // A 32-bit kernel writes only the lower half.
    const auto head = static_cast<std::uint32_t>(*static_cast<volatile __u64*>(&m_head->data_head));
    std::atomic_thread_fence(std::memory_order_acquire);
    bool isComplete = true;
    std::uint64_t tail = m_head->data_tail;
    while (static_cast<std::uint32_t>(tail) != head) {
        const auto offset = static_cast<std::size_t>(tail & (data.size() - 1));
        const auto header = valueAt<perf_event_header>(data, offset);
        m_record = data.substr(offset, header.size);
        m_record += data.substr(0, header.size - m_record.size()); // it may wrap around
        if (header.type == PERF_RECORD_SAMPLE) {
            take(std::string_view(m_record).substr(sizeof header));
        }
        isComplete = isComplete && header.type != PERF_RECORD_LOST;
        tail += std::max<std::size_t>(header.size, sizeof header);
    }
    std::atomic_thread_fence(std::memory_order_seq_cst);
    m_head->data_tail = tail;
    return isComplete;
}

} // namespace latlab::agent
