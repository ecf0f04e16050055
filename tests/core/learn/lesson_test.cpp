// Lesson files, what a step's measurement comes to, and what is kept of it.
#include "agent/common/util/text.h"
#include "core/import/sample_runs.h"
#include "core/learn/course.h"
#include "core/learn/formula.h"
#include "core/learn/judging.h"
#include "core/learn/worksheet.h"
#include "core/practice/board_cache.h"
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Lesson ownLesson(const std::string& from = {}, const std::string& to = {}) {
    std::string text = dataFile("lessons/format-1.yaml");
    text.replace(text.find(from), from.size(), to);
    return readLesson("own.yaml", text, [](const std::string& /*name*/) { return "<svg/>"; });
}

Run runWith(std::size_t samples, std::int64_t ns) {
    Run run = emptyRun(1);
    run.series[0].tally = tallyOf(std::vector(samples, ns));
    return run;
}

} // namespace

TEST_CASE("each of the lab's lessons has a picture and a prediction and shows its code") {
    const Course course = loadCourse({});
    CHECK(course.problems.empty());
    REQUIRE(course.lessons.size() == 14);
    for (const Lesson& lesson : course.lessons) {
        CAPTURE(lesson.id);
        CHECK((lesson.minutes >= 5 && lesson.minutes <= 20));
        CHECK_FALSE(lesson.steps.front().picture.empty());
        CHECK(std::ranges::any_of(lesson.steps, [](const LessonStep& step) {
            return (step.runs.size() > 1 || !step.suspects.empty()) && !step.question.empty();
        }));
        for (const LessonStep& step : lesson.steps) {
            if (step.kind == LessonStep::Kind::Experiment) {
                CHECK_THAT(step.code, has("```c\n") && has("```sh\n"));
                CHECK(std::ranges::count(step.outcomes, true, &LessonOutcome::isExpected) > 0);
            }
            for (const LessonRun& run :
                 step.runs) { // a refused policy must not be explained as one
                const Settings asked = run.request({0, 1}, {}, 0.25, "").plan.settings;
                CHECK_FALSE(
                    (run.settings.contains("policy") && asked.valueOr(key::fallback, false)));
            }
            for (const LessonOutcome& outcome : step.outcomes) {
                CHECK_THAT(outcome.text, has("{")); // none explains figures that it does not give
            }
        }
    }
}

TEST_CASE("a mistake in a lesson is reported with its line") {
    const auto [from, to, line, complaint] =
        GENERATE(table<const char*, const char*, int, const char*>({
            {"format: 1", "format: 3", 1, "has format 3, and this release reads format 2"},
            {"minutes: 5", "minutes: soon", 5, "whole number"},
            {"minutes: 5", "minuets: 5", 5, "no key \"minuets\""},
            {"minutes: 5", "minutes: 5\nminutes: 6", 6, "given twice"},
            {"text: Two runs.", "text: Two: runs.", 17, "not valid YAML"},
            {"    title: Read\n", "", 7, "\"title\" is missing"},
            {"interval: 10ms", "interval: 10", 22, "interval"},
            {"interval: 10ms", "intervall: 10ms", 22, "no setting"},
            {"duration: 200ms", "duration: 2h", 22, "10 min"},
            {"duration: 200ms", "duration: 5ms", 22, "shorter than the interval"},
            {"deadline: 1ms", "deadline: 0", 23, "cannot be met"},
            {"place: together", "place: there", 24, "together or apart"},
            {"test: timer", "test: timber", 27, "no test named"},
            {"test: timer", "test: external", 27, "takes a peer"},
            {"cpu:percent=1", "command:run=reboot", 29, "cannot run a command"},
            {"cpu:percent=1", "disk:folder=/etc", 29, "name a folder"},
            {"cpu:percent=1", "network:address=example.org", 29, "an address"},
            {"[samples, late", "[samples, lat", 31, "no statistic \"lat\""},
            {"2 * a.samples", "2 * c.samples", 33, "names no statistic"},
            {"a.max >= 0us", "a.max >= 5", 33, "a time with a count"},
            {"a.max >= 0us", "a.max is high", 33, "not a comparison"},
            {"answer: 2", "answer: 3", 34, "from 1 to 2"},
            {"{a.max} late", "{a.mux} late", 35, "no statistic"},
            {"- text: No diff", "- when: a.max > 0us\n        text: No diff", 36, "last outcome"},
            {"id: ask", "id: read", 38, "Another step"},
            {"[hrtimers]", "[timers]", 48, "no check named"},
            {"rt/two-cpus", "rt/three", 56, "no such practice board"},
            {"        board: rt/two-cpus\n", "", 56, "only a practice board"},
        }));
    const std::string message = failureOf([from = from, to = to] { ownLesson(from, to); }).message;
    CHECK_THAT(message, has("own.yaml, line " + std::to_string(line) + ": ") && has(complaint));
}

