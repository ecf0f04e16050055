#include "tests/support/program_run.h"

#include "agent/jobs/thread_totals.h"
#include "core/model/run_request.h"
#include "tests/support/samples.h"

namespace latlab::test {

Run emptyProgramRun() {
    Run run = emptyRun(0);
    run.plan = makeRunRequest("application", {{"tasks", "control"}}, {}, "", "").plan;
    const auto series = agent::seriesOfThread({.cpus = "0"}, "control");
    run.takeSetup({{series.begin(), series.end()}, {}, {}});
    return run;
}

Update programUpdate(const JobPart& delay) {
    constexpr int tid = 100;
    constexpr int priority = 19; // the kernel's number for 80
    constexpr std::int64_t periodNs = 1'000'000;
    constexpr std::int64_t workNs = 300'000;
    Update update{.to = 1, .endNs = 1000 * periodNs, .ending = Ending{}};
    update.slices = {tallyOf({workNs, 2 * periodNs}), tallyOf({workNs, workNs})};
    update.threads = {{.tid = tid,
                       .name = "control",
                       .policy = "fifo",
                       .priority = priority,
                       .releasedBy = ReleasedBy::Timer,
                       .periodNs = periodNs,
                       .deadlineNs = periodNs,
                       .misses = 1,
                       .parts = {{delay, 500 * periodNs, delay.ns, 1, 1, 1, 1}}}};
    update.spikes = {{.cpu = 0,
                      .atNs = 10 * periodNs,
                      .latencyNs = workNs,
                      .task = tid,
                      .job = JobTrace{.name = "control",
                                      .priority = priority,
                                      .deadlineNs = periodNs,
                                      .parts = {{.ns = workNs}}}}};
    return update;
}

} // namespace latlab::test
