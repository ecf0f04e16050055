#include "core/checks/cpu_roles.h"

namespace latlab {

CpuRoles rolesOf(const RunPlan& plan, const Report& report) {
    const auto listed = [&](const char* name) {
        return cpusInList(fact(report.snapshot->facts, name)).value_or(CpuList());
    };
    const CpuList usable = listed("cpus_usable");
    const auto named = [&](const Settings& settings, const CpuList& otherwise) {
        const CpuList cpus = parseCpuList(settings.get(key::cpus));
        return cpus.empty() ? otherwise : common(cpus, usable);
    };
    CpuRoles roles{named(plan.settings, usable), {}};
    const bool oneCpu = plan.traits().usesOneCpu || plan.settings.valueOr(key::source, "") == "rtc";
    if (const auto threads = oneCpu ? 1 : plan.settings.valueOr(key::threads, 0);
        plan.settings.valueOr(key::pinned, true) && threads > 0 &&
        threads < std::ssize(roles.measured)) {
        roles.measured.resize(threads);
    }
    for (const LoadPlan& load : plan.loads) {
        const CpuList usual =
            load.traits().holdsMeasuredCpus ? roles.measured : listed("cpus_housekeeping");
        roles.loaded = together(roles.loaded, named(load.settings, usual));
    }
    return roles;
}

} // namespace latlab
