#include "core/link/slow_link.h"

#include <algorithm>

namespace latlab {

void SlowLink::add(Request request) {
    if (auto* start = std::get_if<Start>(&request.body)) {
        start->ticket.bytesPerSecond = m_console.bytesPerSecond();
        // A pendulum is there to be watched, and the two ends of a pair follow each other.
        start->ticket.silent =
            m_console.silent && !start->pairing && !start->plan.traits().sendsFrames;
    }
    m_waiting.push_back(std::move(request));
}

std::optional<Request> SlowLink::next() {
    if (m_surveyId || m_waiting.empty()) {
        return std::nullopt;
    }
    Request request = std::move(m_waiting.front());
    m_waiting.pop_front();
    if (auto* survey = std::get_if<Survey>(&request.body)) {
        m_surveyId = request.id;
        for (const auto& file : m_kernelConfig) {
            survey->knownFiles.push_back(file.first);
        }
    }
    return request;
}

void SlowLink::complete(AgentMessage& message) {
    auto* reply = std::get_if<Reply>(&message);
    if (reply == nullptr || reply->id != m_surveyId) {
        return;
    }
    m_surveyId.reset();
    if (reply->snapshot && !reply->snapshot->threads.empty()) { // otherwise it has only counters
        Snapshot whole = *reply->snapshot;
        whole.files.insert(m_kernelConfig.begin(), m_kernelConfig.end());
        std::ranges::copy_if(
            whole.files, std::inserter(m_kernelConfig, m_kernelConfig.end()), [](const auto& file) {
                return file.first == "/proc/config.gz" || file.first.starts_with("/boot/") ||
                       file.first.starts_with("/lib/modules/");
            });
        reply->snapshot = std::make_shared<const Snapshot>(std::move(whole));
    }
}

} // namespace latlab
