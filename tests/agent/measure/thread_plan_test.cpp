#include "agent/common/catalog/catalog.h"
#include "agent/measure/thread_plan.h"
#include "tests/support/catch.h"

#include <cerrno>
#include <sched.h>

using namespace latlab;
using namespace latlab::test;
using namespace latlab::agent;

namespace {

std::vector<ThreadPlan> plan(const TypedSettings& typed) {
    return planThreads(parseSettings(findTest("timer"), typed), {2, 5});
}

} // namespace

TEST_CASE("threads are dealt to the CPUs with their spread and distance") {
    const auto threads = plan(
        {{"threads", "3"}, {"priority", "2"}, {"priority_spread", "on"}, {"distance", "500us"}});
    REQUIRE(threads.size() == 3);
    CHECK(threads[1].cpus == CpuList{5});
    CHECK(threads[2].cpus == CpuList{2});
    CHECK(threads[0].scheduling.priority == 2);
    CHECK(threads[2].scheduling.priority == 1);
    CHECK(threads[2].intervalNs == 2'000'000);
    CHECK(plan({{"pinned", "off"}})[0].cpus == CpuList{2, 5});
}

TEST_CASE("work above 80 percent of a CPU is refused however it adds up") {
    CHECK_NOTHROW(refuseStarvation(plan({{"interval", "100us"}}), 79'000));
    CHECK(failureOf([] {
              refuseStarvation(plan({{"interval", "100us"}}), 81'000);
          }).id == "interval-too-short");
    const char* pinned = GENERATE("on", "off");
    const auto crowded = plan({{"interval", "100us"}, {"threads", "20"}, {"pinned", pinned}});
    CHECK_THAT(failureOf([&] { refuseStarvation(crowded, 10'000); }).message, has("starve"));
}

TEST_CASE("work that would hold a CPU for over 100 ms is refused however rare it is") {
    const auto withThreads = [](const char* count) {
        return plan({{"interval", "10s"}, {"work", "50ms"}, {"threads", count}});
    };
    CHECK_NOTHROW(refuseStarvation(withThreads("4"), 1000));
    CHECK_THAT(failureOf([&] { refuseStarvation(withThreads("5"), 1000); }).message, has("100 ms"));
}

TEST_CASE("a refused policy is explained by what refused it") {
    const Scheduling fifo{SCHED_FIFO, 80};
    CHECK_THAT(explainRefusal(fifo, EPERM, {false, 50, ""}).message,
               has("CAP_SYS_NICE") && has("RLIMIT_RTPRIO of 50"));
    const Failure budget = explainRefusal(fifo, EPERM, {true, 0, "/box/cpu.rt_runtime_us"});
    CHECK_THAT(budget.message, has("cgroup") && !has("RLIMIT"));
    CHECK_THAT(budget.fix, has("/box/cpu.rt_runtime_us"));
    CHECK_THAT(explainRefusal({SCHED_DEADLINE}, EPERM, {false, 99, ""}).message,
               has("CAP_SYS_NICE"));
    CHECK_THAT(explainRefusal({SCHED_DEADLINE}, EBUSY, {}).message, has("bandwidth"));
}
