// Notices when a measured CPU goes offline, however briefly.
#pragma once

#include "agent/common/util/units.h"

#include <map>

namespace latlab::agent {

class CpuWatch {
public:
    explicit CpuWatch(const CpuList& cpus = {});

    /// The CPUs that are offline now. This is cheap enough for every update.
    [[nodiscard]] CpuList offline() const;
    /// Also includes the CPUs that went offline and came back since this object was created.
    [[nodiscard]] CpuList everOffline() const;

private:
    CpuList m_cpus;
    std::map<int, std::uint64_t> m_inodes;
};

} // namespace latlab::agent
