#include "core/store/check_store.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/model/finding_json.h"
#include "core/store/packed_json.h"
#include "core/store/query.h"
#include "core/store/run_writer.h"
#include "core/store/sqlite_file.h"

namespace latlab {

void CheckStore::writeChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot) {
    const Json judged = {{"findings", toJson(checks.findings)}, {"tuning", toJson(checks.tuning)}};
    executeSql(sql(), "REPLACE INTO run_checks (run, checks, snapshot) VALUES (?, ?, ?)", id,
               Blob{packedJson(judged)}, Blob{packedJson(toJson(snapshot))});
}

void CheckStore::saveChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot,
                            const std::vector<Warning>& warnings) {
    WriteTransaction transaction(sql());
    writeChecks(id, checks, snapshot);
    for (const Warning& warning : warnings) {
        executeSql(sql(),
                   "UPDATE runs SET warnings = json_insert(warnings, "
                   "'$[#]', json(?)), verdict = NULL WHERE id = ?",
                   dumped(toJson(warning)), id);
    }
    RunWriter(database()).judgeEndedRuns();
    transaction.commit();
}

RunChecks CheckStore::readChecks(std::int64_t id) {
    Query row(sql(), "SELECT checks FROM run_checks WHERE run = ?", id);
    if (!row.executeStep()) {
        return {};
    }
    const Json json = unpackedJson(row.getColumn(0));
    return {listFrom(json.at("findings"), findingFrom),
            listFrom(json.at("tuning"), recordFrom, maxSurveyed)};
}

Snapshot CheckStore::loadSnapshot(std::int64_t id) {
    Query row(sql(), "SELECT snapshot FROM run_checks WHERE run = ?", id);
    if (!row.executeStep()) {
        throw usageFailure("no-snapshot",
                           "Run " + std::to_string(id) + " has no record of its target's state.",
                           "Check the target itself.");
    }
    return snapshotFrom(unpackedJson(row.getColumn(0)));
}

std::optional<BootAdvice> CheckStore::bootAdvice(const std::string& target) {
    Query row(sql(), "SELECT boot_id, cpus, parameters FROM boot_advice WHERE target = ?", target);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return BootAdvice{row.text(0), parseCpuList(row.text(1)), wordsOf(printable(row.text(2)))};
}

void CheckStore::saveBootAdvice(const std::string& target, const BootAdvice& advice) {
    executeSql(sql(),
               "REPLACE INTO boot_advice (target, boot_id, cpus, parameters) VALUES (?, ?, ?, ?)",
               target, advice.bootId, formatCpuList(advice.cpus), join(advice.parameters, " "));
}

} // namespace latlab
