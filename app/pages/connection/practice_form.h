// Chooses a practice board, and handles the file that copies the boards to classroom computers.
#pragma once

#include "app/widgets/banner.h"
#include "core/model/practice_spec.h"
#include "core/util/dialogue.h"

namespace latlab::app {

class PracticeForm : public QWidget {
public:
    PracticeForm();

    void fill(const PracticeSpec& spec);
    [[nodiscard]] Target target() const;

private:
    QComboBox* m_kernel = named(makeComboBox(), "practiceKernel");
    QComboBox* m_machine = named(makeComboBox(), "practiceMachine");
};

class BoardFileCard : public QFrame {
public:
    BoardFileCard();
    ~BoardFileCard() override;

    /// Checks again which boards are prepared.
    void refresh();

private:
    void choose(bool saving);
    void work(const std::string& path, bool saving);
    void end(const std::optional<Failure>& failure, const QString& outcome);

    std::optional<std::stop_source> m_working;
    QLabel* m_status = named(makeParagraph({}), "boardFileStatus");
    QProgressBar* m_bar = makeProgressBar(100);
    QPushButton* m_load = makeButton("Load a board file…", "loadBoards");
    QPushButton* m_save = makeButton("Save the boards as one file…", "saveBoards");
    QPushButton* m_cancel = makeButton("Cancel", "cancelBoards");
    Banner* m_failure = new Banner("boardFileFailure");
    QString m_outcome;
};

} // namespace latlab::app
