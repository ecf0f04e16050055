// Keeps other programs from taking this one's open database for abandoned.
//
// SQLite shows that a file is in use with POSIX locks, and a process loses those whenever it closes
// any descriptor of the file: a file dialog does, to find a file's type. The next program to leave
// would then delete the write-ahead log under us. These locks, on the same bytes, belong to their
// own descriptors.
#pragma once

#include "agent/common/util/descriptor.h"

#include <string>

namespace latlab {

class OpenGuard {
public:
    /// Call this after the first read, and only in WAL mode: otherwise it would block writers.
    void hold(const std::string& databasePath);
    /// Call this before the database is closed, so that the last program can clean up the log.
    void release();

private:
    Descriptor m_database;
    Descriptor m_sharedMemory;
};

} // namespace latlab
