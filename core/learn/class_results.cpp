#include "core/learn/class_results.h"

#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "core/analysis/comparison.h"
#include "core/learn/lesson_files.h"
#include "core/learn/shared_file.h"
#include "core/model/tally_blob.h"
#include <QDir>
#include <deque>
#include <future>

namespace latlab {
namespace {

constexpr SharedFormat resultsFormat{"latlab-results", 1, "a results file"};
constexpr std::int64_t maxResultsKib = 4 << 10;

Series resultRunFrom(const Json& json) {
    Series series{{{}, {}, textFrom(json.at("quantity")), std::nullopt, {}},
                  unpackedTally(bytesOfBase64(json.at("tally").get_ref<const std::string&>()))};
    // Histograms can be merged only on one scale.
    requireThat(std::ranges::all_of(series.tally.histogram.bins,
                                    [](const Bin& bin) {
                                        Histogram standard;
                                        standard.add(bin.lowerNs);
                                        return !standard.bins.empty() &&
                                               standard.bins.front().lowerNs == bin.lowerNs &&
                                               standard.bins.front().upperNs == bin.upperNs;
                                    }),
                "a histogram is not on the lab's scale");
    return series;
}

} // namespace

const LearnerStep* LearnerResults::find(const Lesson& lesson, const LessonStep& step) const {
    const auto found = steps.find({lesson.id, step.id});
    return found == steps.end() ? nullptr : &found->second;
}

LearnerResults resultsOf(const Course& course, const LessonProgress& progress,
                         const LessonRuns& runs) {
    LearnerResults results{.course = course.title};
    for (const auto& [key, record] : progress) {
        if (std::ranges::count(course.lessons, key.first, &Lesson::id) == 0) {
            continue;
        }
        LearnerStep& step = results.steps[key] = {
            record.done,         record.at, record.firstChoice,
            record.where,        {},        join(split(record.explanation, '\n'), " "),
            record.firstWasRight};
        for (const Warning& warning : record.warnings) {
            step.explanation += ' ' + warning.message;
        }
        if (const auto views = runs.find(key); views != runs.end() && !views->second.empty()) {
            step.runs = overlayOf(views->second).series;
        }
    }
    return results;
}

std::string packResults(const LearnerResults& results) {
    Json steps = Json::array();
    for (const auto& [key, step] : results.steps) {
        Json runs = Json::array();
        for (const Series& run : step.runs) {
            runs.push_back(
                {{"quantity", run.info.quantity}, {"tally", base64Of(packedTally(run.tally))}});
        }
        steps.push_back({{"lesson", key.first},
                         {"step", key.second},
                         {"done", step.done},
                         {"at", step.at},
                         {"first_choice", step.firstChoice},
                         {"first_was_right", orNull(step.firstWasRight)},
                         {"where", step.where},
                         {"explanation", step.explanation},
                         {"runs", runs}});
    }
    return sharedFile(resultsFormat, {{"id", results.id},
                                      {"learner", results.name},
                                      {"course", results.course},
                                      {"saved_at", results.savedAt},
                                      {"steps", steps}});
}

LearnerResults unpackResults(const std::string& fileName, const std::string& bytes) {
    LearnerResults results;
    readSharedFile(resultsFormat, fileName, bytes, [&](const Json& json) {
        results = {textFrom(json.at("id")), printable(textFrom(json.at("learner")), 80),
                   textFrom(json.at("course")), textFrom(json.at("saved_at"))};
        const auto readStep = [](const Json& step) {
            const Json wasRight = step.value("first_was_right", Json());
            return std::pair(
                std::pair(textFrom(step.at("lesson")), textFrom(step.at("step"))),
                LearnerStep{
                    step.at("done").get<bool>(), textFrom(step.at("at")),
                    textFrom(step.at("first_choice")), textFrom(step.at("where")),
                    listFrom(step.at("runs"), resultRunFrom, 4), textFrom(step.at("explanation")),
                    wasRight.is_null() ? std::nullopt : std::optional(wasRight.get<bool>())});
        };
        for (auto& step : listFrom(json.at("steps"), readStep)) {
            results.steps.insert(std::move(step));
        }
    });
    return results;
}

ClassResults loadClass(const std::string& folder) {
    const QDir directory(QString::fromStdString(folder));
    const QStringList names = directory.entryList({"*.latresults"}, QDir::Files | QDir::System);
    if (names.isEmpty() || names.size() > 500) {
        throw usageFailure("bad-file",
                           "The folder " + printable(folder) +
                               (names.isEmpty() ? " has no .latresults file."
                                                : " has over 500 .latresults files."),
                           "Each learner writes one with Save my results.");
    }
    ClassResults room;
    constexpr std::size_t readAtOnce = 4;
    std::deque<std::future<LearnerResults>> reading;
    for (auto name = names.begin(); name != names.end() || !reading.empty(); reading.pop_front()) {
        for (; name != names.end() && reading.size() < readAtOnce; ++name) {
            reading.push_back(
                std::async(std::launch::async, [own = name->toStdString(),
                                                path = directory.filePath(*name).toStdString()] {
                    return unpackResults(own, boundedFile(path, maxResultsKib));
                }));
        }
        try {
            LearnerResults learner = reading.front().get();
            const auto same = std::ranges::find_if(room.learners, [&](const LearnerResults& other) {
                return other.id == learner.id && other.name == learner.name;
            });
            if (same == room.learners.end()) {
                room.learners.push_back(std::move(learner));
            } else if (learner.savedAt > same->savedAt) {
                *same = std::move(learner);
            }
        } catch (const Failure& failure) {
            room.problems.push_back(failure);
        }
    }
    std::ranges::stable_sort(room.learners, {}, [](const LearnerResults& one) {
        return QString::fromStdString(one.name).toCaseFolded();
    });
    return room;
}

} // namespace latlab
