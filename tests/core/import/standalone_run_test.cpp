// The file of "latlab-agent run", as it comes off a console.
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "agent/common/wire/run_file.h"
#include "core/model/tally_blob.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;

namespace {

std::vector<std::string> standaloneRunLines() {
    return split(trimmed(dataFile("lone-run-1.txt")), '\n');
}

std::vector<std::string> standaloneRunMessages() {
    std::vector<std::string> messages;
    for (const std::string& line : standaloneRunLines()) {
        if (const auto own = runFileLine(line)) {
            messages.emplace_back(own->message);
        }
    }
    return messages;
}

} // namespace

TEST_CASE("a lone run of the first format opens whole") {
    const WholeRun whole = importRuns(textSource("file", dataFile("lone-run-1.txt"))).at(0);
    const Run& run = whole.run;
    CHECK(run.total().moments.samples == 600);
    CHECK(run.origin == Origin::Emulated);
    CHECK(run.target == "board");
    CHECK(run.received);
    CHECK(run.checks.findings.size() > 20);
    Tally sliced;
    for (const PackedSlice& slice : whole.slices) {
        sliced.merge(unpackedTally(slice.tally));
    }
    CHECK(whole.slices.size() > 3);
    CHECK(sliced == run.total());
}

TEST_CASE("a lone run is found in a terminal's log") {
    const std::string before = GENERATE("", "[2026-01-02 03:04:05] ", "\x1b[0m");
    std::string log = "login: root\r\n# cat run.txt\r\n";
    for (const std::string& line : standaloneRunLines()) {
        log += before + line + "\r\n[  12.345678] usb 1-1: new device\r\n";
    }
    CHECK(imported(log + "# ").series == imported(dataFile("lone-run-1.txt")).series);
}

TEST_CASE("a lone run that lost or changed anything on the way is refused") {
    Random random(10);
    const std::string file = dataFile("lone-run-1.txt");
    for (int round = 0; round < 40; ++round) {
        std::string damaged = file;
        const std::size_t at = random() % (file.size() - 1);
        if (round % 2 == 0) {
            damaged.erase(at, 1 + random() % 3);
        } else {
            damaged[at] = file[at] == '7' ? '8' : '7';
        }
        CAPTURE(at);
        CHECK_THAT(failureOf([&] { imported(damaged); }).message, has(", line "));
    }
    for (std::size_t gone = 0; gone < standaloneRunLines().size(); ++gone) {
        std::vector<std::string> lines = standaloneRunLines();
        lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(gone));
        CHECK_THAT(failureOf([&] { imported(join(lines, "\n")); }).fix, has("Copy it again"));
    }
    CHECK(failureOf([&] { imported("LATLAB-RUN 2\n"); }).id == "file-newer");
}

TEST_CASE("a lone run from a board that crashed or has no clock says so") {
    std::vector<std::string> messages = standaloneRunMessages();
    messages.pop_back();
    Json description = Json::parse(messages.front());
    description["start"]["started_at"] = "42";
    messages.front() = description.dump();
    const Run run = imported(runFileOf(messages));
    CHECK(run.state == RunState::Interrupted);
    CHECK(warns(run, "dated-by-import"));
    CHECK(run.startedAt > "2020");
}
