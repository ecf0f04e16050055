// Names the files and the places in the program that a job's parts refer to, from /proc.
#pragma once

#include "agent/jobs/stint.h"

namespace latlab::agent {

/// The part with its names, but without its place.
JobPart partOf(const Share& share);

/// The file that the thread has open under this descriptor now, or empty text.
std::string fileOf(int tid, std::uint64_t descriptor);

/// Such as "[heap], from control+0x12a4", with the address that addr2line takes. It is empty if the
/// thread is gone.
std::string faultPlaceOf(int tid, const Share& fault);

} // namespace latlab::agent
