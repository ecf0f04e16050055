// Records conditions during a run: temperature, CPU frequency and relevant kernel messages.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/messages.h"

namespace latlab::agent {

class Conditions {
public:
    Conditions(const CpuList& measured, bool withSensors);

    [[nodiscard]] bool readsKernelLog() const { return static_cast<bool>(m_log); }

    /// Adds the messages since the last call, with the current time.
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
