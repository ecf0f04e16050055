#include "core/learn/course.h"

#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "core/learn/lesson_files.h"
#include "core/learn/shared_file.h"
#include "core/util/resources.h"
#include <QCollator>
#include <QDir>

namespace latlab {
namespace {

constexpr std::ptrdiff_t maxLessons = 100;
constexpr SharedFormat courseFormat{"latlab-course", 1, "a course"};

void addLesson(Course& course, const std::function<Lesson()>& read) {
    try {
        Lesson lesson = read();
        if (std::ranges::count(course.lessons, lesson.id, &Lesson::id) > 0) {
            throw badLesson(printable(lesson.source->name) + ": Another lesson has the id " +
                                inQuotes(lesson.id) + ".",
                            "Give this one its own.");
        }
        course.lessons.push_back(std::move(lesson));
    } catch (const Failure& failure) {
        course.problems.push_back(failure);
    }
}

void addLessons(const QDir& folder, Course& course) {
    QStringList names = folder.entryList({"*.yaml", "*.yml"}, QDir::Files | QDir::System);
    if (names.isEmpty() || names.size() > maxLessons) {
        course.problems.push_back(badLesson("The folder " + printable(folder.path().toStdString()) +
                                                (!folder.exists()  ? " is not there."
                                                 : names.isEmpty() ? " has no .yaml file."
                                                                   : " has more than 100 lessons."),
                                            "Choose another."));
        return;
    }
    const auto fileIn = [&](const std::string& name, std::int64_t maxKib = maxPictureKib) {
        if (contains(name, "/")) {
            throw badLesson("A picture or a program must be in the lesson's own folder.");
        }
        return boundedFile(folder.path().toStdString() + '/' + name, maxKib);
    };
    QCollator numeric(QLocale::English); // 2 before 10
    numeric.setNumericMode(true);
    std::ranges::sort(names, numeric);
    for (const QString& file : names) {
        addLesson(course, [&, name = file.toStdString()] {
            return readLesson(name, fileIn(name, maxLessonKib), fileIn);
        });
    }
}

/// The names of its files are only keys, and never become paths.
Lesson unpackLesson(const Json& packed) {
    const std::string name = printable(textFrom(packed.at("name")), 200);
    const auto fileIn = [&](const Json& files, const std::string& key) {
        try {
            return bytesOfBase64(files.at(key).get_ref<const std::string&>());
        } catch (const std::exception&) {
            throw badLesson("The course lacks the file " +
                            inQuotes(&files == &packed ? name : key) + ", or it is damaged.");
        }
    };
    const std::string text = fileIn(packed, "yaml");
    requireAtMost(name, text.size(), maxLessonKib);
    return readLesson(name, text,
                      [&](const std::string& file) { return fileIn(packed.at("files"), file); });
}

} // namespace

Course loadCourse(const std::string& folder) {
    Course course;
    addLessons(QDir(QString::fromStdString(resourcePath("lessons"))), course);
    course.builtIn = course.lessons.size();
    if (!folder.empty()) {
        addLessons(QDir(QString::fromStdString(folder)), course);
    }
    return course;
}

std::string packCourse(const std::string& title, const std::vector<Lesson>& lessons) {
    if (trimmed(title).empty() || lessons.empty() || std::ssize(lessons) > maxLessons) {
        throw badLesson("A course needs a title, and from 1 to 100 lessons.");
    }
    Json list = Json::array();
    for (const Lesson& lesson : lessons) {
        Json files = Json::object();
        for (const auto& [name, bytes] : lesson.source->files) {
            files[name] = base64Of(bytes);
        }
        list.push_back({{"name", lesson.source->name},
                        {"yaml", base64Of(lesson.source->text)},
                        {"files", files}});
    }
    std::string bytes =
        sharedFile(courseFormat, {{"title", printable(trimmed(title), 120)}, {"lessons", list}});
    if (std::ssize(bytes) > maxCourseKib * 1024) {
        throw badLesson("The course would be larger than 32 MiB.",
                        "Use smaller pictures, or fewer lessons.");
    }
    return bytes;
}

Course unpackCourse(const std::string& fileName, const std::string& bytes) {
    Course course;
    readSharedFile(courseFormat, fileName, bytes, [&](const Json& json) {
        course.title = printable(textFrom(json.at("title")), 120);
        const Json& lessons = json.at("lessons");
        requireThat(!course.title.empty() && lessons.is_array() && !lessons.empty() &&
                        std::ssize(lessons) <= maxLessons,
                    "it needs a title, and from 1 to 100 lessons");
        for (const Json& packed : lessons) {
            addLesson(course, [&] { return unpackLesson(packed); });
        }
    });
    if (course.lessons.empty()) {
        throw badLesson(printable(fileName, 200) + " has no lesson that can be read. " +
                            course.problems.front().message,
                        course.problems.front().fix);
    }
    return course;
}

} // namespace latlab
