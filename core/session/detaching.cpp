#include "core/session/detaching.h"

#include "agent/common/util/text.h"
#include "core/model/run_labels.h"

namespace latlab {

std::optional<Failure> whyNotDetached(const RunRequest& request, const Target& target) {
    if (target.isPractice()) {
        return usageFailure(
            "cannot-detach",
            "A practice board is switched off with the lab, so its runs cannot be detached.",
            "Stay connected for this run.");
    }
    if (loadWith(request.plan.loads, &LoadTraits::needsDesktop) != nullptr) {
        return usageFailure(
            "cannot-detach",
            "The network load comes from this computer, so the run cannot be detached.",
            "Stay connected, or send traffic from another machine.");
    }
    if (request.plan.traits().needsPeer) {
        return usageFailure(
            "cannot-detach",
            "The lab coordinates the two ends of this test, so it cannot be detached.",
            "Stay connected for this run.");
    }
    const std::string& folder = request.recordFolder;
    if (!folder.empty() && (!folder.starts_with('/') || printable(folder, 1000) != folder)) {
        return usageFailure(
            "bad-record-folder",
            inQuotes(folder) + " is not the full path of a folder on the target.",
            "Write it like /var/tmp, or leave it out to keep the record in memory.");
    }
    return std::nullopt;
}

bool isLong(const RunPlan& plan) {
    const Settings& settings = plan.settings;
    return static_cast<double>(settings.nsOf(key::duration)) +
               static_cast<double>(settings.valueOr(key::loops, 0)) *
                   static_cast<double>(settings.nsOf(key::interval)) >
           600e9;
}

std::optional<Warning> logoutWarning(const Facts& facts) {
    const std::string unit = fact(facts, "ended_at_logout");
    if (unit.empty()) {
        return std::nullopt;
    }
    return Warning{"ends-at-logout",
                   unit == "session" ? "This target's logind kills a user's processes at logout, "
                                       "so the run will end when you log out or the link drops. "
                                       "Set KillUserProcesses=no in /etc/systemd/logind.conf there."
                   : unit == "user"
                       ? "The run will end when this user's last login does. \"loginctl "
                         "enable-linger\" on the target prevents that."
                       : "systemd will end the run with the SSH connection that started it. Set "
                         "KillMode=process in " +
                             unit + " on the target."};
}

Failure whyRecordIsGone(const Run& run, const Target& asked, const Facts& facts) {
    const auto same = [&](const char* name) { return fact(facts, name) == fact(run.facts, name); };
    if (!same("uid")) {
        return targetFailure("not-your-run",
                             "Only the user who started a run can attach to it. That was user " +
                                 fact(run.facts, "uid") + " on the target, and this is user " +
                                 fact(facts, "uid") + ".",
                             "Log in as that user, with root access if it had that.");
    }
    if (asked.name != run.target || !same("hostname")) {
        return targetFailure("no-record",
                             displayName(asked.name) + " has no record of run " +
                                 std::to_string(run.id) +
                                 ", and may not be the board that it ran on.",
                             "Name that board with --target, or abandon the run.");
    }
    if (run.detached && !run.detached->folder.empty()) {
        return targetFailure(
            "no-record",
            "The record of run " + std::to_string(run.id) + " is not in " +
                inQuotes(run.detached->folder) + " on the target" +
                (same("boot_id") ? "." : ", which has rebooted."),
            "If that is a disk, mount it and try again. Otherwise abandon the run.");
    }
    return same("boot_id") ? brokenFailure("record-gone",
                                           "The run's record is no longer on the target. Another "
                                           "desktop has collected it, or it was deleted.",
                                           "The data received so far is kept.")
                           : targetRebooted();
}

void markDetached(Run& run, const Target& target, const std::string& folder) {
    run.detached = {target, folder};
    if (!hasEnd(run.plan)) {
        run.plan.settings.set(key::duration, detachedLength);
        run.warnings.push_back(
            {"given-an-end", "A detached run always has an end, so this one stops after " +
                                 exactTime(detachedLength) + ". Set a duration to change that."});
    }
    if (const auto warning = logoutWarning(run.facts)) {
        run.warnings.push_back(*warning);
    }
}

RunRequest requestBehind(const Start& start, const std::string& folder) {
    RunRequest request{start.plan, start.ticket.deadline, checkedName(start.ticket.name), true,
                       folder};
    request.plan.settings = completeSettings(findTest(start.plan.test), start.plan.settings);
    if (start.ticket.givenAnEnd) {
        request.plan.settings.set(key::duration, {});
    }
    return request;
}

} // namespace latlab
