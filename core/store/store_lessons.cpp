// A learner's progress, and the trainer's folder of lessons.
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

LessonProgress Store::lessonProgress() {
    LessonProgress progress;
    SQLite::Statement row(*m_database, "SELECT lesson, step, record FROM lesson_steps");
    while (row.executeStep()) {
        progress[{row.getColumn(0).getString(), row.getColumn(1).getString()}] =
            parseRecord(row.getColumn(2).getString());
    }
    return progress;
}

void Store::saveStep(const std::string& lesson, const std::string& step, const StepRecord& record) {
    SQLite::Statement insert(
        *m_database, "INSERT OR REPLACE INTO lesson_steps (lesson, step, record) VALUES (?, ?, ?)");
    SQLite::bind(insert, lesson, step, recordText(record));
    insert.exec();
}

void Store::resetProgress() {
    m_database->exec("DELETE FROM lesson_steps");
}

std::string Store::preference(const std::string& name) {
    SQLite::Statement row(*m_database, "SELECT value FROM preferences WHERE name = ?");
    row.bind(1, name);
    return row.executeStep() ? row.getColumn(0).getString() : "";
}

void Store::savePreference(const std::string& name, const std::string& value) {
    SQLite::Statement insert(*m_database,
                             "INSERT OR REPLACE INTO preferences (name, value) VALUES (?, ?)");
    SQLite::bind(insert, name, value);
    insert.exec();
}

} // namespace latlab
