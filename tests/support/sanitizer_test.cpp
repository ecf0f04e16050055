// Keeps ThreadSanitizer watching a test program that starts others, and shows that it does.
#include "tests/support/catch.h"
#include "tests/support/process.h"

#include <dlfcn.h>
#include <thread>

/// QProcess clones with shared memory. The sanitizer takes that for a fork, and gives up on the
/// parent, so this goes past it to the C library.
extern "C" int plainClone(int (*body)(void*), void* stack, int flags, void* argument,
                          void* parentId, void* storage, void* childId) asm("clone");
int plainClone(int (*body)(void*), void* stack, int flags, void* argument, void* parentId,
               void* storage, void* childId) {
    const auto real = reinterpret_cast<decltype(&plainClone)>(dlsym(RTLD_DEFAULT, "__clone"));
    return real(body, stack, flags, argument, parentId, storage, childId);
}

TEST_CASE("a planted race", "[.]") {
    int shared = 0;
    {
        const std::jthread first([&] { ++shared; });
        REQUIRE(latlab::test::execute({"true"}).status == 0);
        ++shared;
    }
    CHECK(shared > 0);
}
