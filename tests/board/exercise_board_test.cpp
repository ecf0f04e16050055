// The exercises: compiled, run on real kernels, and judged by how they ran.
#include "agent/common/util/abi.h"
#include "tests/support/board.h"
#include "tests/support/planting.h"
#include "tests/support/student.h"

#include <QRegularExpression>

using namespace latlab;
using namespace latlab::test;

namespace {

struct Trainee : Student {
    using Student::Student;

    const StepRunner& submit(const std::string& lessonId,
                             const std::function<std::string(const Exercise&)>& edit) {
        const Lesson& lesson = *std::ranges::find(tutor.course().lessons, lessonId, &Lesson::id);
        const auto step =
            std::ranges::find(lesson.steps, LessonStep::Kind::Exercise, &LessonStep::kind);
        return attempt(lesson, static_cast<std::size_t>(step - lesson.steps.begin()),
                       {.program = edit(step->exercise)});
    }

    /// What the lab says about the solution with this change.
    std::string verdictOn(const std::string& lessonId, const QString& pattern,
                          const QString& replacement) {
        const StepRunner& runner = submit(lessonId, [&](const Exercise& exercise) {
            return QString::fromStdString(exercise.solution)
                .replace(QRegularExpression(pattern), replacement)
                .toStdString();
        });
        if (runner.failure()) {
            return runner.failure()->message + ' ' + runner.failure()->fix;
        }
        CHECK(runner.record()->done == runner.record()->explanation.starts_with("Passed."));
        return runner.record()->explanation;
    }

    void checkExercise(const std::string& lessonId, const std::string& finding) {
        CAPTURE(lessonId);
        CHECK_THAT(verdictOn(lessonId, "^", ""), has("Passed."));
        REQUIRE(tutor.runner()->record());
        CHECK(tutor.runner()->diagnostics().empty());
        CHECK(tutor.runner()->record()->table.at(1).back() == finding); // as handed out
        CHECK(tutor.runner()->record()->table.at(2).back() == "None");
        CHECK_THAT(verdictOn(lessonId, R"(lab_work\(\d+\);)", ""),
                   has("Not yet. The thread control worked for only"));
    }
};

} // namespace

// On the counted board, no noise of this computer can decide a verdict.
TEST_CASE("each exercise fails as handed out, passes with its solution, and needs its work",
          "[long]") {
    const Scratch scratch;
    Trainee trainee(PracticeSpec().target());
    for (const auto& [lesson, finding] : {std::pair("clocks", "Relative sleep"),
                                          {"priority", "Not real-time"},
                                          {"page-faults", "Page faults"},
                                          {"threads", "Blocking I/O"},
                                          {"inversion", "Priority inversion"},
                                          {"affinity", "Preempted"}}) {
        trainee.checkExercise(lesson, finding);
    }
}

TEST_CASE("an exercise is not passed by removing what it is about", "[long]") {
    const Scratch scratch;
    Trainee trainee(PracticeSpec().target());
    CHECK_THAT(trainee.verdictOn("inversion", R"(pthread_mutex_(un)?lock\(&lock\);)", ""),
               has("Not yet.") && has("half written"));
    CHECK_THAT(trainee.verdictOn("inversion", R"(lab_read_map\(\);)", ""),
               has("Not yet.") && has("The map was not read"));
    CHECK_THAT(trainee.verdictOn("page-faults", R"(lab_read_sensor\(.*\);)", ""),
               has("Not yet.") && has("The sensor was not read"));
    CHECK_THAT(trainee.verdictOn("inversion", R"(lab_start\(vision, 50\);)", ""),
               has("No thread named vision"));
    CHECK_THAT(trainee.verdictOn("threads", R"(lab_queue_put\(line\);)", ""),
               has("must keep its log"));
    CHECK_THAT(trainee.verdictOn("clocks", "20000", "40000"), has("has a period of 40"));
    CHECK_THAT(trainee.verdictOn("clocks", R"(lab_start\(control, 80\);)", ""),
               has("No thread named control"));
    CHECK_THAT(trainee.verdictOn("clocks", R"(pause\(\);)", ""),
               has("Not yet. The program exited"));
}

