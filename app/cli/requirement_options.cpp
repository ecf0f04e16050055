// The options that state a requirement, or a part of one.
#include "app/cli/option_definitions.h"

namespace latlab::cli {

void addNoRequirementFlag(CLI::App& command, Options& options) {
    command.add_flag("--no-requirement", options.ignoresRequirement,
                     "Ignore the requirement that is stored for the target");
}

void addIntentOptions(CLI::App& app, Options& options) {
    addValue(app, "--cpus", options.cpus, "LIST",
             "The CPUs for real-time work (default: a suggestion)");
    addValue(app, "--priority", options.priority, "N",
             "The priority of the real-time work (default: 80)");
    addValue(app, "--process", options.process, "NAME|PID", "Check your own program too");
    addRepeated(app, "--keep-irq", options.keptIrqs, "NAME",
                "An interrupt that the work needs; may be repeated");
    addRepeated(app, "--device", options.devices, "NAME",
                "A device in the loop: eth0, /dev/ttyUSB0 or an address; may be repeated");
}

void addRequirementOptions(CLI::App& command, Options& options) {
    addValue(command, "--interval", options.interval, "TIME", "The period of your real-time loop");
    addValue(command, "--deadline", options.deadline, "TIME",
             "The longest wake-up latency that it tolerates");
    addValue(command, "--allow-misses", options.allowedMisses, "TEXT",
             "The misses that it can bear: '2 in a row', '5 in 1000' or none");
    addRepeated(command, "--load", options.loads, "NAME[:key=value,...]",
                "A load that your product will see; may be repeated");
    addIntentOptions(command, options);
}

void addRequireOptions(CLI::App& command, Options& options) {
    addRequirementOptions(command, options);
    command.add_flag("--clear", options.clears, "First forget all that is stored");
}

} // namespace latlab::cli
