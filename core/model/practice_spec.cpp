#include "core/model/practice_spec.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

namespace latlab {

Target PracticeSpec::target() const {
    // A counted board's clock runs fast while it is idle, so the agent's timeout expires early.
    return {.name = std::string("Practice ") + kernel->id + (counted ? "" : ", 2 CPUs"),
            .address = std::string("practice/") + kernel->id + (counted ? "/counted" : "/two-cpus"),
            .timeout = counted ? std::chrono::hours(24) : std::chrono::seconds(60)};
}

std::optional<PracticeSpec> knownPracticeAt(std::string_view address) {
    for (const PracticeKernel& kernel : practiceKernels) {
        for (const PracticeSpec& spec : {PracticeSpec{&kernel, true}, {&kernel, false}}) {
            if (spec.target().address == address) {
                return spec;
            }
        }
    }
    return std::nullopt;
}

std::optional<PracticeSpec> practiceAt(const std::string& address) {
    if (auto spec = knownPracticeAt(address); spec || !Target{.address = address}.isPractice()) {
        return spec;
    }
    throw usageFailure("bad-address", "There is no practice board " + inQuotes(address) + ".",
                       "Write practice/KERNEL/counted or practice/KERNEL/two-cpus, with none, "
                       "voluntary, full or rt for KERNEL.");
}

} // namespace latlab
