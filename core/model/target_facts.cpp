#include "core/model/target_facts.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {

std::string hypervisorOf(const Facts& facts) {
    if (std::string signature = fact(facts, "hypervisor"); !signature.empty()) {
        return signature.starts_with("KVM") ? "KVM" : signature;
    }
    const std::string maker = fact(facts, "system_vendor") + ' ' + fact(facts, "system_product") +
                              ' ' + fact(facts, "board_model");
    for (const char* name : {"QEMU", "KVM", "VMware", "Virtual Machine", "dummy-virt"}) {
        if (contains(maker, name)) {
            return name;
        }
    }
    return {};
}

std::string kernelType(const Facts& facts) {
    const std::string version = fact(facts, "kernel_version");
    const auto words = split(version, ' ');
    const auto says = [&](const char* word) { return std::ranges::count(words, word) > 0; };
    if (fact(facts, "realtime") == "1" || says("PREEMPT_RT") || contains(version, "PREEMPT RT ")) {
        return "PREEMPT_RT";
    }
    if (says("PREEMPT_DYNAMIC")) {
        const std::string modes = fact(facts, "preempt"); // "none (voluntary) full"
        const auto open = modes.find('(');
        return open == std::string::npos
                   ? "PREEMPT_DYNAMIC"
                   : "PREEMPT_DYNAMIC " + modes.substr(open, modes.find(')', open) - open + 1);
    }
    if (says("PREEMPT")) {
        return "PREEMPT";
    }
    return version.empty() ? "Unknown kernel" : "Not preemptible";
}

std::string shortKernelType(const Facts& facts) {
    const std::string type = kernelType(facts);
    const auto open = type.find('(');
    return open == std::string::npos ? type
                                     : "preempt=" + type.substr(open + 1, type.size() - open - 2);
}

std::string kernelText(const Facts& facts) {
    const std::string release = fact(facts, "kernel_release");
    return fact(facts, "kernel_version").empty() ? release : release + ", " + kernelType(facts);
}

CpuList usableCpusOf(const Facts& facts) {
    return cpusInList(fact(facts, "cpus_usable")).value_or(CpuList());
}

bool isEmulated(const Facts& facts) {
    return fact(facts, "hypervisor") == "TCGTCGTCGTCG";
}

std::vector<Warning> warningsAbout(const Facts& facts) {
    std::vector<Warning> warnings;
    if (isEmulated(facts)) {
        warnings.push_back({"virtual-machine", "The target is emulated by QEMU. Its results show "
                                               "how the kernel behaves, not any real hardware."});
    } else if (const std::string hypervisor = hypervisorOf(facts); !hypervisor.empty()) {
        warnings.push_back(
            {"virtual-machine", "The target is a virtual machine (" + hypervisor +
                                    "), so its host's delays are included in the results."});
    }
    const auto resolutionNs = parseInteger(fact(facts, "timer_resolution_ns")).value_or(0);
    if (resolutionNs > 1000) {
        warnings.push_back(
            {"coarse-timers", "The kernel's timers tick only every " +
                                  roundedTime(static_cast<double>(resolutionNs)) +
                                  ", which adds to every sample. Enable CONFIG_HIGH_RES_TIMERS."});
    }
    return warnings;
}

std::vector<std::pair<std::string, std::string>> describeTarget(const Facts& facts) {
    const std::string uid = fact(facts, "uid");
    std::vector<std::pair<std::string, std::string>> lines{
        {"Host name", fact(facts, "hostname")},
        {"Kernel", kernelText(facts)},
        {"Board", fact(facts, "board_model")},
        {"Processor", fact(facts, "cpu_model")},
        {"Architecture", fact(facts, "machine")},
        {"Usable CPUs",
         (usableCpusOf(facts).size() == 1 ? "only CPU " : "") + fact(facts, "cpus_usable")},
        {"Isolated CPUs", fact(facts, "cpus_isolated")},
        {"Clock source", fact(facts, "clocksource")},
        {"Governor", fact(facts, "governor")},
        {"Agent runs as", uid == "0"    ? "root"
                          : uid.empty() ? ""
                                        : "user " + uid}};
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    return lines;
}

} // namespace latlab
