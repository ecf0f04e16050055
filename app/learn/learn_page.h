// The Learn page: the lessons with their progress, a trainer's folder, and the worksheet.
#pragma once

#include "app/window/banner.h"
#include "app/window/measuring_page.h"
#include "core/lab/target_book.h"
#include "core/learn/tutor.h"

class QFileDialog;
class QStackedWidget;

namespace latlab::app {

class LessonView;

class LearnPage : public MeasuringPage {
public:
    LearnPage(TargetBook& targets, Library& library);
    ~LearnPage() override;

    [[nodiscard]] bool isMeasuring() const override { return m_tutor.isBusy(); }
    void stop() override { m_tutor.trial()->stop(); }
    void setLocked(bool locked) override;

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
    bool m_asked = false; ///< For the lessons, which wait until the page is first shown.
    QStackedWidget* m_content;
    LessonView* m_lesson;
    QGridLayout* m_grid = makeLayout<QGridLayout>(nullptr, 0, 8);
    QVBoxLayout* m_problems = makeLayout<QVBoxLayout>(nullptr, 0, 4);
    QLabel* m_summary = makeParagraph({}, "muted");
    QPushButton* m_worksheet = makeButton("Export worksheet…", "worksheet");
    QPushButton* m_reset = makeButton("Reset progress…", "resetProgress");
    QPushButton* m_forget = makeButton("Unload", "unloadLessons", "link");
    QPushButton* m_reload = makeButton("Reload", "reloadLessons", "link");
    Banner* m_failure = new Banner("learnFailure");
};

} // namespace latlab::app
