// The course from end to end, and the practice boards that it uses.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/scheduling.h"
#include "core/practice/board_cache.h"
#include "core/spikes/explanation.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"
#include "tests/support/student.h"

#include <csignal>
#include <filesystem>
#include <sched.h>

using namespace latlab;
using namespace latlab::test;

namespace {

struct Learner : Student {
    Learner(const Target& where, double durationFactor)
        : Student(where), durationFactor(durationFactor) {}

    void carryOut(const Lesson& lesson, std::size_t position) {
        const LessonStep& step = lesson.steps[position];
        attempt(lesson, position,
                {step.choices.empty() ? std::nullopt : std::optional<std::size_t>(0),
                 {{"policy", "fifo"}},
                 durationFactor});
        const auto& failure = tutor.runner()->failure();
        if (failure) {
            FAIL(failure->message);
        }
        const StepRecord record = tutor.record(lesson, position);
        UNSCOPED_INFO(lesson.id << '/' << step.id << ": " << record.explanation);
        CHECK(record.runs.size() == step.runs.size());
        CHECK_THAT(record.explanation, has(".") && !has("{"));
        CHECK((record.done || !step.goal.empty() ||
               !step.suspects.empty())); // a goal is up to the target
    }

    /// Accuses whom the worst spike's cause points to.
    void hunt(const Lesson& lesson, std::size_t position) {
        const SpikePart cause = explain(tutor.runner()->views().back().spikes.at(0)).cause;
        const std::array order{Blame::Task, Blame::KernelSection, Blame::Irq, Blame::IrqsOff};
        const auto accused =
            static_cast<std::size_t>(std::ranges::find(order, cause.blame) - order.begin());
        tutor.answer(lesson, position, (accused + 1) % order.size());
        CHECK_FALSE(tutor.record(lesson, position).done);
        tutor.answer(lesson, position, accused);
        CHECK(tutor.record(lesson, position).done);
    }

    void take(const Lesson& lesson, std::size_t position) {
        const LessonStep& step = lesson.steps[position];
        CAPTURE(lesson.id, step.id);
        REQUIRE_FALSE(tutor.record(lesson, position).done);
        tutor.read(lesson, position);
        CHECK(tutor.record(lesson, position).done == (step.kind == LessonStep::Kind::Reading));
        if (step.kind == LessonStep::Kind::Question) {
            tutor.answer(lesson, position, (step.answer + 1) % step.choices.size());
            CHECK_FALSE(tutor.record(lesson, position).done);
            tutor.answer(lesson, position, step.answer);
            CHECK(tutor.record(lesson, position).done);
        } else if (step.kind != LessonStep::Kind::Reading &&
                   step.kind != LessonStep::Kind::Exercise) { // those have tests of their own
            carryOut(lesson, position);
        }
        if (!step.suspects.empty()) {
            hunt(lesson, position);
        }
    }

    double durationFactor;
};

bool needsBoard(const LessonStep& step) {
    return std::ranges::any_of(step.runs,
                               [](const LessonRun& run) { return run.board.has_value(); });
}

/// The addresses on which a process listens for TCP, as /proc spells them.
std::vector<std::string> listeningAddresses(int pid) {
    const std::string folder = "/proc/" + std::to_string(pid);
    std::string sockets;
    for (const auto& entry : std::filesystem::directory_iterator(folder + "/fd")) {
        sockets += std::filesystem::read_symlink(entry).string();
    }
    std::vector<std::string> addresses;
    for (const std::string& line :
         split(readFile(folder + "/net/tcp") + readFile(folder + "/net/tcp6"), '\n')) {
        if (const auto fields = wordsOf(line);
            fields.size() > 9 && fields[3] == "0A" && contains(sockets, '[' + fields[9] + ']')) {
            addresses.push_back(fields[1]);
        }
    }
    return addresses;
}

} // namespace

TEST_CASE("every step that needs no board can be taken on this computer") {
    SKIP_UNLESS(agent::tryScheduling({SCHED_FIFO, 99}) == 0 && agent::usableCpus().size() > 1,
                "needs real-time rights and two CPUs");
    const Scratch scratch;
    Learner learner({}, 0.1);
    for (const Lesson& lesson : learner.tutor.course().lessons) {
        for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
            if (!needsBoard(lesson.steps[step])) {
                learner.take(lesson, step);
            }
        }
    }
    Learner later({}, 1);
    CHECK(waitUntil([&] {
        later.tutor.load();
        return later.tutor.progress() == learner.tutor.progress();
    }));
    CHECK(scratch.runEnds());
}

TEST_CASE("a step that is stopped between its runs starts no further one") {
    const Scratch scratch;
    Learner learner({}, 0.05);
    learner.tutor.carryOut(learner.tutor.course().lessons.front(), 2, learner.target,
                           {0, {}, 0.05});
    StepRunner* runner = learner.tutor.runner();
    QObject::connect(runner, &StepRunner::runBegan, [runner](RunController* controller) {
        QObject::connect(controller, &RunController::ended, runner, &StepRunner::stop);
    });
    REQUIRE(waitUntil([&] { return runner->hasEnded(); }));
    CHECK(runner->views().size() == 1);
    CHECK_FALSE(runner->record());
}

