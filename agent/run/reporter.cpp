#include "agent/run/reporter.h"

#include "agent/common/wire/wire.h"
#include "agent/system/clock.h"
#include "agent/system/login.h"

namespace latlab::agent {

Reporter::Reporter(Descriptor connection, UpdateLog log)
    : m_reader(std::make_unique<Caller>(std::move(connection))), m_log(std::move(log)),
      m_heardAtNs(nowNs()) {}

void Reporter::keepRecord(RunRecord& record, Reply description, const RunListener* listener) {
    m_record = &record;
    m_description = std::move(description);
    m_listener = listener;
    m_isSending = listener != nullptr; // otherwise an Attach is on its way
}

std::int64_t Reporter::silenceNs() const {
    return nowNs() - m_heardAtNs;
}

std::vector<Request> Reporter::exchange(std::int64_t waitNs) {
    LineStream::pump(
        {m_reader ? &m_reader->stream : nullptr, m_caller ? &m_caller->stream : nullptr}, waitNs);
    std::vector<Request> requests;
    hearCaller(requests);
    hearReader(requests);
    sendUpdates();
    return requests;
}

void Reporter::hearCaller(std::vector<Request>& requests) {
    if (!m_caller) {
        if (Descriptor socket = m_listener != nullptr ? m_listener->take() : Descriptor()) {
            m_caller = std::make_unique<Caller>(std::move(socket));
        }
        return;
    }
    const auto line = m_caller->stream.take();
    if (!line && !m_caller->stream.ended()) {
        return;
    }
    auto caller = std::move(m_caller);
    const Request request = line ? decodeRequest(*line) : Request();
    if (const auto* asked = std::get_if<Attach>(&request.body)) {
        if (m_reader && m_reader->name != asked->reader) {
            m_reader->stream.send(encodeMessage(RunLost{"was taken over", asked->uuid, true}));
        }
        m_reader = std::move(caller);
        attach(request);
        requests.push_back(request);
    } else if (std::holds_alternative<Stop>(request.body)) {
        caller->stream.send(encodeMessage(Reply{request.id}));
        requests.push_back({0, Stop{}});
    }
}

void Reporter::attach(const Request& request) {
    const auto& asked = std::get<Attach>(request.body);
    m_reader->name = asked.reader;
    m_heardAtNs = nowNs();
    m_description.id = request.id;
    m_description.cursor = m_log.resume(asked.cursor) ? asked.cursor : 0;
    m_log.resume(m_description.cursor);
    m_isSending = true;
    reply(m_description);
}

void Reporter::hearReader(std::vector<Request>& requests) {
    while (const auto line = m_reader ? m_reader->stream.take() : std::nullopt) {
        m_heardAtNs = nowNs();
        Request request = decodeRequest(*line);
        if (const auto* beat = std::get_if<Heartbeat>(&request.body)) {
            m_log.acknowledge(beat->storedCursor);
            if (m_record == nullptr) { // otherwise the connection has answered
                m_reader->stream.send(encodeMessage(Heartbeat{}));
            }
        } else if (std::holds_alternative<Attach>(request.body)) {
            attach(request);
        } else {
            requests.push_back(std::move(request));
        }
    }
    if (m_reader && m_reader->stream.ended()) {
        m_reader.reset();
    }
}

void Reporter::reply(const Reply& reply) {
    if (m_reader) {
        m_reader->stream.send(encodeMessage(reply));
    }
}

std::size_t Reporter::publish(Update update) {
    const bool isLast = update.ending.has_value();
    const std::string line = m_log.append(std::move(update));
    if (m_record != nullptr) {
        isLast ? m_record->rewrite(m_log) : m_record->add(line, m_log);
    }
    m_isSending = m_isSending || isLast;
    sendUpdates();
    return line.size();
}

void Reporter::sendUpdates() {
    while (const std::string* line = m_reader && m_isSending ? m_log.next() : nullptr) {
        m_reader->stream.send(*line);
    }
}

void Reporter::handOver(Nanoseconds timeout) {
    constexpr std::int64_t longestWaitNs = std::int64_t{30} * 24 * 3600 * nsPerSecond;
    std::int64_t limitNs = nowNs() + longestWaitNs;
    const auto isAwaited = [&] {
        return (m_reader && (m_record != nullptr || silenceNs() < timeout.count())) || m_caller ||
               (m_listener != nullptr && !m_record->isSafe());
    };
    while (!(m_isSending && m_log.allStored()) && isAwaited() && nowNs() < limitNs) {
        for (const Request& request : exchange(250 * nsPerMs)) {
            if (!std::holds_alternative<Attach>(request.body)) {
                reply({request.id});
            }
        }
        if (toldToEnd()) { // a shutdown should not wait for us
            limitNs = std::min(limitNs, nowNs() + 2 * nsPerSecond);
        }
    }
    if (m_record != nullptr && m_isSending && m_log.allStored()) {
        m_record->erase();
    }
}

} // namespace latlab::agent
