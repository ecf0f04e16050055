// Adapts the requests to a serial console, on which a survey's reply takes seconds.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/model/target.h"

#include <deque>

namespace latlab {

class SlowLink {
public:
    explicit SlowLink(SerialConsole console) : m_console(std::move(console)) {}

    void add(Request request);
    /// The next request that may be sent. None follows a survey before its reply has come, or a run
    /// would begin on a busy line.
    std::optional<Request> next();
    /// Puts the files back that the survey has left out.
    void complete(AgentMessage& message);

private:
    SerialConsole m_console;
    std::deque<Request> m_waiting;
    std::optional<std::int64_t> m_surveyId;
    Facts m_kernelConfig; ///< By its path. It is most of a survey, and does not change.
};

} // namespace latlab
