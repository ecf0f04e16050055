#include "app/pages/learn/course_dialog.h"

#include "app/widgets/questions.h"
#include "core/util/background.h"
#include "core/util/save_file.h"
#include "core/util/wording.h"
#include <QListWidget>

namespace latlab::app {

CourseDialog::CourseDialog(QWidget* parent, const Course& library, const Course& open,
                           std::function<void(const QString&)> saved)
    : QDialog(parent), m_lessons(open.title.empty() ? std::vector<Lesson>() : open.lessons),
      m_saved(std::move(saved)), m_list(named(new QListWidget, "courseLessons", "Lessons")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Make a course");
    const std::size_t ticked = open.title.empty() ? SIZE_MAX : m_lessons.size();
    for (const Lesson& lesson : library.lessons) { // the folder may have a newer version
        const auto same = std::ranges::find(m_lessons, lesson.id, &Lesson::id);
        (same == m_lessons.end() ? m_lessons.emplace_back() : *same) = lesson;
    }
    for (std::size_t i = 0; i < m_lessons.size(); ++i) {
        auto* item = new QListWidgetItem(
            qs(m_lessons[i].title + "  ·  " + std::to_string(m_lessons[i].minutes) + " min" +
               (m_lessons[i].hasExercise() ? ", with an exercise" : "")),
            m_list);
        item->setData(Qt::UserRole, static_cast<int>(i));
        item->setCheckState(i < ticked ? Qt::Checked : Qt::Unchecked);
    }
    m_list->setDragDropMode(QListWidget::InternalMove);
    m_title->setText(qs(open.title));
    m_title->setAccessibleName("Title");
    auto* tools = makeColumn(nullptr, 0, 6, {});
    const auto addTool = [&](const char* text, const char* name,
                             const std::function<void()>& action) {
        QPushButton* button = makeButton(text, name);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, action);
        tools->addWidget(button);
    };
    addTool("Move up", "lessonUp", [this] { moveChosen(-1); });
    addTool("Move down", "lessonDown", [this] { moveChosen(1); });
    addTool("Tick none", "tickNone", [this] {
        for (int row = 0; row < m_list->count(); ++row) {
            m_list->item(row)->setCheckState(Qt::Unchecked);
        }
    });
    tools->addStretch();
    QPushButton* cancel = makeButton("Cancel", "cancelCourse");
    QPushButton* done = makeButton("Save the course…", "saveCourse", "primary");
    makeColumn(
        this, 16, 8,
        {makeRow(nullptr, 0, 8, {makeLabel("Title"), {m_title, 1}}),
         makeParagraph(
             "Tick the lessons, and put them in order. Your own appear here after Load lessons.",
             "muted"),
         {makeRow(nullptr, 0, 8, {{m_list, 1}, tools}), 1},
         m_failure,
         makeRow(nullptr, 0, 8, {{m_total, 1}, cancel, done})});
    done->setDefault(true);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(done, &QPushButton::clicked, this, &CourseDialog::save);
    connect(m_list, &QListWidget::itemChanged, this, &CourseDialog::refresh);
    refresh();
    resize(620, 500);
    QDialog::open();
}

void CourseDialog::moveChosen(int rows) {
    const int from = m_list->currentRow();
    if (from >= 0 && from + rows >= 0 && from + rows < m_list->count()) {
        m_list->insertItem(from + rows, m_list->takeItem(from));
        m_list->setCurrentRow(from + rows);
    }
}

std::vector<Lesson> CourseDialog::tickedLessons() const {
    std::vector<Lesson> lessons;
    for (int row = 0; row < m_list->count(); ++row) {
        if (const QListWidgetItem* item = m_list->item(row); item->checkState() == Qt::Checked) {
            lessons.push_back(m_lessons.at(item->data(Qt::UserRole).toUInt()));
        }
    }
    return lessons;
}

void CourseDialog::refresh() {
    const std::vector<Lesson> lessons = tickedLessons();
    std::chrono::minutes length{};
    for (const Lesson& lesson : lessons) {
        length += std::chrono::minutes(lesson.minutes);
    }
    m_total->setText(qs(counted(lessons.size(), "lesson") +
                        (lessons.empty() ? "" : ", " + roughLength(Nanoseconds(length).count()))));
}

void CourseDialog::save() {
    const auto pack = [title = m_title->text().toStdString(), lessons = tickedLessons()] {
        return packCourse(title, lessons);
    };
    const auto write = [this](const std::string& bytes, const QString& path) {
        inBackground(
            this,
            [bytes, path] {
                saveFile(path.toStdString(), bytes);
                return path;
            },
            [this](const QString& name) {
                m_saved(name);
                accept();
            },
            m_failure->onFailure());
    };
    m_failure->hide();
    inBackground(
        this, pack,
        [this, write](const std::string& bytes) {
            askWhereToSave(this, "Save the course", "course.latcourse", "Courses (*.latcourse)",
                           [=](const QString& path) { write(bytes, path); });
        },
        m_failure->onFailure());
}

} // namespace latlab::app
