// Gives a zoomed timeline the raw samples of the time range that it shows.
#pragma once

#include "core/model/run.h"
#include "core/store/database_thread.h"

namespace latlab::app {

class TimelinePlot;

class SampleLoader : public QObject {
public:
    SampleLoader(TimelinePlot* timeline, DatabaseThread& database, OnFailure failed);

    void follow(std::shared_ptr<const Run> run);

private:
    void load();

    TimelinePlot* m_timeline;
    DatabaseThread& m_database;
    OnFailure m_failed;
    std::shared_ptr<const Run> m_run;
    bool m_isLoading = false;
    bool m_isOutdated = false; ///< The view changed while it was loading.
};

} // namespace latlab::app
