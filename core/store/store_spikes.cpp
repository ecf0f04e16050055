// A run's spikes. The rows follow the rule of keepWorst.
#include "agent/protocol/spike_json.h"
#include "core/store/database.h"
#include "core/store/packed_json.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

void Store::addSpikes(std::int64_t id, const std::vector<Spike>& spikes) {
    if (spikes.empty()) {
        return;
    }
    for (const Spike& spike : spikes) {
        const QByteArray bytes = packedJson(toJson(spike));
        SQLite::Statement insert(
            *m_database,
            "INSERT INTO spikes (run, latency_ns, below_threshold, spike) VALUES (?, ?, ?, ?)");
        SQLite::bind(insert, id, spike.latencyNs, spike.belowThreshold ? 1 : 0);
        insert.bind(4, bytes.constData(), static_cast<int>(bytes.size()));
        insert.exec();
    }
    for (const auto& [which, kept] :
         {std::pair<std::string, std::size_t>("below_threshold", 1), {"1", maxSpikes}}) {
        SQLite::Statement trim(*m_database,
                               "DELETE FROM spikes WHERE run = ?1 AND " + which +
                                   " AND id NOT IN (SELECT id FROM spikes WHERE run = ?1 "
                                   "ORDER BY latency_ns DESC, id LIMIT ?2)");
        SQLite::bind(trim, id, static_cast<std::int64_t>(kept));
        trim.exec();
    }
}

std::vector<Spike> Store::readSpikes(const Run& run) {
    SQLite::Statement row(
        *m_database, "SELECT spike FROM spikes WHERE run = ? ORDER BY latency_ns DESC, id LIMIT ?");
    SQLite::bind(row, run.id, static_cast<std::int64_t>(maxSpikes));
    std::vector<Spike> spikes;
    while (row.executeStep()) {
        if (spikes.emplace_back(spikeFrom(unpackedJson(row.getColumn(0)))).series >=
            run.series.size()) {
            throw std::invalid_argument("a spike has no series");
        }
    }
    return spikes;
}

} // namespace latlab
