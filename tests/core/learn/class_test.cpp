// Course files, results files, what a trainer reads from them, and the printed worksheets.
#include "agent/common/util/base64.h"
#include "agent/common/wire/json.h"
#include "core/learn/class_summary.h"
#include "core/learn/worksheet.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"

#include <sys/stat.h>

using namespace latlab;
using namespace latlab::test;

namespace {

/// A lesson of the released format, and then the second built-in one.
Course mixedCourse(const Scratch& scratch) {
    scratch.write("own/dot.svg", dataFile("lessons/dot.svg"));
    scratch.write("own/a.yaml", dataFile("lessons/format-1.yaml"));
    const Course library = loadCourse(scratch.path("own"));
    return unpackCourse("day.latcourse",
                        packCourse(" A <day> ", {library.lessons.back(), library.lessons.at(1)}));
}

LearnerResults learnerWith(const std::string& name, const std::string& choice, std::int64_t ns) {
    const auto run = [](const Tally& tally) {
        return Series{{{}, {}, "latency", std::nullopt, {}}, tally};
    };
    LearnerResults results{"id of " + name, name, "A <day>", "2027-01-01T10:00:00.000Z"};
    results.steps[{"own", "read"}] = {true, "2027-01-01T09:00:00.000Z"};
    results.steps[{"own", "measure"}] = {
        true,
        "2027-01-01T09:01:00.000Z",
        choice,
        "a board",
        {run(tallyOf({ns, ns})), run(tallyOf({ns, 2 * ns, 3 * ns}))}};
    return results;
}

} // namespace

TEST_CASE("a course file has its lessons in order, with their pictures and programs") {
    const Scratch scratch;
    const Course course = mixedCourse(scratch);
    CHECK(course.title == "A <day>");
    CHECK(course.problems.empty());
    REQUIRE(course.lessons.size() == 2);
    CHECK(course.lessons[0].steps[0].picture == dataFile("lessons/dot.svg"));
    CHECK(course.lessons[1].steps.back().exercise.solution ==
          readFile(LATLAB_SOURCE_DIR "/resources/lessons/sleep-solution.c"));
    CHECK(packCourse(course.title, course.lessons) ==
          packCourse("A <day>", mixedCourse(scratch).lessons));
    CHECK_THAT(failureOf([&] { packCourse(" ", course.lessons); }).message, has("needs a title"));
}