TEST_CASE("a learner with only a practice board gets through every lesson", "[long]") {
    const Scratch scratch;
    Learner learner(PracticeSpec{.counted = false}.target(), 0.25);
    for (const Lesson& lesson : learner.tutor.course().lessons) {
        for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
            learner.take(lesson, step);
        }
    }
    const auto& progress = learner.tutor.progress();
    CHECK_THAT(progress.at({"kernels", "three"}).where,
               has("(none)") && has("(full)") && has("PREEMPT_RT, emulated"));
    CHECK_THAT(progress.at({"slow-handler", "experiment"}).explanation,
               has("set the thread's priority"));
    CHECK(scratch.processes("qemu-system-x86").size() == 1); // the lessons' own boards are off
}

TEST_CASE("an ordinary user prepares a board that only this computer reaches", "[long]") {
    const Scratch scratch;
    for (const char* program : {"latlab", "latlab-agent"}) { // the build may be closed to that user
        std::filesystem::copy_file(built(program), scratch.path(program));
    }
    Process lab(asOrdinaryUser() +
                Words{scratch.path("latlab"), "run", "--target", "practice/voluntary/two-cpus"});
    REQUIRE(waitUntil([&] { return !scratch.processes("qemu-system-x86").empty(); },
                      std::chrono::seconds(400)));
    REQUIRE(waitUntil([&] { return lab.prints("Measuring run"); }, std::chrono::seconds(120)));
    const auto addresses = listeningAddresses(scratch.processes("qemu-system-x86").at(0));
    REQUIRE(addresses.size() == 1);
    CHECK(addresses[0].starts_with("0100007F:"));
    const Outcome stranger = execute(
        {"ssh", "-F", "none", "-oBatchMode=yes", "-oNoHostAuthenticationForLocalhost=yes", "-p",
         std::to_string(std::stoi(addresses[0].substr(9), nullptr, 16)), "root@127.0.0.1", "true"});
    CHECK_THAT(stranger.errors, has("Permission denied (publickey)"));
    lab.signal(SIGKILL);
    CHECK(waitUntil([&] { return scratch.processes("qemu-system-x86").empty(); }));
}

TEST_CASE("a board file boots where nothing can be downloaded", "[long]") {
    const Scratch scratch;
    BoardCache(scratch.path("trainer").c_str()).pack(scratch.path("all.latboards"), {});

    const auto run = [&](const Words& more) {
        return execute(Words{"env", "LATLAB_MIRROR=file://" + scratch.path("offline"),
                             built("latlab"), "run", "--json", "--target", "practice/rt/counted",
                             "--duration", "1s"} +
                       more);
    };
    const Outcome without = run({});
    CHECK(without.status == 3);
    CHECK_THAT(without.output, has("board-not-prepared") && has("board file"));
    BoardCache().unpack(scratch.path("all.latboards"));
    Lab lab(PracticeSpec().target());
    lab.startTest("timer", {{"duration", "1s"}, {"policy", "fifo"}});
    const Run measured = lab.finish();
    CHECK(measured.origin == Origin::Emulated);
    CHECK(measured.total().moments.samples == 1000);
    lab.startTest("timer", {}, {parseLoad("network")});
    REQUIRE(waitUntil([&] { return lab.controller->failure().has_value(); }));
    CHECK(lab.controller->failure()->id == "no-network");
    lab.startTest("timer", {}, {parseLoad("command:run=echo c >/proc/sysrq-trigger")});
    REQUIRE(waitUntil([&] { return lab.connection.failure().has_value(); }));
    CHECK(lab.connect() == "ready"); // a fresh boot
    lab.connection.close();
    CHECK(waitUntil([&] { return scratch.processes("qemu-system-x86").empty(); }));
}

TEST_CASE("a mirror that lacks Debian's signature, or has changed a file, gives no board",
          "[long]") {
    const Scratch scratch;
    const auto [change, words] = GENERATE(table<std::string, std::string>(
        {{"sed -i s/^Origin:.*/Origin:/ InRelease", "does not have Debian's signature"},
         {"sed -i /-----/d InRelease", "does not have Debian's signature"},
         {"echo >main/binary-amd64/Packages.xz", "is not the file that Debian has signed"}}));
    REQUIRE(
        execute(
            {"sh", "-ec",
             R"(mkdir -p "$0/main/binary-amd64"; cd "$0"; curl -fsSLO "${LATLAB_MIRROR:-http://deb.debian.org/debian}/dists/bookworm/InRelease"; )" +
                 change,
             scratch.path("mirror/dists/bookworm")})
            .status == 0);
    const Outcome outcome =
        execute({"env", "LATLAB_MIRROR=file://" + scratch.path("mirror"), built("latlab"), "boards",
                 "--json", "-o", scratch.path("all.latboards")});
    CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(words));
}
