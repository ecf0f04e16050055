// What the checklist keeps: each run's findings, and the boot parameters suggested for a target.
#include "core/formats/report_json.h"
#include "core/store/database.h"
#include "core/store/packed_json.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

void Store::writeChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot) {
    const QByteArray judged =
        packedJson({{"findings", toJson(checks.findings)}, {"tuning", toJson(checks.tuning)}});
    const QByteArray raw = packedJson(toJson(snapshot));

    SQLite::Statement insert(*m_database,
                             "REPLACE INTO run_checks (run, checks, snapshot) VALUES (?, ?, ?)");
    insert.bind(1, id);
    insert.bind(2, judged.constData(), static_cast<int>(judged.size()));
    insert.bind(3, raw.constData(), static_cast<int>(raw.size()));
    insert.exec();
}

void Store::saveChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot,
                       const std::vector<Warning>& warnings) {
    WriteTransaction transaction(*m_database);
    writeChecks(id, checks, snapshot);
    for (const Warning& warning : warnings) {
        SQLite::Statement add(*m_database, "UPDATE runs SET warnings = json_insert(warnings, "
                                           "'$[#]', json(?)), verdict = NULL WHERE id = ?");
        SQLite::bind(add, dumped(toJson(warning)), id);
        add.exec();
    }
    judgeEndedRuns();
    transaction.commit();
}

RunChecks Store::readChecks(std::int64_t id) {
    SQLite::Statement row(*m_database, "SELECT checks FROM run_checks WHERE run = ?");
    row.bind(1, id);
    if (!row.executeStep()) {
        return {};
    }
    const Json json = unpackedJson(row.getColumn(0));
    return {listFrom(json.at("findings"), findingFrom),
            listFrom(json.at("tuning"), recordFrom, maxSurveyed)};
}

Snapshot Store::loadSnapshot(std::int64_t id) {
    SQLite::Statement row(*m_database, "SELECT snapshot FROM run_checks WHERE run = ?");
    row.bind(1, id);
    if (!row.executeStep()) {
        throw usageFailure("no-snapshot",
                           "Run " + std::to_string(id) + " has no record of its target's state.",
                           "Check the target itself.");
    }
    return snapshotFrom(unpackedJson(row.getColumn(0)));
}

std::optional<std::int64_t> Store::lastRunOn(const std::string& target) {
    SQLite::Statement row(
        *m_database,
        "SELECT run FROM run_targets t JOIN runs ON id = run WHERE t.name = ? AND position = 0 "
        "AND NOT received AND deleted_at IS NULL ORDER BY run DESC LIMIT 1");
    row.bind(1, target);
    return row.executeStep() ? std::optional(row.getColumn(0).getInt64()) : std::nullopt;
}

std::optional<BootAdvice> Store::bootAdvice(const std::string& target) {
    SQLite::Statement row(*m_database,
                          "SELECT boot_id, cpus, parameters FROM boot_advice WHERE target = ?");
    row.bind(1, target);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return BootAdvice{row.getColumn(0).getString(), parseCpuList(row.getColumn(1).getString()),
                      wordsOf(printable(row.getColumn(2).getString()))};
}

void Store::saveBootAdvice(const std::string& target, const BootAdvice& advice) {
    SQLite::Statement insert(*m_database,
                             "REPLACE INTO boot_advice (target, boot_id, cpus, parameters) "
                             "VALUES (?, ?, ?, ?)");
    SQLite::bind(insert, target, advice.bootId, formatCpuList(advice.cpus),
                 join(advice.parameters, " "));
    insert.exec();
}

} // namespace latlab
