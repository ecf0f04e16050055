#include "core/learn/lesson_files.h"

#include "agent/common/util/text.h"
#include "core/learn/lesson.h"
#include <QFile>
#include <QFileInfo>

namespace latlab {

void requireAtMost(const std::string& name, std::size_t bytes, std::int64_t maxKib) {
    if (std::cmp_greater(bytes, maxKib * 1024)) {
        throw badLesson("The file " + inQuotes(name) + " is larger than " +
                        (maxKib < 1024 ? std::to_string(maxKib) + " KiB."
                                       : std::to_string(maxKib / 1024) + " MiB."));
    }
}

std::string boundedFile(const std::string& path, std::int64_t maxKib) {
    QFile file(QString::fromStdString(path));
    const std::string name = QFileInfo(file).fileName().toStdString();
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly)) {
        throw badLesson("The file " + inQuotes(name) + " is not there, or cannot be read.");
    }
    requireAtMost(name, static_cast<std::size_t>(file.size()), maxKib);
    return file.read(file.size()).toStdString();
}

std::string checkedPicture(const std::string& name, std::string bytes) {
    requireAtMost(name, bytes.size(), maxPictureKib);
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

std::string checkedProgram(const std::string& name, const std::string& bytes) {
    requireAtMost(name, bytes.size(), maxProgramKib);
    if (!name.ends_with(".c") || bytes.find('\0') != std::string::npos) {
        throw badLesson(inQuotes(name) + " is not a C program.",
                        "Save it as UTF-8, with a name that ends in .c.");
    }
    return QString::fromStdString(bytes).replace("\r\n", "\n").toStdString();
}

} // namespace latlab
