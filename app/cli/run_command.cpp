// latlab run
#include "app/cli/commands.h"
#include "app/cli/following.h"
#include "core/store/preset_store.h"
#include "core/text/run_line.h"

namespace latlab::cli {
namespace {

/// Repeats a run on its original target, unless the options name another.
RunRequest repeatFrom(Options& options) {
    const Run run = loadNamedRun(existingDatabase(options), options.run);
    RunRequest request = repeatOf(run);
    const char* risk = request.plan.runsCommand() ? "run its command before you have read it."
                       : request.plan.traits().asksDevice ? "trust its address or its device."
                       : request.plan.traits().needsPeer  ? "trust its peer, address and devices."
                                                          : nullptr;
    // A run from a file must not choose the target, a command or a peer.
    if (run.received && (!options.targetGiven || risk != nullptr)) {
        throw usageFailure(
            "not-repeatable",
            "Run " + std::to_string(run.id) + " came from a file, so the lab does not " +
                (risk != nullptr ? risk : "trust its target."),
            risk != nullptr
                ? "Read this, and run it if you agree: " + runLine(request, options.target)
                : "Name one with --target.");
    }
    options.target = options.targetGiven ? options.target : run.target;
    if (!options.name.empty()) {
        request.name = makeRunRequest(run.plan.test, {}, {}, "", options.name).name;
    }
    return request;
}

RunRequest requestFrom(const Options& options) {
    const Preset preset = withTestOptions(chosenPreset(options), options);
    const auto usedPart = [&](const Requirement& stored) { return stored.leftOpenBy(preset); };
    return storedRequirement(options, usedPart).appliedTo(preset).request({}, options.name);
}

} // namespace

Preset chosenPreset(const Options& options) {
    if (options.preset.empty()) {
        return {.test = options.test};
    }
    DatabaseThread database(options.database);
    return await(database,
                 [&](PresetStore store) { return findPreset(store.presets(), options.preset); });
}

Preset withTestOptions(Preset preset, const Options& options) {
    TypedSettings typed;
    for (const std::string& assignment : options.settings) {
        addAssignment(typed, assignment);
    }
    preset.settings = preset.settingsWith(typed);
    std::ranges::copy(options.loads, std::back_inserter(preset.loads));
    preset.deadline = options.deadline.empty() ? preset.deadline : options.deadline;
    return preset;
}

int runCommand(Options options) {
    RunRequest request = options.run.empty() ? requestFrom(options) : repeatFrom(options);
    request.detached = options.detach;
    request.recordFolder = options.recordFolder;
    LiveBlock live;
    Session session(options, [&] { live.clear(); });
    RunController controller(session.connection, session.database, request);
    if (options.detach) {
        controller.detach();
    }
    const int signal = follow(controller, session, live, [&] { controller.stop(); });
    return printEnding(controller, session.connection, signal, options.json);
}

} // namespace latlab::cli
