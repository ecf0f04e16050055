// The choice of a practice board, and the file that carries the boards to a classroom.
#pragma once

#include "app/window/banner.h"
#include "core/link/dialogue.h"
#include "core/practice/practice_spec.h"

class QProgressBar;

namespace latlab::app {

class PracticeForm : public QWidget {
public:
    PracticeForm();

    void fill(const PracticeSpec& spec);
    [[nodiscard]] Target target() const;

private:
    QComboBox* m_kernel = makeComboBox();
    QComboBox* m_machine = makeComboBox();
};

class BoardFileCard : public QFrame {
public:
    BoardFileCard();
    ~BoardFileCard() override;

    /// Looks again at which boards are prepared.
    void refresh();

private:
    void choose(bool saving);
    void work(const std::string& path, bool saving);
    void end(const std::optional<Failure>& failure, const QString& outcome);

    std::optional<std::stop_source> m_working;
    QLabel* m_status = makeParagraph({});
    QProgressBar* m_bar;
    QPushButton* m_load = makeButton("Load a board file…", "loadBoards");
    QPushButton* m_save = makeButton("Save the boards as one file…", "saveBoards");
    QPushButton* m_cancel = makeButton("Cancel", "cancelBoards");
    Banner* m_failure = new Banner("boardFileFailure");
    QString m_outcome;
};

} // namespace latlab::app