TEST_CASE("a broken course is named with its cause, and a broken lesson leaves the others") {
    const Scratch scratch;
    const std::string whole = packCourse("Day", mixedCourse(scratch).lessons);
    const auto changed = [&](const std::string& pointer, const Json& value) {
        Json json = Json::parse(whole);
        json[Json::json_pointer(pointer)] = value;
        return json.dump();
    };
    const auto refusal = [](const std::string& bytes) {
        return failureOf([&] { unpackCourse("c.latcourse", bytes); }).message;
    };
    CHECK(refusal(whole.substr(0, whole.size() / 2)) == "c.latcourse is incomplete.");
    CHECK(refusal("PK") == "c.latcourse is not a course of Latency Lab.");
    CHECK_THAT(refusal(changed("/version", 2)), has("has version 2"));
    CHECK_THAT(refusal(changed("/title", 5)), has("c.latcourse is damaged"));
    CHECK(unpackCourse("", "\xef\xbb\xbf" +
                               QString::fromStdString(whole).replace("\n", "\r\n").toStdString())
              .lessons.size() == 2);
    std::string escaping = dataFile("lessons/format-1.yaml");
    escaping.replace(escaping.find("dot.svg"), 7, scratch.path("own/dot.svg"));
    for (const auto& [pointer, value, cause] :
         std::vector<std::tuple<std::string, std::string, std::string>>{
             {"/lessons/0/yaml", base64Of(escaping), "lacks the file"},
             {"/lessons/0/yaml", base64Of(std::string(300'000, ' ')), "256 KiB"},
             {"/lessons/0/files/dot.svg", base64Of("<svg><image href='/etc/passwd'/></svg>"),
              "other pictures"},
             {"/lessons/0/files/dot.svg", "?", "damaged"}}) {
        const Course course = unpackCourse("c.latcourse", changed(pointer, value));
        CHECK(course.lessons.size() == 1);
        CHECK_THAT(course.problems.at(0).message, has("a.yaml") && has(cause));
    }
}

TEST_CASE("a damaged course or results file is read, or refused by its name") {
    const Scratch scratch;
    const std::string course = packCourse("Day", {mixedCourse(scratch).lessons.front()});
    const std::string results = packResults(learnerWith("one", "The first", 5000));
    Random random(26);
    int refused = 0;
    for (int round = 0; round < 600; ++round) {
        std::string bytes = round % 2 == 0 ? course : results;
        bytes.replace(random() % bytes.size(), random() % 6, 1, static_cast<char>(random() % 128));
        try {
            round % 2 == 0 ? void(unpackCourse("file", bytes)) : void(unpackResults("file", bytes));
        } catch (const Failure& failure) {
            ++refused;
            REQUIRE(failure.message.starts_with("file "));
        }
    }
    CHECK(refused > 300);
}

TEST_CASE("a folder of results gives who is where, the predictions and the histograms") {
    const Scratch scratch;
    const Course course = mixedCourse(scratch);
    LearnerResults earlier = learnerWith("b", "The first", 1000);
    earlier.savedAt = "2027-01-01T08:00:00.000Z";
    scratch.write("room/1.latresults", packResults(learnerWith("b", "The second", 1000)));
    scratch.write("room/2.latresults", packResults(earlier));
    scratch.write("room/3.latresults", packResults(learnerWith("=A1", "The first", 50'000)));
    scratch.write("room/4.latresults", packResults(learnerWith("C", "The second", 7000)));
    scratch.write("room/big.latresults", std::string(5U << 20U, ' '));
    scratch.write("room/cut.latresults", packResults(earlier).substr(0, 200));
    REQUIRE(mkfifo(scratch.path("room/pipe.latresults").c_str(), 0600) == 0);
    const ClassResults room = loadClass(scratch.path("room"));
    REQUIRE(room.problems.size() == 3);
    CHECK_THAT(room.problems[0].message, has("big.latresults") && has("4 MiB"));
    CHECK(room.problems[1].message == "cut.latresults is incomplete.");
    CHECK_THAT(room.problems[2].message, has("pipe.latresults"));
    const TextTable table = progressTable(course, room.learners);
    REQUIRE(table.size() == 4);
    CHECK(std::vector(table[2].begin(), table[2].end() - 1) ==
          std::vector<std::string>{"b", "Lesson 1, Measure", "2 of 10", "2/5", "·"});
    const Lesson& lesson = course.lessons[0];
    CHECK(firstChoiceCounts(lesson, lesson.steps[1], room.learners) == std::vector{1, 2});
    const Run together = histogramsOfClass(lesson, lesson.steps[1], room.learners, std::nullopt);
    REQUIRE(together.series.size() == 2);
    CHECK(together.series[1].tally.moments.samples == 9);
    CHECK(together.series[1].tally.moments.maxNs == 150'000);
    const Run each = histogramsOfClass(lesson, lesson.steps[1], room.learners, 0);
    CHECK((each.series.at(2).info.name == "C" && each.series[2].tally.moments.maxNs == 7000));
    CHECK_THAT(
        classCsv(course, room.learners),
        has(R"("'=A1","own","measure",1,"2027-01-01T09:01:00.000Z","The first",,"a board","","Quick",3,)") &&
            has(",,150000\r\n") && has(R"("C","clocks","exercise",0,"","",,"","",,,,,)"));
    CHECK_FALSE(otherCourseNotice(course, room.learners));
    CHECK_THAT(otherCourseNotice(loadCourse({}), room.learners).value().message,
               has("took the course \"A <day>\""));
    CHECK_THAT(failureOf([&] { loadClass(scratch.path("own")); }).message, has("no .latresults"));
}

TEST_CASE("a hunt's first answer stays right or wrong in the class's results") {
    const Course course = loadCourse({});
    const LessonStep& hunt = std::ranges::find(course.lessons, "spikes", &Lesson::id)->steps.at(1);
    const bool wasRight = GENERATE(true, false);
    const StepRecord record = parseRecord(recordText(
        {.done = true, .wasRight = true, .firstChoice = "first", .firstWasRight = wasRight}));
    const std::vector learners{
        unpackResults("a", packResults(resultsOf(course, {{{"spikes", hunt.id}, record}}, {})))};
    CHECK_THAT(classCsv(course, learners), has(wasRight ? "\"first\",1," : "\"first\",0,"));
}

TEST_CASE("only the trainer's worksheet has the answers and the timings") {
    const Scratch scratch;
    const Course course = mixedCourse(scratch);
    CHECK_THAT(handoutHtml(course, false, [](const std::string& text) { return "[" + text + "]"; }),
               has("A &lt;day&gt;") && has("☐ That") && has("[A question") &&
                   has("usleep(20000)") && has("Sleep until") && !has("☑") && !has("That is why") &&
                   !has("TIMER_ABSTIME"));
    CHECK_THAT(handoutHtml(course, true, [](const std::string& text) { return "[" + text + "]"; }),
               has("☑ That") && has("☐ This") && has("That is why") &&
                   has("☑ Tens of microseconds") && has("TIMER_ABSTIME, &amp;due") &&
                   has("<td>0:05</td>") && !has("{a."));
}

TEST_CASE("a step goes to the practice board that it needs") {
    const Course course = loadCourse({});
    const LessonStep& slack = course.lessons.at(1).steps.at(2);
    const LessonStep& apart = course.lessons.at(4).steps.at(1);
    const PracticeSpec twoCpus = knownPracticeAt("practice/full/two-cpus").value();
    const PracticeSpec counted = knownPracticeAt("practice/full/counted").value();
    CHECK(slack.boardInPlaceOf(twoCpus.target(), {}) == PracticeSpec());
    CHECK_FALSE(slack.boardInPlaceOf(PracticeSpec().target(), {}));
    CHECK_FALSE(slack.boardInPlaceOf({}, {{"cpus_usable", "0-3"}}));
    CHECK(apart.boardInPlaceOf(counted.target(), {}) == twoCpus);
    CHECK(apart.boardInPlaceOf({}, {{"cpus_usable", "0"}}) == PracticeSpec{.counted = false});
    CHECK_FALSE(apart.boardInPlaceOf({}, {{"cpus_usable", "0-1"}}));
}
