// Asks for a course's title and lessons, and where to save it.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/course.h"
#include <QDialog>

class QListWidget;

namespace latlab::app {

class CourseDialog : public QDialog {
public:
    /// Opens at once. The lessons of `open` are ticked, in its order. `saved` gets the file's path.
    CourseDialog(QWidget* parent, const Course& library, const Course& open,
                 std::function<void(const QString&)> saved);

private:
    void moveChosen(int rows);
    [[nodiscard]] std::vector<Lesson> tickedLessons() const;
    void save();
    void refresh();

    std::vector<Lesson> m_lessons;
    std::function<void(const QString&)> m_saved;
    QLineEdit* m_title = makeLine("courseTitle", "Such as Real-time Linux in a day");
    QListWidget* m_list;
    QLabel* m_total = named(makeLabel({}, "muted"), "courseTotal");
    Banner* m_failure = new Banner("courseFailure");
};

} // namespace latlab::app
