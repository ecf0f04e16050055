#include "core/store/spike_store.h"

#include "agent/common/wire/program_json.h"
#include "agent/common/wire/spike_json.h"
#include "core/store/packed_json.h"
#include "core/store/query.h"

namespace latlab {

void SpikeStore::addSpikes(std::int64_t id, const std::vector<Spike>& spikes) {
    if (spikes.empty()) {
        return;
    }
    Query insert(sql(), "INSERT INTO spikes (run, latency_ns, below_threshold, spike, slot) VALUES "
                        "(?, ?, ?, ?, nullif(?, -1))");
    for (const Spike& spike : spikes) {
        const int slot = spike.job ? spike.job->slot : -1;
        if (spike.job) {
            executeSql(sql(), "DELETE FROM spikes WHERE run = ? AND slot = ?", id, slot);
        }
        insert.execWith(id, spike.latencyNs, spike.belowThreshold, Blob{packedJson(toJson(spike))},
                        slot);
    }
    for (const auto& [which, kept] :
         {std::pair<std::string, std::size_t>("below_threshold", 1), {"1", maxSpikes}}) {
        executeSql(sql(),
                   "DELETE FROM spikes WHERE run = ?1 AND " + which +
                       " AND id NOT IN (SELECT id FROM spikes WHERE run = ?1 "
                       "ORDER BY latency_ns DESC, id LIMIT ?2)",
                   id, static_cast<std::int64_t>(kept));
    }
}

std::vector<Spike> SpikeStore::readSpikes(const Run& run) {
    Query row(sql(), "SELECT spike FROM spikes WHERE run = ? ORDER BY latency_ns DESC, id LIMIT ?",
              run.id, static_cast<std::int64_t>(maxSpikes));
    std::vector<Spike> spikes;
    while (row.executeStep()) {
        if (spikes.emplace_back(spikeFrom(unpackedJson(row.getColumn(0)))).series >=
            run.series.size()) {
            throw std::invalid_argument("a spike has no series");
        }
    }
    return spikes;
}

void SpikeStore::writeThreads(std::int64_t id, const std::vector<ThreadProfile>& threads) {
    if (!threads.empty()) {
        executeSql(sql(), "INSERT OR REPLACE INTO run_threads (run, threads) VALUES (?, ?)", id,
                   Blob{packedJson(toJson(threads))});
    }
}

std::vector<ThreadProfile> SpikeStore::readThreads(const Run& run) {
    Query row(sql(), "SELECT threads FROM run_threads WHERE run = ?", run.id);
    return row.executeStep() ? threadsFrom(unpackedJson(row.getColumn(0)), run.series.size())
                             : std::vector<ThreadProfile>();
}

} // namespace latlab
