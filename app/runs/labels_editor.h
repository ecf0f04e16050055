// A run's name, tags and notes, stored as soon as the user leaves a field or pauses in the notes.
#pragma once

#include "app/window/banner.h"
#include "core/store/library.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTimer>

namespace latlab::app {

class LabelsEditor : public QFrame {
public:
    LabelsEditor(Library& library, std::function<void()> saved);
    ~LabelsEditor() override;

    /// Stores what was typed for the run before. With none, the fields are off. Text that could not
    /// be stored stays, with its own run.
    void edit(const RunSummary* run);
    void startRenaming();

private:
    /// Returns false if what was typed is refused.
    bool save();
    void fill(std::int64_t id, const RunLabels& labels);

    Library& m_library;
    std::function<void()> m_saved;
    std::int64_t m_id = 0;
    RunLabels m_stored;
    int m_writes = 0; ///< Under way, so that a list read before them cannot bring old text back.
    QTimer m_pause;
    QLineEdit* m_name = new QLineEdit;
    QLineEdit* m_tags = new QLineEdit;
    QPlainTextEdit* m_notes = new QPlainTextEdit;
    Banner* m_failure = new Banner("labelsFailure");
};

} // namespace latlab::app
