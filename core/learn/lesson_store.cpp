#include "core/learn/lesson_store.h"

#include "core/store/query.h"

namespace latlab {

LessonProgress LessonStore::lessonProgress() {
    LessonProgress progress;
    Query row(sql(), "SELECT lesson, step, record FROM lesson_steps");
    while (row.executeStep()) {
        progress[{row.text(0), row.text(1)}] = parseRecord(row.text(2));
    }
    return progress;
}

void LessonStore::saveStep(const std::string& lesson, const std::string& step,
                           const StepRecord& record) {
    executeSql(sql(), "INSERT OR REPLACE INTO lesson_steps (lesson, step, record) VALUES (?, ?, ?)",
               lesson, step, recordText(record));
}

void LessonStore::resetProgress() {
    sql().exec("DELETE FROM lesson_steps");
}

std::string LessonStore::preference(const std::string& name) {
    Query row(sql(), "SELECT value FROM preferences WHERE name = ?", name);
    return row.executeStep() ? row.text(0) : "";
}

void LessonStore::savePreference(const std::string& name, const std::string& value) {
    executeSql(sql(), "INSERT OR REPLACE INTO preferences (name, value) VALUES (?, ?)", name,
               value);
}

} // namespace latlab
