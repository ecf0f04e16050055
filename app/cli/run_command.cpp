// latlab run
#include "agent/protocol/catalog_outside.h"
#include "app/cli/commands.h"
#include "app/cli/following.h"
#include "core/formats/run_line.h"

namespace latlab::cli {
namespace {

/// The run goes to its own target, unless another is named.
RunRequest repeatFrom(Options& options) {
    Library library(existingDatabase(options));
    const Run run = await(library, [&](Store& store) {
        return store.loadRun(store.findRun(options.run), Store::Detail::Totals);
    });
    RunRequest request = repeatOf(run);
    const char* risk = std::ranges::count(request.plan.loads, "command", &LoadPlan::name) > 0
                           ? "run its command unseen."
                       : isPaired(request.plan.settings) ? "trust its peer, address and devices."
                                                         : nullptr;
    if (run.received && (!options.targetGiven || risk != nullptr)) { // a file must not decide these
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

} // namespace

Preset chosenPreset(const Options& options) {
    if (options.preset.empty()) {
        return {.test = options.test};
    }
    Library library(options.database);
    return await(library,
                 [&](Store& store) { return findPreset(store.presets(), options.preset); });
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
    RunRequest request =
        options.run.empty()
            ? withTestOptions(chosenPreset(options), options).request({}, options.name)
            : repeatFrom(options);
    request.detached = options.detach;
    request.recordFolder = options.recordFolder;
    LiveBlock live;
    Session session(options, [&] { live.clear(); });
    RunController controller(session.connection, session.library, std::move(request));
    if (options.detach) {
        controller.leave();
    }
    const int signal = follow(controller, session, live, [&] { controller.stop(); });
    return conclude(controller, session.connection, signal, options.json);
}

} // namespace latlab::cli
