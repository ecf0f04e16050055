// How often each lesson shows its effect, and how quickly a class's results open.
#include "tests/support/samples.h"
#include "tests/support/student.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QRegularExpression>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the results of forty learners") {
    const Scratch scratch;
    Random random(40);
    LearnerResults results;
    for (const Lesson& lesson : loadCourse({}).lessons) {
        for (const LessonStep& step : lesson.steps) {
            LearnerStep& taken = results.steps[{lesson.id, step.id}] = {
                true, "2027-01-01T09:00:00.000Z", step.choices.empty() ? "" : step.choices[0]};
            for (std::size_t run = 0; run < step.runs.size(); ++run) {
                std::vector<std::int64_t> samples(
                    5000); // over four decades, which is wider than most runs
                std::ranges::generate(samples, [&] {
                    return std::llround(
                        std::pow(10, 3 + static_cast<double>(random() % 4000) / 1000));
                });
                taken.runs.push_back({{{}, {}, "latency", std::nullopt, {}}, tallyOf(samples)});
            }
        }
    }
    for (int i = 0; i < 40; ++i) {
        results.id = results.name = "Seat " + std::to_string(i + 1);
        scratch.write("room/" + results.name + ".latresults", packResults(results));
    }
    const Window window;
    window.goTo("Learn");
    window.find("lesson.deadlines");
    const Spread milliseconds(5, [&] {
        window.click("classResults");
        window.find("fileNameEdit");
        const double ms = millisecondsOf([&] {
            window.chooseFile(scratch.path("room"));
            REQUIRE(window.says("classSummary", "40 learners"));
        });
        window.click("leaveClass");
        return ms;
    });
    std::printf("40 results files of %zu KiB: shown after %s ms\n",
                packResults(results).size() >> 10U, milliseconds.text(0).c_str());
}

// It takes about an hour for each target, so it runs only when it is named. $LATLAB_TARGET is a
// practice board, and $LATLAB_STEPS a regular expression for "lesson/step".
TEST_CASE("how often each lesson shows its effect", "[.]") {
    const Scratch scratch;
    const auto board = knownPracticeAt(qEnvironmentVariable("LATLAB_TARGET").toStdString());
    const QRegularExpression chosen(qEnvironmentVariable("LATLAB_STEPS"));
    const int rounds = qEnvironmentVariable("LATLAB_ROUNDS", "10").toInt();
    Student student(board ? board->target() : Target());
    for (const Lesson& lesson : student.tutor.course().lessons) {
        for (std::size_t position = 0; position < lesson.steps.size(); ++position) {
            const LessonStep& step = lesson.steps[position];
            const std::string name = lesson.id + '/' + step.id;
            if (step.runs.empty() || !chosen.match(QString::fromStdString(name)).hasMatch()) {
                continue;
            }
            int shown = 0;
            const Spread milliseconds(rounds, [&] {
                const double ms = millisecondsOf([&] {
                    student.attempt(
                        lesson, position,
                        {step.choices.empty() ? std::nullopt : std::optional<std::size_t>(0),
                         {{"policy", "fifo"}},
                         1,
                         step.exercise.solution});
                });
                const StepRunner& runner = *student.tutor.runner();
                const bool isShown =
                    runner.record() &&
                    (step.outcomes.empty() ? runner.record()->done
                                           : outcomeOf(step, runner.views()).isExpected);
                shown += isShown ? 1 : 0;
                if (!isShown) {
                    std::printf("    %s\n", (runner.record() ? runner.record()->explanation
                                                             : runner.failure()->message)
                                                .c_str());
                }
                return ms;
            });
            std::printf("%-28s %d of %d, in %.0f s each and %.0f s at most\n", name.c_str(), shown,
                        rounds, milliseconds.median / 1000, milliseconds.highest / 1000);
            std::fflush(stdout);
            CHECK(shown * 10 >= rounds * 9);
        }
    }
}
