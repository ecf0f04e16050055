#include "core/learn/exercise_folder.h"

#include "core/learn/compiler.h"
#include "core/learn/lesson_files.h"
#include "core/store/database_thread.h"
#include "core/util/save_file.h"
#include <QDir>

namespace latlab {

std::string draftPath(const std::string& lessonId, const std::string& stepId) {
    return QFileInfo(QString::fromStdString(defaultDatabasePath())).path().toStdString() +
           "/exercises/" + lessonId + '/' + stepId + "/program.c";
}

std::string readDraft(const std::string& path, const Exercise& exercise) {
    const QDir folder = QFileInfo(QString::fromStdString(path)).dir();
    if (!folder.exists("lab.h")) {
        folder.mkpath(".");
        saveFile(folder.filePath("lab.h").toStdString(), exerciseHeader());
        if (!folder.exists("program.c")) {
            saveFile(path, exercise.program);
        }
    }
    return checkedProgram(path, boundedFile(path, maxProgramKib));
}

} // namespace latlab