TEST_CASE("a learner's endless loop cannot lock up a board without RT throttling", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell("echo -1 >/proc/sys/kernel/sched_rt_runtime_us");
    Trainee trainee(board.target());
    for (const QString loop :
         {"for (;;) {}", "for (;;) { lab_work(400000); usleep(1); }", "for (;;) { fork(); }",
          "for (;;) { static char* volatile kept; kept = malloc(1 << 20); }"}) {
        CAPTURE(loop.toStdString());
        CHECK_THAT(trainee.verdictOn("clocks", R"(int main[\s\S]*)",
                                     "static void* spin(void* unused) { " + loop +
                                         " return unused; }\n"
                                         "int main(void) { mlockall(MCL_FUTURE); for (int i = 0; i "
                                         "< 4; ++i) { lab_start(spin, 99); } pause(); }"),
                   has("Not yet."));
        CHECK(board.shell("grep -l '^Uid:.65534' /proc/[0-9]*/status | wc -l") == "0");
    }
}

TEST_CASE("an exercise is compiled for an ARM board", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", GENERATE("arm64", "armhf-on-arm64")});
    Trainee trainee(board.target());
    CHECK_THAT(trainee.verdictOn("clocks", "^", ""), has("Passed."));
}

TEST_CASE("a learner's program runs without root, and cannot start a process") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    Trainee trainee;
    CHECK_THAT(trainee.verdictOn("clocks", R"(pause\(\);)",
                                 R"(printf("%d %d\n", (int)getuid(), (int)fork()); return 3;)"),
               has("Not yet.") && has("\"65534 -1\""));
    CHECK(scratch.runEnds());
}

TEST_CASE("the compiler's errors have their lines, and a missing compiler names its packages") {
    const Facts here{{"abi", std::string(ownAbi)}};
    const Compiled wrong = compileFor(here, "\xef\xbb\xbf#include \"lab.h\"\r\nint main(void) "
                                            "{\r\n    int idle;\r\n    lab_wrok(5);\r\n}\r\n");
    CHECK(wrong.executable.empty());
    REQUIRE(wrong.diagnostics.size() == 2);
    CHECK((wrong.diagnostics[0].line == 4 && wrong.diagnostics[0].isError));
    CHECK_THAT(wrong.diagnostics[0].message, has("lab_wrok"));
    CHECK((wrong.diagnostics[1].line == 3 && !wrong.diagnostics[1].isError));
    CHECK_THAT(compileFor(here, "").diagnostics.at(0).message,
               has("undefined reference") && has("main"));
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", "/none");
    CHECK_THAT(failureOf([&] { compileFor(here, ""); }).fix, has("apt install gcc libc6-dev"));
    CHECK_THAT(failureOf([] {
                   compileFor({{"abi", "arm-linux-gnueabihf"}}, "");
               }).fix,
               has("gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"));
    CHECK_THAT(failureOf([] {
                   compileFor({{"abi", "/usr/bin/x86_64-linux-gnu"}}, "");
               }).message,
               has("knows no compiler"));
    qputenv("PATH", path);
}

TEST_CASE("the C in the lessons compiles") {
    std::string program = R"(#include "lab.h"
#include <fcntl.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#define sched_param kernel_sched_param
#include <linux/sched/types.h>
#undef sched_param
#define SIZE 4096
#define add_us lab_add_us
#define now_ns lab_now_ns
struct timespec due; pthread_t every_2ms, every_3ms; sem_t* semaphore;
long long *posted_ns, worst, samples, overruns, width, is_second;
long long ns_of(struct timespec* time) { return time->tv_nsec; }
void record(long long ns) {} void set_motor(double force) {} void local_irq_disable(void) {} void local_irq_enable(void) {}
double read_angle(void) { return 0; } double read_rate(void) { return 0; }
int main(void) {}
)";
    int count = 0;
    for (const Lesson& lesson : loadCourse({}).lessons) {
        for (const LessonStep& step : lesson.steps) {
            if (const auto code =
                    QRegularExpression("```c\n([^`]*)```").match(QString::fromStdString(step.code));
                code.hasMatch()) {
                program += "void example" + std::to_string(++count) + "(void) {\n" +
                           code.captured(1).toStdString() + "}\n";
            }
        }
    }
    CHECK(count > 20);
    for (const Diagnostic& diagnostic :
         compileFor({{"abi", std::string(ownAbi)}}, program).diagnostics) {
        FAIL_CHECK(diagnostic.message);
    }
}
