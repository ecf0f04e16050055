// An exercise's program. It is a file, which the learner edits here or in any other editor.
#pragma once

#include "app/pages/learn/code_editor.h"
#include "app/widgets/banner.h"
#include "core/learn/lesson.h"
#include "core/store/database_thread.h"
#include <QTimer>

class QListWidget;

namespace latlab::app {

class ProgramView : public QWidget {
public:
    /// The file is read and written on the database's thread, which keeps these in order.
    explicit ProgramView(DatabaseThread& database);
    ~ProgramView() override;

    void open(const std::string& path, const Exercise& exercise);
    /// Passes on the newest text, wherever it was edited.
    void fetch(const std::function<void(const std::string&)>& use);
    void showDiagnostics(const std::vector<Diagnostic>& diagnostics);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void save();

    DatabaseThread& m_database;
    std::string m_path;
    Exercise m_exercise;
    std::optional<std::string> m_onDisk; ///< As the file was last read or written.
    QTimer m_syncTimer;
    CodeEditor* m_editor = new CodeEditor;
    QListWidget* m_messages;
    QLineEdit* m_pathLine = named(new QLineEdit, "programPath", "The program's file");
    Banner* m_failure = new Banner("programFailure");
};

} // namespace latlab::app
