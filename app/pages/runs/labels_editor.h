// A run's name, tags and notes, stored as soon as the user leaves a field or pauses in the notes.
#pragma once

#include "app/widgets/banner.h"
#include "core/model/run_labels.h"
#include "core/model/run_list.h"
#include "core/store/database_thread.h"

#include <QPlainTextEdit>
#include <QTimer>

namespace latlab::app {

class LabelsEditor : public QFrame {
public:
    LabelsEditor(DatabaseThread& database, std::function<void()> saved);
    ~LabelsEditor() override;

    /// First saves what was typed for the previous run. A null run disables the fields. If saving
    /// fails, the editor keeps that text and its run.
    void edit(const RunSummary* run);
    void startRenaming();

private:
    /// Returns false if what was typed is refused.
    bool save();
    void fill(std::int64_t id, const RunLabels& labels);

    DatabaseThread& m_database;
    std::function<void()> m_saved;
    std::int64_t m_id = 0;
    RunLabels m_stored;
    int m_writes = 0; ///< Pending writes. A list read before they end must not restore old text.
    QTimer m_pause;
    QLineEdit* m_name = new QLineEdit;
    QLineEdit* m_tags = new QLineEdit;
    QPlainTextEdit* m_notes = new QPlainTextEdit;
    Banner* m_failure = new Banner("labelsFailure");
};

} // namespace latlab::app
