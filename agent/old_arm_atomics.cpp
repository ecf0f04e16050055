// ARM before v6K has no 64-bit atomic instructions. libatomic would take locks, which measuring
// threads must not, and which would not hold between processes. These use the kernel's helper
// instead (Linux 3.1), through libgcc.
#if defined(__arm__) && __GCC_ATOMIC_LLONG_LOCK_FREE != 2

#include <cstdint>

using Word = std::uint64_t;

Word loadWord(volatile Word* place, int order) asm("__atomic_load_8");
void storeWord(volatile Word* place, Word value, int order) asm("__atomic_store_8");
Word addToWord(volatile Word* place, Word value, int order) asm("__atomic_fetch_add_8");

Word loadWord(volatile Word* place, int /*order*/) {
    return __sync_fetch_and_add(place, 0);
}

void storeWord(volatile Word* place, Word value, int /*order*/) {
    while (!__sync_bool_compare_and_swap(place, *place, value)) {
    }
}

Word addToWord(volatile Word* place, Word value, int /*order*/) {
    return __sync_fetch_and_add(place, value);
}

#endif
