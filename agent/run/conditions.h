// What goes on around a run: heat, the CPUs' frequency, and the kernel's messages that bear on it.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/messages.h"

namespace latlab::agent {

class Conditions {
public:
    Conditions(const CpuList& measured, bool withSensors);

    [[nodiscard]] bool readsKernelLog() const { return static_cast<bool>(m_log); }

    /// Adds the messages since the last call, dated now.
    void noteMessages(std::int64_t atNs, Update& update);
    /// Adds the hottest zone's temperature and the slowest measured CPU's frequency, if there are
    /// any.
    void noteSensors(std::int64_t startNs, std::int64_t endNs, Update& update) const;

private:
    std::vector<std::string> m_temperatures;
    std::vector<std::string> m_frequencies;
    Descriptor m_log;
    int m_messages = 0;
};

} // namespace latlab::agent
