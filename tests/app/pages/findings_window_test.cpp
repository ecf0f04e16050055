// The job that the window and a report show as the evidence for a finding.
#include "tests/support/catch.h"
#include "tests/support/paper_runs.h"
#include "tests/support/program_run.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a job is not passed off as the worst, or as a finding's evidence, if it is neither") {
    const Scratch scratch;
    const bool isKept = GENERATE(false, true);
    const JobPart wait{
        JobState::Locked, JobPart::Way::NoInheritance, "logger", 101, 120, "futex", "", 1'700'000};
    Update update = programUpdate(wait);
    if (Spike& spike = update.spikes.front(); isKept) {
        spike.latencyNs += wait.ns;
        spike.job.value().parts.push_back(wait);
    }
    Stores store(defaultDatabasePath());
    store.append(store.createRun(emptyProgramRun()), {&update, 1});

    const std::string report = scratch.path("report.pdf");
    REQUIRE(latlabSays({"export", "1", "--format", "report-pdf", "-o", report}).status == 0);
    CHECK_THAT(textOfPdf(report), has(isKept ? "The worst job, " : "The worst job that was kept"));

    const Window window;
    window.goTo("Runs");
    window.clickRow("runs", 0);
    window.click("open");
    window.click("showSpikes");
    REQUIRE(window.says("spikeCount", "Finding 1 of "));
    CHECK(window.text("spikeRemark").starts_with("No job with this delay was kept") != isKept);
}
