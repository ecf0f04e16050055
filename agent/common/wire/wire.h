// Messages as lines of JSON, without the line end.
#pragma once

#include "agent/common/wire/messages.h"

namespace latlab {

std::string encodeRequest(const Request& request);
std::string encodeMessage(const AgentMessage& message);

/// Both throw the failure "protocol-error" for a line that is not a valid message. They ignore
/// unknown fields, and pass all text through printable().
Request decodeRequest(std::string_view line);
AgentMessage decodeMessage(std::string_view line);

} // namespace latlab
