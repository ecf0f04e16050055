#include "core/learn/course.h"

#include "agent/common/util/text.h"
#include "core/util/resources.h"

#include <QCollator>
#include <QDir>

namespace latlab {
namespace {

constexpr qint64 maxLessonKib = 256;
constexpr qint64 maxPictureKib = 2048;
constexpr qsizetype maxOwnLessons = 100;

std::string bytesOf(const QDir& folder, const std::string& name, qint64 maxKib) {
    QFile file(folder.filePath(QString::fromStdString(name)));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly)) {
        throw badLesson("The file " + inQuotes(name) + " is not there, or cannot be read.");
    }
    const QByteArray bytes = file.read(maxKib * 1024 + 1);
    if (bytes.size() > maxKib * 1024) {
        throw badLesson("The file " + inQuotes(name) + " is larger than " + std::to_string(maxKib) +
                        " KiB.");
    }
    return bytes.toStdString();
}

std::string pictureIn(const QDir& folder, const std::string& name) {
    if (contains(name, "/")) {
        throw badLesson("A picture must be in the lesson's own folder.");
    }
    std::string bytes = bytesOf(folder, name, maxPictureKib);
    const bool isPhoto = bytes.starts_with("\x89PNG") || bytes.starts_with("\xff\xd8\xff");
    // Qt would also read gzip and UTF-16, which the check below cannot inspect.
    if (!isPhoto && (!contains(bytes, "<svg") || bytes.starts_with("\x1f\x8b") ||
                     bytes.find('\0') != std::string::npos)) {
        throw badLesson(inQuotes(name) + " is not an SVG, PNG or JPEG picture.");
    }
    if (!isPhoto &&
        (contains(bytes, "<image") || contains(bytes, ":image") || contains(bytes, "<!ENTITY"))) {
        throw badLesson(inQuotes(name) + " includes other pictures or entities.",
                        "Save it as a PNG.");
    }
    return bytes;
}

void addLessons(const QDir& folder, Course& course) {
    QStringList names = folder.entryList({"*.yaml", "*.yml"}, QDir::Files | QDir::System);
    if (names.isEmpty() || names.size() > maxOwnLessons) {
        course.problems.push_back(badLesson("The folder " + printable(folder.path().toStdString()) +
                                                (!folder.exists()  ? " is not there."
                                                 : names.isEmpty() ? " has no .yaml file."
                                                                   : " has more than 100 lessons."),
                                            "Choose another."));
        return;
    }
    QCollator numeric(QLocale::English); // 2 before 10
    numeric.setNumericMode(true);
    std::ranges::sort(names, numeric);
    for (const QString& file : names) {
        const std::string name = file.toStdString();
        try {
            Lesson lesson =
                readLesson(name, bytesOf(folder, name, maxLessonKib),
                           [&](const std::string& picture) { return pictureIn(folder, picture); });
            if (std::ranges::count(course.lessons, lesson.id, &Lesson::id) > 0) {
                throw badLesson(printable(name) + ": Another lesson has the id " +
                                    inQuotes(lesson.id) + ".",
                                "Give this one its own.");
            }
            course.lessons.push_back(std::move(lesson));
        } catch (const Failure& failure) {
            course.problems.push_back(failure);
        }
    }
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

} // namespace latlab
