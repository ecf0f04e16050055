#include "agent/system/files.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

#include <sys/resource.h>

using namespace latlab::agent;
using namespace latlab::test;

TEST_CASE("a value that is written only in part is an error") {
    const Scratch scratch;
    const std::string path = scratch.write("knob", "");
    rlimit usual{};
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    const rlimit fourBytes{4, usual.rlim_max};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &fourBytes) == 0);
    const int whole = writeText(path, "0-3");
    const int cut = writeText(path, "performance");
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    CHECK(whole == 0);
    CHECK(cut == EIO);
}
