// Reads a lesson, and finds all that is wrong with it before a learner would.
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "core/learn/formula.h"
#include "core/learn/lesson.h"
#include "core/learn/lesson_files.h"
#include "core/model/check_texts.h"
#include "core/util/wording.h"
#include "core/yaml/yaml_entry.h"

namespace latlab {
namespace {

using Keys = std::vector<std::string>;

std::string idIn(const YamlEntry& parent) {
    const YamlEntry entry = parent.at("id");
    std::string id = entry.line(60);
    if (id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
        throw entry.complaint("An id may have only small letters, digits and hyphens.");
    }
    return id;
}

/// A list of words, each of which passes a check.
Keys checkedWords(const YamlEntry& parent, const char* key, std::size_t most,
                  const std::function<void(const std::string&)>& check) {
    Keys words;
    for (const YamlEntry& item : parent.itemsAt(key, most)) {
        const std::string& word = words.emplace_back(item.line());
        item.blaming([&] { check(word); });
    }
    return words;
}

void requireKnownCheck(const std::string& id) {
    requireKnownChecks({id});
}

/// A lesson runs with one click, so it must not be able to run arbitrary loads on a target.
LoadPlan harmlessLoad(const std::string& text) {
    LoadPlan load = parseLoad(text);
    if (load.traits().runsCommand || !load.settings.valueOr(key::folder, "").empty() ||
        !load.settings.valueOr(key::address, "").empty()) {
        throw badLesson("A lesson cannot run a command, or name a folder or an address.",
                        "Use one of the other loads as it is.");
    }
    return load;
}

std::optional<PracticeSpec> boardIn(const YamlEntry& parent, const char* key) {
    const auto entry = parent.find(key);
    auto board = entry ? knownPracticeAt("practice/" + entry->line()) : std::nullopt;
    if (entry && !board) {
        throw entry->complaint(
            "There is no such practice board.",
            "Write none, voluntary, full or rt, and then /counted or /two-cpus.");
    }
    return board;
}

void readPlacing(const YamlEntry& entry, LessonRun& run) {
    if (const auto place = entry.find("place")) {
        if (place->line() != "together" && place->line() != "apart") {
            throw place->complaint("The place must be together or apart.");
        }
        run.place = place->line() == "apart" ? LessonRun::Place::Apart : LessonRun::Place::Together;
        run.needsTwoCpus = run.place == LessonRun::Place::Apart;
    }
    run.board = boardIn(entry, "board");
    run.tune = checkedWords(entry, "tune", 16, requireKnownCheck);
    if (!run.tune.empty() && !run.board) {
        throw entry.at("tune").complaint("A lesson may tune only a practice board of its own.",
                                         "Add a line such as board: rt/two-cpus.");
    }
}

Nanoseconds timeIn(const YamlEntry& entry, std::chrono::seconds most) {
    const Nanoseconds time = entry.blaming([text = entry.line()] { return parseLength(text); });
    if (time.count() <= 0 || time > most) {
        throw entry.complaint(inQuotes(entry.key()) + " must be above zero, and at most " +
                              roughLength(Nanoseconds(most).count()) + '.');
    }
    return time;
}

LessonRun readLessonRun(const YamlEntry& entry) {
    entry.allowOnly(
        {"name", "test", "set", "loads", "deadline", "place", "series", "board", "tune", "choose"},
        "a run");
    const auto lineAt = [&](const char* key, const std::string& otherwise) {
        const auto value = entry.find(key);
        return value ? value->line() : otherwise;
    };
    LessonRun run;
    run.name = entry.at("name").line(60);
    run.test = lineAt("test", defaultTest().name);
    run.series = lineAt("series", "");
    run.deadline = lineAt("deadline", "");
    const TestDescription& test =
        *entry.find("test").value_or(entry).blaming([&] { return &findTest(run.test); });
    if (test.has(key::peer)) { // it would name hosts and drive pins
        throw entry.at("test").complaint("A lesson cannot use a test that takes a peer.");
    }
    if (test.has(key::launch)) {
        throw entry.at("test").complaint("A lesson cannot use a test that can run a command.");
    }
    entry.find("deadline").value_or(entry).blaming([&] { parseDeadline(run.deadline); });
    const YamlEntry settings = entry.at("set");
    for (const YamlEntry& setting : settings.members()) {
        const std::string& text = run.settings[setting.key()] = setting.line();
        setting.blaming([&] { parseSetting(test.parameter(setting.key()), text); });
    }
    timeIn(settings.at("duration"), std::chrono::minutes(10));
    checkedWords(entry, "loads", 8,
                 [&](const std::string& text) { run.loads.push_back(harmlessLoad(text)); });
    run.choose = checkedWords(entry, "choose", 6, [&](const std::string& name) {
        if (test.parameter(name).name == "duration") {
            throw badLesson("The duration cannot be left to the learner.");
        }
    });
    readPlacing(entry, run);
    settings.blaming([&] { return run.request({0, 1}, {}, 1, run.name); });
    return run;
}

void addChoice(const YamlEntry& choice, LessonStep& step) {
    if (std::ranges::count(step.choices, choice.line()) > 0) {
        throw choice.complaint("This choice is given twice.");
    }
    step.choices.push_back(choice.line());
}

void readQuestion(const YamlEntry& question, const YamlEntry& entry, LessonStep& step) {
    step.question = question.text(400);
    for (const YamlEntry& choice : entry.at("choices").items(2, 6)) {
        addChoice(choice, step);
    }
}

std::size_t answerIn(const YamlEntry& answer, const LessonStep& step) {
    if (step.choices.empty()) {
        throw answer.complaint("There is an answer, but the step asks for no prediction.");
    }
    return static_cast<std::size_t>(answer.number(1, std::ssize(step.choices)) - 1);
}

/// A formula is checked by evaluating it on runs that have measured nothing.
std::vector<Run> blankRuns(const LessonStep& step) {
    return std::vector<Run>(step.runs.size());
}

std::string conditionIn(const YamlEntry& entry, const LessonStep& step) {
    std::string condition = entry.line(400);
    entry.blaming([&] { holds(condition, blankRuns(step)); });
    return condition;
}

void readOutcomes(const YamlEntry& entry, LessonStep& step) {
    const std::vector<YamlEntry> items = entry.at("outcomes").items(1, 12);
    for (const YamlEntry& item : items) {
        item.allowOnly({"when", "answer", "expected", "text"}, "an outcome");
        LessonOutcome& outcome = step.outcomes.emplace_back();
        outcome.text = item.at("text").text(1500);
        item.at("text").blaming([&] { filledIn(outcome.text, blankRuns(step)); });
        if (&item != &items.back()) {
            outcome.when = conditionIn(item.at("when"), step);
        } else if (const auto when = item.find("when")) {
            throw when->complaint("The last outcome must have no condition.",
                                  "Add one that explains any other result.");
        }
        outcome.isExpected = item.find("expected") && item.at("expected").flag();
        if (const auto answer = item.find("answer")) {
            outcome.answer = answerIn(*answer, step);
        }
    }
}

void readExperiment(const YamlEntry& entry, LessonStep& step) {
    for (const YamlEntry& run : entry.at("runs").items(1, 4)) {
        step.runs.push_back(readLessonRun(run));
        if (std::ranges::count_if(step.runs,
                                  [](const LessonRun& one) { return !one.choose.empty(); }) > 1) {
            throw run.at("choose").complaint(
                "Only one run of a step can leave settings to the learner.");
        }
    }
    if (entry.find("predict") || entry.find("choices")) {
        readQuestion(entry.at("predict"), entry, step);
    }
    step.statistics = checkedWords(entry, "figures", 5, statisticTitle);
    if (step.statistics.empty()) {
        step.statistics = {"median", "p99", "max", "missed"};
    }
    readOutcomes(entry, step);
    step.because = entry.find("because") ? entry.at("because").text(1500) : "";
    step.practice = boardIn(entry, "practice");
    if (const auto goal = entry.find("goal")) {
        step.goal = conditionIn(*goal, step);
    }
}

void readHunt(const YamlEntry& entry, LessonStep& step) {
    step.question = entry.at("question").text(400);
    for (const YamlEntry& suspect : entry.at("suspects").items(2, 6)) {
        suspect.allowOnly({"choice", "load", "because"}, "a suspect");
        const YamlEntry load = suspect.at("load");
        addChoice(suspect.at("choice"), step);
        step.suspects.push_back(
            {load.blaming([&, text = load.line()] { return harmlessLoad(text); }),
             suspect.at("because").text(1500)});
    }
}

void readExercise(const YamlEntry& entry, const FileSource& files, LessonStep& step) {
    const auto programIn = [&](const YamlEntry& named) {
        return named.blaming(
            [&, name = named.line()] { return checkedProgram(name, files(name)); });
    };
    Exercise& exercise = step.exercise;
    exercise = {programIn(entry.at("program")),
                programIn(entry.at("solution")),
                entry.at("hint").lines(4000),
                {}};
    for (const YamlEntry& thread : entry.at("threads").items(1, 8)) {
        thread.allowOnly({"name", "period", "work"}, "a thread");
        exercise.threads.push_back({thread.at("name").line(15),
                                    timeIn(thread.at("period"), std::chrono::seconds(1)),
                                    timeIn(thread.at("work"), std::chrono::seconds(1))});
    }
    exercise.linesPerSecond = entry.find("prints") ? entry.at("prints").number(1, 20) : 0;
    step.because = entry.at("because").text(1500);
    LessonRun run;
    run.name = "Handed out";
    run.test = programTest;
    run.settings = {
        {"launch", "program"},
        {"deadlines",
         exercise.threads.front().name + '=' + exactTime(exercise.threads.front().period)},
        {"duration", exactTime(timeIn(entry.at("duration"), std::chrono::seconds(10)))}};
    checkedWords(entry, "loads", 8,
                 [&](const std::string& text) { run.loads.push_back(harmlessLoad(text)); });
    readPlacing(entry, run);
    run.needsTwoCpus =
        run.needsTwoCpus || (entry.find("cpus") && entry.at("cpus").number(1, 2) == 2);
    entry.at("threads").blaming([&] { return run.request({0, 1}, {}, 1, run.name); });
    step.runs = {run, run};
    step.runs.back().name = "Yours";
}

/// Format 1 has plain text.
std::string markdownIn(const YamlEntry& entry, std::int64_t version) {
    if (version > 1) {
        return entry.lines(8000);
    }
    std::string escaped;
    for (const char c : entry.text()) {
        escaped += contains(R"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)", {&c, 1}) ? "\\" : "";
        escaped += c;
    }
    return escaped;
}

LessonStep readStep(const YamlEntry& entry, const FileSource& files, std::int64_t version) {
    const auto allow = [&](Keys keys, const char* where) {
        keys.insert(keys.begin(), {"id", "title", "text", "picture", "code"});
        entry.allowOnly(keys, where);
    };
    LessonStep step;
    if (entry.find("program")) {
        step.kind = LessonStep::Kind::Exercise;
        allow({"program", "solution", "hint", "because", "threads", "prints", "duration", "loads",
               "place", "cpus"},
              "an exercise");
        readExercise(entry, files, step);
    } else if (entry.find("suspects")) {
        step.kind = LessonStep::Kind::Experiment;
        allow({"question", "suspects", "runs", "figures", "outcomes"}, "a step with suspects");
        readExperiment(entry, step);
        readHunt(entry, step);
    } else if (entry.find("runs")) {
        step.kind = LessonStep::Kind::Experiment;
        allow({"predict", "choices", "runs", "figures", "outcomes", "goal", "practice", "because"},
              "a step with runs");
        readExperiment(entry, step);
    } else if (const auto checks = entry.find("check")) {
        step.kind = LessonStep::Kind::Check;
        allow({"check", "goal"}, "a step with a check");
        step.checks = checkedWords(entry, "check", checks->items(1, 6).size(), requireKnownCheck);
        const auto goal = entry.find("goal");
        step.goal = goal ? goal->line() : "";
        if (goal && step.goal != "pass") {
            throw goal->complaint("The only goal that a check can have is pass.");
        }
    } else if (const auto question = entry.find("question")) {
        step.kind = LessonStep::Kind::Question;
        allow({"question", "choices", "answer", "because"}, "a step with a question");
        readQuestion(*question, entry, step);
        step.answer = answerIn(entry.at("answer"), step);
        step.because = entry.at("because").text(1500);
    } else {
        allow({"runs", "check", "question", "program"},
              "a step without runs, a check, a question or a program");
    }
    step.id = idIn(entry);
    step.title = entry.at("title").line(80);
    step.text = markdownIn(entry.at("text"), version);
    step.code = entry.find("code") ? entry.at("code").lines(8000) : "";
    if (const auto picture = entry.find("picture")) {
        const std::string name = picture->line();
        step.picture = picture->blaming([&] { return checkedPicture(name, files(name)); });
    }
    return step;
}

} // namespace

Lesson readLesson(const std::string& fileName, const std::string& text, const FileSource& files) {
    const YamlEntry file = YamlEntry::ofFile("lesson", fileName, text);
    const std::int64_t version = file.at("format").number(1, 1'000'000);
    if (version > lessonVersion) {
        throw file.at("format").complaint("The lesson has format " + std::to_string(version) +
                                              ", and this release reads format " +
                                              std::to_string(lessonVersion) + ".",
                                          "Use a newer Latency Lab.");
    }
    file.allowOnly({"format", "id", "title", "summary", "minutes", "steps"}, "a lesson");
    Lesson lesson{idIn(file),
                  file.at("title").line(80),
                  file.at("summary").line(200),
                  static_cast<int>(file.at("minutes").number(1, 600)),
                  {}};
    const auto source = std::make_shared<LessonSource>(LessonSource{fileName, text});
    lesson.source = source;
    for (const YamlEntry& entry : file.at("steps").items(1, 12)) {
        LessonStep step = readStep(
            entry, [&](const std::string& name) { return source->files[name] = files(name); },
            version);
        if (std::ranges::count(lesson.steps, step.id, &LessonStep::id) > 0) {
            throw entry.at("id").complaint("Another step has the id " + inQuotes(step.id) + ".");
        }
        lesson.steps.push_back(std::move(step));
    }
    return lesson;
}

} // namespace latlab
