// The Learn page: the lessons with their progress, a trainer's folder, and the worksheet.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/tutor.h"
#include "core/session/target_list.h"

class QFileDialog;
class QStackedWidget;

namespace latlab::app {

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
    QFileDialog* openDialog(const QString& title, const QString& filter);
    void showList();
    void fillList();
    void chooseFolder();
    void chooseWorksheet();
    void saveWorksheet(const QString& path);

    Tutor m_tutor;
    bool m_asked = false; ///< The lessons are loaded when the page is first shown.
    QStackedWidget* m_content;
    LessonView* m_lesson;
    QGridLayout* m_grid = makeLayout<QGridLayout>(nullptr, 0, 8);
    QVBoxLayout* m_problems = makeLayout<QVBoxLayout>(nullptr, 0, 4);
    QLabel* m_summary = named(makeParagraph({}, "muted"), "courseSummary");
    QPushButton* m_worksheet = makeButton("Export worksheet…", "worksheet");
    QPushButton* m_reset = makeButton("Reset progress…", "resetProgress");
    QPushButton* m_forget = makeButton("Unload", "unloadLessons", "link");
    QPushButton* m_reload = makeButton("Reload", "reloadLessons", "link");
    Banner* m_failure = new Banner("learnFailure");
};

} // namespace latlab::app
