// What the findings about a followed program say.
#include "core/analysis/program_findings.h"
#include "tests/support/catch.h"
#include "tests/support/program_run.h"

using namespace latlab;
using namespace latlab::test;

namespace {

ProgramFinding findingAbout(JobPart delay) {
    delay.ns = 1'700'000;
    Run run = emptyProgramRun();
    run.apply(programUpdate(delay));
    return findingsOfProgram(run).at(0);
}

} // namespace

TEST_CASE("a lock's holder inherits the waiter's priority only if its own is not higher") {
    JobPart wait{JobState::Locked, JobPart::Way::Inheritance, "logger", 101, 89};
    CHECK_THAT(findingAbout(wait).summary, has("logger, which inherited the priority of control"));
    wait.otherPriority = 9;
    CHECK_THAT(findingAbout(wait).summary, has("logger") && has("priority 90") && !has("inherit"));
}

TEST_CASE("no finding advises moving a CPU's own timer interrupt") {
    const auto fixFor = [](const char* name) {
        return findingAbout({JobState::Preempted, JobPart::Way::Interrupt, name}).fix;
    };
    CHECK_THAT(fixFor("eth0"), has("Move that interrupt"));
    for (const char* name : {"local_timer", "arch_timer", "softirq HRTIMER"}) {
        CHECK_THAT(fixFor(name), has("Each CPU has its own timer interrupt"));
    }
}
