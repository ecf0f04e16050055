// The Learn page: the lessons with their progress, and the files that trainers and learners
// exchange.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/tutor.h"
#include "core/session/target_list.h"

class QStackedWidget;

namespace latlab::app {

class ClassView;
class LessonView;

class LearnPage : public QFrame {
public:
    LearnPage(TargetList& targets, DatabaseThread& database);
    ~LearnPage() override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildList();
    QLayout* buildHead();
    QWidget* makeTile(std::size_t position);
    QLayout* buildTrainerRow();
    void onClick(QPushButton* button, const std::string& help, const std::function<void()>& action);
    void showList();
    void fillList();
    void saveResults();
    /// Asks where to save it. `html` gets a function that takes the document.
    void exportWorksheet(const QString& name,
                         const std::function<void(std::function<void(std::string)>)>& html);
    void saySaved(const QString& name);

    Tutor m_tutor;
    bool m_asked = false; ///< The lessons are loaded when the page is first shown.
    QString m_progressText;
    QString m_savedCourse; ///< Its name, until it has been opened.
    QStackedWidget* m_content;
    LessonView* m_lesson;
    ClassView* m_class;
    QGridLayout* m_grid = makeLayout<QGridLayout>(nullptr, 0, 8);
    QVBoxLayout* m_problems = makeLayout<QVBoxLayout>(nullptr, 0, 4);
    QLabel* m_heading = makeElided("courseHeading");
    QLabel* m_summary = makeElided("courseSummary", "muted");
    QPushButton* m_close = makeButton("Close the course", "closeCourse", "link");
    QPushButton* m_results = makeButton("Save my results…", "saveResults");
    QPushButton* m_worksheet = makeButton("My worksheet…", "worksheet");
    QPushButton* m_reset = makeButton("Reset…", "resetProgress");
    QPushButton* m_forget = makeButton("Unload", "unloadLessons", "link");
    QPushButton* m_reload = makeButton("Reload", "reloadLessons", "link");
    Banner* m_failure = new Banner("learnFailure");
};

} // namespace latlab::app
