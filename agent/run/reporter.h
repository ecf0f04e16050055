// The supervisor's side of the link to a desktop: it sends updates and reads acknowledgements. For
// a detached run, it also writes the record and lets desktops connect and disconnect.
#pragma once

#include "agent/run/line_stream.h"
#include "agent/run/run_record.h"
#include "agent/system/state_folder.h"

#include <memory>

namespace latlab::agent {

class Reporter {
public:
    Reporter(Descriptor connection, UpdateLog log);

    /// The description is the reply to an Attach. A run that is still going also has a listener.
    void keepRecord(RunRecord& record, Reply description, const RunListener* listener);

    /// Sends and receives for at most this long. Returns the requests that are for the run itself.
    /// An Attach among them has already been answered.
    std::vector<Request> exchange(std::int64_t waitNs);
    void reply(const Reply& reply);
    /// Returns the size of its line.
    std::size_t publish(Update update);
    /// Sends no update before the last one, unless a desktop attaches.
    void holdUpdates() { m_isSending = false; }

    /// Call it after the last update. Waits until that is stored or the reader has gone. If the
    /// record is not safe, also waits for a reader to attach. Removes the record of a stored run.
    void handOver(Nanoseconds timeout);

    [[nodiscard]] bool hasReader() const { return m_reader != nullptr; }
    [[nodiscard]] std::int64_t silenceNs() const;

private:
    struct Caller {
        explicit Caller(Descriptor socket) : stream(std::move(socket), maxRequestBytes) {}

        LineStream stream;
        std::string name; ///< As its Attach gave it.
    };

    void hearCaller(std::vector<Request>& requests);
    void hearReader(std::vector<Request>& requests);
    void attach(const Request& request);
    void sendUpdates();

    std::unique_ptr<Caller> m_reader;
    std::unique_ptr<Caller> m_caller; ///< A connection that has not sent its request yet.
    UpdateLog m_log;
    RunRecord* m_record = nullptr;
    const RunListener* m_listener = nullptr;
    Reply m_description;
    bool m_isSending = true;
    std::int64_t m_heardAtNs;
};

} // namespace latlab::agent
