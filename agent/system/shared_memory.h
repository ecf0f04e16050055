// An array in memory that stays shared across fork.
#pragma once

#include "agent/common/util/failure.h"

#include <memory>
#include <span>
#include <sys/mman.h>

namespace latlab::agent {

template <typename T> class SharedArray {
public:
    explicit SharedArray(std::size_t count) {
        const std::size_t bytes = count * sizeof(T);
        void* memory =
            mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) {
            throw targetFailure("no-memory",
                                "The target cannot allocate " + std::to_string(bytes >> 10U) +
                                    " KiB for the run's counters.",
                                "Use fewer threads.");
        }
        m_items = {static_cast<T*>(memory), count};
        std::uninitialized_value_construct(m_items.begin(), m_items.end());
    }
    SharedArray(const SharedArray&) = delete;
    SharedArray& operator=(const SharedArray&) = delete;
    ~SharedArray() { munmap(m_items.data(), m_items.size_bytes()); }

    [[nodiscard]] std::span<T> items() const { return m_items; }
    T& operator[](std::size_t index) const { return m_items[index]; }

    /// Maps every page into the calling process, which fork does not do for shared memory.
    /// Nobody else may be writing.
    void touch() const {
        auto* bytes = reinterpret_cast<volatile char*>(m_items.data());
        for (std::size_t offset = 0; offset < m_items.size_bytes(); offset += 4096) {
            const char value = bytes[offset];
            bytes[offset] = value;
        }
    }

private:
    std::span<T> m_items;
};

} // namespace latlab::agent
