// Whether runs did the same work, so that a difference between them says something about the
// target.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// A sentence with the first reason against that, or empty text. The runs may differ in their
/// length, their target and their tuning.
std::string whyNotComparable(std::span<const Run> runs);

} // namespace latlab
