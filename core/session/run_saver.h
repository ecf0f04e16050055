// Saves a run to the database while it is running, one write at a time.
#pragma once

#include "core/model/run.h"
#include "core/store/database_thread.h"

#include <QTimer>

namespace latlab {

class RunSaver : public QObject {
public:
    struct Listener {
        /// The agent may forget the updates up to this cursor.
        std::function<void(std::int64_t cursor)> saved;
        OnFailure failed;
        /// Called after finish(), when all that can be written has been written.
        std::function<void()> drained;
    };

    RunSaver(DatabaseThread& database, Listener listener);

    /// Stores a new run, and gives it its id.
    void create(const std::shared_ptr<Run>& run, const std::function<void()>& created);
    /// For a run that is stored already.
    void resume(const std::shared_ptr<Run>& run);

    void add(const Update& update);
    /// The updates that are added next take the place of all the stored ones.
    void replaceAll() { m_replacing = true; }
    /// Writes now, and not when the timer next fires.
    void flush();
    void finish();

    /// Two ways to go on after a failed write: forget what is unsaved, or keep it for close().
    void discardUnsaved() { m_unsaved.clear(); }
    void suspend(const Failure& failure) { m_failure = failure; }

    /// Stores the run's state as final.
    void close(const std::function<void()>& closed, const OnFailure& failed);
    /// Lets another program store the rest of a detached run.
    void release(const std::function<void()>& released);

    [[nodiscard]] bool isWriting() const { return m_writing; }
    [[nodiscard]] bool hasUnsaved() const { return !m_unsaved.empty(); }
    /// Why saving is suspended, if it is.
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }

private:
    void endWrite(std::int64_t cursor);
    void failWrite(const Failure& failure);

    DatabaseThread& m_database;
    Listener m_listener;
    std::shared_ptr<Run> m_run;
    std::vector<Update> m_unsaved;
    std::optional<Failure> m_failure;
    QTimer m_timer;
    int m_busyTries = 0;
    bool m_writing = false;
    bool m_replacing = false;
    bool m_finishing = false;
};

} // namespace latlab