TEST_CASE("the manual's example is a lesson") {
    const std::string manual = readFile(LATLAB_SOURCE_DIR "/docs/lesson-format.md");
    const auto start = manual.find("format: 2");
    CHECK(readLesson("example", manual.substr(start, manual.find("````", start) - start), {})
              .steps.at(0)
              .runs.size() == 2);
}

TEST_CASE("a damaged lesson is read or refused with a line") {
    Random random(9);
    const std::string whole = dataFile("lessons/format-1.yaml");
    const std::array<std::string, 12> scraps{"",    "\n", ": ", "{",    "]", "- ",
                                             "&a ", "*a", "\t", "\xff", "~", "\"\""};
    int refused = 0;
    for (int round = 0; round < 600; ++round) {
        std::string text = whole;
        text.replace(random() % whole.size(), random() % 30, scraps.at(random() % scraps.size()));
        try {
            readLesson("own.yaml", text, [](const std::string& /*name*/) { return "<svg/>"; });
        } catch (const Failure& failure) {
            ++refused;
            REQUIRE_THAT(failure.message, has("own.yaml, line "));
        }
    }
    CHECK(refused > 300);
}

TEST_CASE("broken lessons in a folder leave the others to load") {
    const Scratch scratch;
    const std::string text = dataFile("lessons/format-1.yaml");
    const auto variant = [&](const std::string& from, const std::string& to) {
        return std::string(text).replace(text.find(from), from.size(), to);
    };
    scratch.write("own/dot.svg", dataFile("lessons/dot.svg"));
    scratch.write("own/2.yaml",
                  "\xef\xbb\xbf" +
                      QString::fromStdString(text).replace("\n", "\r\n").toStdString());
    scratch.write("own/3.yaml", variant("dot.svg", "../dot.svg"));
    scratch.write("own/4.yaml", variant("dot.svg", "gone.svg"));
    scratch.write("own/5.yaml", variant("id: own", "id: deadlines"));
    scratch.write("own/6.yaml", text + std::string(300'000, '\n'));
    scratch.write("own/7.yaml", std::string(100'000, '['));
    scratch.write("own/packed.svg", gzipped("<svg><image/></svg>") + "<svg");
    scratch.write("own/8.yaml", variant("dot.svg", "packed.svg"));
    scratch.write("own/10.yml", variant("id: own", "id: last"));
    const Course course = loadCourse(scratch.path("own"));
    REQUIRE(course.lessons.size() == 16);
    CHECK(course.lessons[14].steps[0].text == "One paragraph on two lines\\.\n\nAnother\\.");
    CHECK(course.lessons[15].id == "last");
    REQUIRE(course.problems.size() == 6);
    CHECK_THAT(course.problems[5].message, has("not an SVG"));
    CHECK_THAT(course.problems[0].message, has("3.yaml, line 9") && has("own folder"));
    CHECK_THAT(course.problems[1].message, has("4.yaml, line 9") && has("gone.svg"));
    CHECK_THAT(course.problems[2].message, has("5.yaml") && has("deadlines"));
    CHECK_THAT(course.problems[3].message, has("6.yaml") && has("256 KiB"));
    CHECK_THAT(course.problems[4].message, has("7.yaml, line 1"));
    CHECK_THAT(loadCourse(scratch.path("gone")).problems.at(0).message, has("is not there"));
}

TEST_CASE("a step explains what was measured whether or not the effect appeared") {
    const LessonStep step = ownLesson().steps[1];
    const StepRecord shown =
        judgeExperiment(step, std::vector{runWith(20, 5000), runWith(400, 9000)}, 0);
    CHECK(shown.explanation == "400 against 20, or 20 times as many, up to 5.00\u00a0µs late.");
    CHECK(shown.wasRight == false);
    CHECK(shown.done);
    CHECK(shown.table.at(2).at(1) == "400");
    const StepRecord absent =
        judgeExperiment(step, std::vector{runWith(20, 5000), runWith(30, 9000)}, 1);
    CHECK_THAT(absent.explanation, has("No difference"));
    CHECK_FALSE(absent.wasRight.has_value());
    CHECK_FALSE(absent.done);

    const std::vector few{runWith(5, 5000), runWith(0, 0)};
    CHECK_FALSE(holds("a.p99 >= 0us", few));
    CHECK(holds("a.max <= 5us and a.max == 0.5 * 10us and b.samples < 1", few));
    CHECK(filledIn("{a.p99}, {a.max/b.max}", few) == "unknown, an unknown number of times");
    const LessonStep check = ownLesson().steps[3];
    CHECK(judgeCheck(check, {{"hrtimers", Status::Pass}, {"swap", Status::Fail}}, "").done);
    CHECK_FALSE(judgeCheck(check, {{"hrtimers", Status::Fail}}, "").done);
}

TEST_CASE("progress survives the database and reaches the worksheet as text") {
    const Scratch scratch;
    const Lesson lesson = ownLesson();
    StepRecord record =
        judgeExperiment(lesson.steps[1], std::vector{runWith(20, 5000), runWith(400, 9000)}, 1);
    record.explanation += "\n\n<script>";
    record.warnings = {{"load-died", "It & died."}};
    record.chosen = {{"interval", "2ms"}};
    Stores(defaultDatabasePath()).saveStep("own", "measure", record);
    Stores store(defaultDatabasePath());
    REQUIRE(store.lessonProgress().at({"own", "measure"}) == record);
    const std::string html = worksheetHtml({{lesson}, 0, {}}, store.lessonProgress(), {});
    CHECK_THAT(html, has("own &lt;b&gt;") && has("&lt;script&gt;") && has("It &amp; died") &&
                         has("predicted “The second”") && has("<td>400</td>") &&
                         has("interval 2ms") && has("1 of 5 steps"));
    store.resetProgress();
    CHECK(store.lessonProgress().empty());
}

TEST_CASE("the sample runs say where they were measured") {
    const auto samples = sampleRuns().read([](std::size_t, std::uint64_t, std::uint64_t) {});
    REQUIRE(samples.size() == 4);
    for (const WholeRun& sample : samples) {
        CHECK(sample.run.origin == Origin::Emulated);
        CHECK_THAT(sample.run.name, has("(emulated)"));
        CHECK(sample.run.tags == std::vector<std::string>{"sample"});
        CHECK_FALSE(sample.slices.empty());
    }
}

TEST_CASE("a board file carries the boards and a damaged one changes nothing") {
    const Scratch scratch;
    for (const std::string image : practiceImages) {
        for (const char* part : {".packages", ".image", ".kernel"}) {
            scratch.write("trainer/" + image + part, image + part + std::string(2, '\0'));
        }
    }
    BoardCache(scratch.path("trainer").c_str()).pack(scratch.path("kit"), {});
    const std::string kit = readFile(scratch.path("kit"));
    const BoardCache learner(scratch.path("learner").c_str());
    const auto refusal = [&](const std::string& bytes) {
        return failureOf([&] { learner.unpack(scratch.write("bad", bytes)); }).message;
    };
    for (std::size_t length = 30; length < kit.size(); length += 7) {
        REQUIRE_THAT(refusal(kit.substr(0, length)), has("cut short or damaged"));
    }
    CHECK_THAT(refusal(std::string(kit).replace(kit.size() - 4, 1, "X")), has("damaged"));
    CHECK_THAT(refusal(std::string(kit).replace(kit.find("plain.image"), 11, "../../image")),
               has("damaged"));
    CHECK_THAT(refusal(std::string(kit).replace(kit.find(":1,"), 3, ":2,")), has("version 2"));
    CHECK_THAT(refusal("PK"), has("not a file of practice boards"));
    CHECK_FALSE(learner.has("plain"));
    learner.unpack(scratch.path("kit"));
    CHECK(readFile(scratch.path("learner/rt.kernel")) ==
          readFile(scratch.path("trainer/rt.kernel")));
    CHECK(learner.has("plain"));
}

TEST_CASE("a hunt is won only by naming the culprit of its run") {
    const Course course = loadCourse("");
    const LessonStep& step = std::ranges::find(course.lessons, "spikes", &Lesson::id)->steps.at(1);
    CHECK_FALSE(judgeAccusation(step, {}, 0));
    const StepRecord ran = parseRecord(recordText(withCause(step, {.done = true}, 2)));
    CHECK_FALSE(ran.done);
    for (std::size_t accused = 0; accused < step.choices.size(); ++accused) {
        const StepRecord judged = judgeAccusation(step, ran, accused).value();
        CHECK(judged.done == (accused == 2));
        CHECK(judged.explanation == (accused == 2 ? step.suspects[2].because : ""));
    }
}
