// The saved targets, and the ways back to those of detached runs and experiments. No password is
// among what is saved.
#include "agent/protocol/text.h"
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>
#include <algorithm>
#include <array>
#include <filesystem>

namespace latlab {
namespace {

constexpr std::array<const char*, 3> rootAccessNames{"none", "sudo", "pkexec"};

RootAccess rootAccessNamed(const std::string& name) {
    const auto* found = std::ranges::find(rootAccessNames, name);
    return found == rootAccessNames.end()
               ? RootAccess::None
               : static_cast<RootAccess>(found - rootAccessNames.begin());
}

Target targetIn(SQLite::Statement& row) {
    const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
    Target target{printable(text("name")),
                  text("address"),
                  text("identity_file"),
                  text("known_hosts"),
                  text("ssh_config"),
                  text("agent_file"),
                  rootAccessNamed(text("root_access")),
                  row.getColumn("allow_ssh_rsa").getInt() != 0,
                  std::clamp<Nanoseconds>(Nanoseconds(row.getColumn("patience_ns").getInt64()),
                                          std::chrono::seconds(1), std::chrono::hours(24))};
    // This computer is connected unasked, so a file must not say what to run or whom to call.
    if (target.name == localTargetName || target.isLocal()) {
        return {.rootAccess = target.rootAccess, .patience = target.patience};
    }
    return target;
}

/// It may be taken up again from another folder.
Target withFullPaths(Target target) {
    for (std::string* file :
         {&target.identityFile, &target.knownHostsFile, &target.sshConfigFile, &target.agentFile}) {
        if (!file->empty() && !file->starts_with("~/")) {
            *file = std::filesystem::absolute(*file);
        }
    }
    return target;
}

/// For a row that has the address of the saved target of its name, since the board may have moved.
Target movedTargetIn(SQLite::Statement& row) {
    Target target = targetIn(row);
    if (!target.isLocal() && !row.isColumnNull("saved")) {
        target.address = row.getColumn("saved").getString();
    }
    return target;
}

/// To the first nine parameters.
void bindTarget(SQLite::Statement& insert, const Target& target) {
    SQLite::bind(insert, target.name, target.address, target.identityFile, target.knownHostsFile,
                 target.sshConfigFile, target.agentFile,
                 rootAccessNames.at(static_cast<std::size_t>(target.rootAccess)),
                 target.allowSshRsa ? 1 : 0, std::int64_t{target.patience.count()});
}

} // namespace

std::vector<Target> Store::targets() {
    SQLite::Statement row(*m_database, "SELECT * FROM targets ORDER BY name COLLATE NOCASE");
    std::vector<Target> targets;
    while (row.executeStep()) {
        targets.push_back(targetIn(row));
    }
    return targets;
}

void Store::writeDetachment(std::int64_t id, const Detachment& detachment) {
    SQLite::Statement insert(
        *m_database, "INSERT INTO detached_runs (name, address, identity_file, known_hosts, "
                     "ssh_config, agent_file, root_access, allow_ssh_rsa, patience_ns, run, "
                     "folder) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, :run, :folder)");
    bindTarget(insert, withFullPaths(detachment.target));
    insert.bind(":run", id);
    insert.bind(":folder", detachment.folder);
    insert.exec();
}

std::optional<Detachment> Store::readDetachment(std::int64_t id) {
    SQLite::Statement row(*m_database, "SELECT d.*, t.address AS saved FROM detached_runs d LEFT "
                                       "JOIN targets t USING (name) WHERE run = ?");
    row.bind(1, id);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return Detachment{movedTargetIn(row), printable(row.getColumn("folder").getString())};
}

void Store::writeExperimentTargets(std::int64_t id, const std::vector<Target>& targets) {
    for (const Target& target : targets) {
        SQLite::Statement insert(
            *m_database, "INSERT INTO experiment_targets (name, address, identity_file, "
                         "known_hosts, ssh_config, agent_file, root_access, allow_ssh_rsa, "
                         "patience_ns, experiment) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, :id)");
        bindTarget(insert, withFullPaths(target));
        insert.bind(":id", id);
        insert.exec();
    }
}

std::vector<Target> Store::readExperimentTargets(std::int64_t id) {
    SQLite::Statement row(*m_database, "SELECT e.*, t.address AS saved FROM experiment_targets e "
                                       "LEFT JOIN targets t USING (name) WHERE experiment = ?");
    row.bind(1, id);
    std::vector<Target> targets;
    while (row.executeStep()) {
        targets.push_back(movedTargetIn(row));
    }
    return targets;
}

void Store::saveTarget(const Target& target, const std::string& oldName) {
    WriteTransaction transaction(*m_database);
    deleteTarget(oldName);
    SQLite::Statement insert(*m_database,
                             "INSERT OR IGNORE INTO targets (name, address, identity_file, "
                             "known_hosts, ssh_config, agent_file, root_access, allow_ssh_rsa, "
                             "patience_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    bindTarget(insert, target);
    if (insert.exec() == 0) {
        throw usageFailure("target-exists",
                           "There is already a target named " + inQuotes(target.name) + ".",
                           "Choose another name.");
    }
    transaction.commit();
}

void Store::deleteTarget(const std::string& name) {
    SQLite::Statement remove(*m_database, "DELETE FROM targets WHERE name = ?");
    remove.bind(1, name);
    remove.exec();
}

} // namespace latlab
