// Notices when a measured CPU goes offline, however briefly.
#pragma once

#include "agent/protocol/units.h"

#include <map>

namespace latlab::agent {

class CpuWatch {
public:
    explicit CpuWatch(const CpuList& cpus = {});

    /// Those that are offline now. This is cheap enough for every update.
    [[nodiscard]] CpuList offline() const;
    /// Also those that have been offline since this was made, and are back.
    [[nodiscard]] CpuList everOffline() const;

private:
    CpuList m_cpus;
    std::map<int, std::uint64_t> m_inodes;
};

} // namespace latlab::agent
