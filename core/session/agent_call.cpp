#include "core/session/agent_call.h"

#include <QTimer>

namespace latlab {
namespace {

class AgentCall : public QObject {
public:
    AgentCall(Connection& connection, QObject* asker, Request::Body request,
              std::function<void(const Reply&)> done, OnFailure failed)
        : QObject(asker), m_connection(connection), m_request(std::move(request)),
          m_done(std::move(done)), m_failed(std::move(failed)) {
        connection.open();
        connect(&connection, &Connection::changed, this, &AgentCall::followConnection);
        connect(&connection, &Connection::received, this, &AgentCall::receive);
        followConnection();
    }

private:
    void followConnection() {
        using namespace std::chrono_literals;
        const auto state = m_connection.state();
        if (state == Connection::State::Ready && m_id == 0) {
            m_id = m_connection.send(std::move(m_request));
            const auto console = consoleAt(m_connection.target().address);
            const Nanoseconds limit =
                std::max<Nanoseconds>(m_connection.target().timeout * 6, 1min) +
                (console ? 1'000'000s / console->bytesPerSecond() : 0s);
            QTimer::singleShot(std::chrono::ceil<std::chrono::milliseconds>(limit), this, [this] {
                finish({m_id, protocolError("The agent is there, but does not answer.")});
            });
        } else if (state == Connection::State::Closed || state == Connection::State::Failed) {
            finish({m_id, m_connection.failure().value_or(brokenFailure(
                              "disconnected", "The target was disconnected.", "Connect again."))});
        }
    }

    void receive(const AgentMessage& message) {
        const auto* reply = std::get_if<Reply>(&message);
        if (reply != nullptr && m_id != 0 && reply->id == m_id) {
            finish(*reply);
        }
    }

    void finish(const Reply& reply) {
        if (!std::exchange(m_finished, true)) {
            deleteLater();
            // Moved out first, since a handler may destroy the asker and this object with it.
            const auto done = std::move(m_done);
            const auto failed = std::move(m_failed);
            reply.failure ? failed(*reply.failure) : done(reply);
        }
    }

    Connection& m_connection;
    Request::Body m_request;
    std::function<void(const Reply&)> m_done;
    OnFailure m_failed;
    std::int64_t m_id = 0;
    bool m_finished = false;
};

} // namespace

void callAgent(Connection& connection, QObject* asker, Request::Body request,
               std::function<void(const Reply&)> done, OnFailure failed) {
    new AgentCall(connection, asker, std::move(request), std::move(done), std::move(failed));
}

} // namespace latlab
