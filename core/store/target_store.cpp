#include "core/store/target_store.h"

#include "agent/common/util/enum_names.h"
#include "agent/common/util/text.h"
#include "core/store/query.h"
#include "core/store/sqlite_file.h"

#include <array>
#include <filesystem>

namespace latlab {
namespace {

constexpr std::array<const char*, 3> rootAccessNames{"none", "sudo", "pkexec"};

Target targetIn(Query& row) {
    Target target{
        printable(row.text("name")),
        row.text("address"),
        row.text("identity_file"),
        row.text("known_hosts"),
        row.text("ssh_config"),
        row.text("agent_file"),
        enumNamed<RootAccess>(rootAccessNames, row.text("root_access")).value_or(RootAccess::None),
        row.getColumn("allow_ssh_rsa").getInt() != 0,
        std::clamp<Nanoseconds>(Nanoseconds(row.integer("patience_ns")), std::chrono::seconds(1),
                                std::chrono::hours(24))};
    // This computer connects automatically, so a file must not set its command or address.
    if (target.name == localTargetName || target.isLocal()) {
        return {.rootAccess = target.rootAccess, .timeout = target.timeout};
    }
    return target;
}

/// The run or experiment may be resumed from another working directory.
Target withFullPaths(Target target) {
    for (std::string* file :
         {&target.identityFile, &target.knownHostsFile, &target.sshConfigFile, &target.agentFile}) {
        if (!file->empty() && !file->starts_with("~/")) {
            *file = std::filesystem::absolute(*file);
        }
    }
    return target;
}

/// For a row that also has the current address of its saved target, as the board may have moved.
Target movedTargetIn(Query& row) {
    Target target = targetIn(row);
    if (!target.isLocal() && !row.isColumnNull("saved")) {
        target.address = row.text("saved");
    }
    return target;
}

/// Completes a statement that ends inside its list of columns. The values are for those columns.
/// Returns the number of rows added.
int insertTarget(SQLite::Database& database, std::string statement, const Target& target,
                 const auto&... values) {
    statement += "name, address, identity_file, known_hosts, ssh_config, agent_file, root_access, "
                 "allow_ssh_rsa, patience_ns) VALUES (" +
                 join(std::vector<std::string>(sizeof...(values) + 9, "?"), ", ") + ')';
    return executeSql(database, statement, values..., target.name, target.address,
                      target.identityFile, target.knownHostsFile, target.sshConfigFile,
                      target.agentFile, nameIn(rootAccessNames, target.rootAccess),
                      target.allowSshRsa, target.timeout);
}

} // namespace

std::vector<Target> TargetStore::targets() {
    Query row(sql(), "SELECT * FROM targets ORDER BY name COLLATE NOCASE");
    std::vector<Target> targets;
    while (row.executeStep()) {
        targets.push_back(targetIn(row));
    }
    return targets;
}

void TargetStore::writeDetachment(std::int64_t id, const Detachment& detachment) {
    insertTarget(sql(), "INSERT INTO detached_runs (run, folder, ",
                 withFullPaths(detachment.target), id, detachment.folder);
}

std::optional<Detachment> TargetStore::readDetachment(std::int64_t id) {
    Query row(sql(),
              "SELECT d.*, t.address AS saved FROM detached_runs d LEFT "
              "JOIN targets t USING (name) WHERE run = ?",
              id);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return Detachment{movedTargetIn(row), printable(row.text("folder"))};
}

void TargetStore::writeExperimentTargets(std::int64_t id, const std::vector<Target>& targets) {
    for (const Target& target : targets) {
        insertTarget(sql(), "INSERT INTO experiment_targets (experiment, ", withFullPaths(target),
                     id);
    }
}

std::vector<Target> TargetStore::readExperimentTargets(std::int64_t id) {
    Query row(sql(),
              "SELECT e.*, t.address AS saved FROM experiment_targets e "
              "LEFT JOIN targets t USING (name) WHERE experiment = ?",
              id);
    std::vector<Target> targets;
    while (row.executeStep()) {
        targets.push_back(movedTargetIn(row));
    }
    return targets;
}

void TargetStore::saveTarget(const Target& target, const std::string& oldName) {
    WriteTransaction transaction(sql());
    executeSql(sql(), "DELETE FROM targets WHERE name = ?", oldName);
    executeSql(sql(), "UPDATE OR REPLACE requirements SET target = ? WHERE target = ?", target.name,
               oldName);
    if (insertTarget(sql(), "INSERT OR IGNORE INTO targets (", target) == 0) {
        throw usageFailure("target-exists",
                           "There is already a target named " + inQuotes(target.name) + ".",
                           "Choose another name.");
    }
    transaction.commit();
}

void TargetStore::deleteTarget(const std::string& name) {
    executeSql(sql(), "DELETE FROM targets WHERE name = ?", name);
    saveRequirement(name, {});
}

std::map<std::string, Requirement> TargetStore::requirements() {
    Query row(sql(), "SELECT target, requirement FROM requirements");
    std::map<std::string, Requirement> all;
    while (row.executeStep()) {
        all[row.text(0)] = parseRequirement(row.text(1));
    }
    return all;
}

void TargetStore::saveRequirement(const std::string& target, const Requirement& requirement) {
    if (requirement.isEmpty()) {
        executeSql(sql(), "DELETE FROM requirements WHERE target = ?", target);
    } else {
        executeSql(sql(), "REPLACE INTO requirements VALUES (?, ?)", target,
                   requirementJson(requirement));
    }
}

} // namespace latlab
