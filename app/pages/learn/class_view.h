// A class's results: who is where, how the room predicted, and everyone's histograms.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/class_summary.h"

namespace latlab::app {

class HistogramPlot;
class TextTableView;

class ClassView : public QWidget {
public:
    /// `leave` goes back to the list of lessons.
    explicit ClassView(const std::function<void()>& leave);

    /// Reads the folder's files, and shows them by the lessons of this course.
    void open(const Course& course, const std::string& folder);

private:
    QWidget* buildSteps();
    void load();
    void showClass();
    void showStep();
    void showHistograms();
    void exportCsv(const QString& path);
    [[nodiscard]] std::pair<const Lesson&, const LessonStep&> chosenStep() const;

    Course m_course;
    std::string m_folder;
    ClassResults m_room;
    QLabel* m_summary = makeElided("classSummary", "muted");
    QPushButton* m_export = makeButton("Export CSV…", "exportClass");
    Banner* m_failure = new Banner("classFailure");
    Banner* m_problems = new Banner("classProblems");
    TextTableView* m_progress;
    QComboBox* m_steps = named(makeComboBox(), "classStep", "Step");
    QComboBox* m_curves = named(makeComboBox(), "classCurves", "Curves");
    QLabel* m_question = named(makeParagraph({}), "classQuestion");
    QVBoxLayout* m_choices = nullptr;
    QWidget* m_plotted = new QWidget;
    HistogramPlot* m_histogram;
    TextTableView* m_legend;
};

} // namespace latlab::app
