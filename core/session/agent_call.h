// One request to an agent.
#pragma once

#include "core/session/connection.h"

namespace latlab {

/// Connects if needed, and calls exactly one of the two callbacks, unless the asker has been
/// destroyed by then. A reply with an error is a failure.
void callAgent(Connection& connection, QObject* asker, Request::Body request,
               std::function<void(const Reply&)> done, OnFailure failed);

} // namespace latlab
