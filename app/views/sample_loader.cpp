#include "app/views/sample_loader.h"

#include "app/plots/timeline_plot.h"
#include "core/store/sample_store.h"

namespace latlab::app {

SampleLoader::SampleLoader(TimelinePlot* timeline, DatabaseThread& database, OnFailure failed)
    : QObject(timeline), m_timeline(timeline), m_database(database), m_failed(std::move(failed)) {
    connect(&timeline->zoom(), &TimeZoom::changed, this, &SampleLoader::load);
}

void SampleLoader::follow(std::shared_ptr<const Run> run) {
    if (m_run && m_run->uuid != run->uuid) {
        m_timeline->showSamples({});
    }
    m_run = std::move(run);
}

void SampleLoader::load() {
    m_isOutdated = m_isLoading;
    if (m_isLoading || !m_run || m_run->keptSamples == 0 || !m_timeline->zoom().isZoomed()) {
        return;
    }
    m_isLoading = true;
    const QCPRange seconds = m_timeline->xAxis->range();
    const TimeSpan span{std::llround(seconds.lower * 1e9), std::llround(seconds.upper * 1e9)};
    m_database.ask(
        this,
        [id = m_run->id, series = m_run->series.size(), span, parts = m_timeline->width()](
            SampleStore store) { return store.worstSamples(id, series, span, parts); },
        [this, uuid = m_run->uuid](std::vector<RawSamples> samples) {
            m_isLoading = false;
            if (uuid == m_run->uuid) {
                m_timeline->showSamples(std::move(samples));
            }
            if (m_isOutdated) {
                load();
            }
        },
        [this](const Failure& failure) {
            m_isLoading = false;
            m_failed(failure);
        });
}

} // namespace latlab::app
