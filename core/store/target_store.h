// The saved targets, and how to reach those of detached runs and experiments, without passwords.
#pragma once

#include "core/model/requirement.h"
#include "core/model/run.h"
#include "core/store/database.h"

namespace latlab {

class TargetStore : public Store {
public:
    using Store::Store;

    std::vector<Target> targets();
    /// Replaces the target that was saved as `oldName`, if any.
    void saveTarget(const Target& target, const std::string& oldName = {});
    void deleteTarget(const std::string& name);

    /// By the target's name.
    std::map<std::string, Requirement> requirements();
    void saveRequirement(const std::string& target, const Requirement& requirement);

    void writeDetachment(std::int64_t id, const Detachment& detachment);
    std::optional<Detachment> readDetachment(std::int64_t id);
    void writeExperimentTargets(std::int64_t id, const std::vector<Target>& targets);
    std::vector<Target> readExperimentTargets(std::int64_t id);
};

} // namespace latlab
