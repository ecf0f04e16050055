// Private memory straight from the kernel, none of it touched yet.
#pragma once

#include "agent/common/util/failure.h"

#include <sys/mman.h>
#include <unistd.h>

namespace latlab::agent {

class Mapping {
public:
    static std::size_t pageBytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

    explicit Mapping(std::size_t bytes)
        : m_start(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
          m_bytes(bytes) {
        if (m_start == MAP_FAILED) {
            throw targetFailure(
                "no-memory", "The target cannot allocate " + std::to_string(bytes >> 10U) + " KiB.",
                "Ask for less.");
        }
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() { munmap(m_start, m_bytes); }

    /// Writes one byte every `stride` bytes.
    void touchEvery(std::size_t stride) const {
        auto* bytes = static_cast<volatile char*>(m_start);
        for (std::size_t offset = 0; offset < m_bytes; offset += stride) {
            bytes[offset] = 1;
        }
    }

    /// For a MADV_ constant. A refusal changes nothing.
    void advise(int advice) const { madvise(m_start, m_bytes, advice); }

    [[nodiscard]] volatile char* data() const { return static_cast<volatile char*>(m_start); }

private:
    void* m_start;
    std::size_t m_bytes;
};

} // namespace latlab::agent
