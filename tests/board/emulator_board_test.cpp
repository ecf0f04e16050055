// What the other tests need from the emulator itself.
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab::test;

TEST_CASE("a board with two CPUs survives its kernel patching code that is running", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain", "--append", "preempt=full"});
    board.shell("taskset 1 hackbench -g1 -f1 -p -l1000000000 >/dev/null 2>&1 &");
    // Each write patches the scheduler. QEMU 7.2 can freeze the board within a few hundred.
    CHECK(board.shell("taskset 2 sh -ec 'for i in $(seq 1500); do "
                      "echo $((i % 2)) >/proc/sys/kernel/sched_schedstats; done; echo $i'") ==
          "1500");
}
