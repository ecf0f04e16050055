// The supervisor's side of the talk with a desktop: it sends the updates, and hears what is stored.
// A detached run's reporter also keeps the record, and lets connections come and go.
#pragma once

#include "agent/run/line_stream.h"
#include "agent/run/run_record.h"
#include "agent/run/state_folder.h"

#include <memory>

namespace latlab::agent {

class Reporter {
public:
    Reporter(Descriptor connection, UpdateLog log);

    /// The description is the reply to an Attach. A run that goes on has a listener too.
    void keepRecord(RunRecord& record, Reply description, const RunListener* listener);

    /// Moves bytes for at most this long. Returns the requests that are for the run itself; an
    /// Attach among them has been answered.
    std::vector<Request> exchange(std::int64_t waitNs);
    void reply(const Reply& reply);
    void publish(Update update);

    /// After the last update: waits until that is stored or the reader has gone, and for a reader
    /// to come if the record is not safe. Removes the record of a run that is stored.
    void handOver(Nanoseconds patience);

    [[nodiscard]] bool hasReader() const { return m_reader != nullptr; }
    [[nodiscard]] std::int64_t silenceNs() const;

private:
    struct Caller {
        explicit Caller(Descriptor connected)
            : socket(std::move(connected)), stream(socket.get(), socket.get(), maxRequestBytes) {}

        Descriptor socket;
        LineStream stream;
        std::string name; ///< As its Attach gave it.
    };

    void hearCaller(std::vector<Request>& requests);
    void hearReader(std::vector<Request>& requests);
    void attach(const Request& request);
    void sendUpdates();

    std::unique_ptr<Caller> m_reader;
    std::unique_ptr<Caller> m_caller; ///< It has yet to say what it wants.
    UpdateLog m_log;
    RunRecord* m_record = nullptr;
    const RunListener* m_listener = nullptr;
    Reply m_description;
    bool m_isSending = true;
    std::int64_t m_heardAtNs;
};

} // namespace latlab::agent
