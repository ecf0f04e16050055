// latlab require, and the stored requirement as the other subcommands' default
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/store/target_store.h"
#include "core/util/lists.h"

#include <QFileInfo>
#include <iostream>

namespace latlab::cli {
namespace {

Requirement requirementIn(const Options& options) {
    if (!QFileInfo::exists(QString::fromStdString(options.database))) { // do not create it
        return {};
    }
    DatabaseThread database(options.database);
    return await(database, [&](TargetStore store) { return store.requirements()[options.target]; });
}

} // namespace

Requirement typedRequirement(const Options& options) {
    return {options.interval, options.deadline,      options.cpus,
            options.priority, options.loads,         options.process,
            options.keptIrqs, options.allowedMisses, options.devices};
}

Requirement storedRequirement(const Options& options,
                              const std::function<Requirement(const Requirement&)>& usedPart) {
    Requirement stored =
        options.ignoresRequirement ? Requirement() : usedPart(requirementIn(options));
    if (stored.isEmpty()) {
        return stored;
    }
    // The file may be someone else's, and must not choose a command to run.
    if (options.database != defaultDatabasePath() &&
        loadWith(transformed(stored.loads, parseLoad), &LoadTraits::runsCommand) != nullptr) {
        throw usageFailure("stored-command",
                           "The requirement in " + printable(options.database) +
                               " has a load that runs a command.",
                           "Read it with \"latlab require\", and give the loads with --load. Or "
                           "pass --no-requirement.");
    }
    std::cerr << wrapped("The defaults are from the requirement of " + displayName(options.target) +
                             ": " + valuesText(stored) + ".",
                         0);
    return stored;
}

int requireCommand(const Options& options) {
    const Requirement typed = typedRequirement(options);
    const Requirement requirement =
        checkedRequirement(typed.over(options.clears ? Requirement() : requirementIn(options)));
    if (options.clears || !typed.isEmpty()) {
        DatabaseThread database(options.database);
        await(database, [&](TargetStore store) {
            chosenTarget(options, store.targets()); // refuses a name that is no target's
            store.saveRequirement(options.target, requirement);
            return true;
        });
    }
    if (options.json) {
        std::cout << dumped(Json::parse(requirementJson(requirement)), 2) << '\n';
        return status::done;
    }
    std::cout << displayName(options.target) << ": "
              << (requirement.isEmpty() ? "no requirement is stated" : requirementText(requirement))
              << '\n';
    for (const std::string& load : requirement.loads) {
        std::cout << (load.find(':') == std::string::npos ? ""
                                                          : "  --load " + shellWord(load) + '\n');
    }
    return status::done;
}

} // namespace latlab::cli
