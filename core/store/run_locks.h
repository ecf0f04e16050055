// Tells a run that is being written from one whose program died.
//
// The writer locks one byte, at the run's id, in a file beside the database. The kernel drops the
// lock however the writer ends, so no clock or process number has to be trusted.
#pragma once

#include "agent/common/util/descriptor.h"

#include <cstdint>
#include <string>

namespace latlab {

class RunLocks {
public:
    explicit RunLocks(const std::string& databasePath);

    void claim(std::int64_t run);
    void release(std::int64_t run);
    /// Whether anyone holds the lock, this object included.
    [[nodiscard]] bool isClaimed(std::int64_t run) const;

private:
    std::string m_path;
    Descriptor m_file;
};

} // namespace latlab
