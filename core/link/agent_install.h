// Puts the right agent on a board that has nothing but a shell.
#pragma once

#include "core/model/target.h"
#include "core/util/channel.h"

namespace latlab {

/// For a link that cannot give a command much input. Returns the board's error output.
using Uploader = std::function<std::string(const std::string& path, const std::string& bytes)>;

/// Returns the agent's path on the board, once the file there is known to equal ours. It uploads
/// only if the file differs, into the first folder that is private and allows execution.
std::string installAgent(Transport& transport, const Target& target, const Dialogue& dialogue,
                         const Uploader& uploader = {});

} // namespace latlab
