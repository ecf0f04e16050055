#include "core/checks/cpu_roles.h"

#include "agent/protocol/catalog_outside.h"
#include "core/checks/target_facts.h"

namespace latlab {

CpuRoles rolesOf(const RunPlan& plan, const Report& report) {
    const auto listed = [&](const char* name) {
        return cpusInList(fact(report.snapshot->facts, name)).value_or(CpuList());
    };
    const CpuList usable = listed("cpus_usable");
    const auto named = [&](const Settings& settings, const CpuList& otherwise) {
        const CpuList cpus = parseCpuList(settings.text("cpus"));
        return cpus.empty() ? otherwise : common(cpus, usable);
    };
    CpuRoles roles{named(plan.settings, usable), {}};
    const bool oneCpu = plan.test == "inversion" || isPaired(plan.settings) ||
                        plan.settings.valueOr<std::string>("source", "") == "rtc";
    if (const auto threads = oneCpu ? 1 : plan.settings.numberOr("threads", 0);
        plan.settings.valueOr("pinned", true) && threads > 0 &&
        threads < std::ssize(roles.measured)) {
        roles.measured.resize(threads);
    }
    for (const LoadPlan& load : plan.loads) {
        const CpuList usual = load.name == "stall" ? roles.measured : listed("cpus_housekeeping");
        roles.loaded = together(roles.loaded, named(load.settings, usual));
    }
    return roles;
}

} // namespace latlab
