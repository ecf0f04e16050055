#include "core/session/connection.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"
#include "core/link/agent_link.h"
#include "core/practice/practice_board.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <sys/eventfd.h>
#include <thread>

namespace latlab {

using namespace std::chrono_literals;

/// What one attempt's thread shares with its owner.
struct Connection::Line {
    std::mutex mutex;
    std::condition_variable_any answered;
    std::vector<Request> outbox;
    std::optional<Answer> answer;
    std::optional<PracticeSpec> practice;
    std::atomic<int> undelivered{0};
    std::atomic<bool> finished{false};
    Descriptor alarm{
        eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)}; ///< Ends the thread's wait for the agent.
    std::jthread thread;

    void wake() const { eventfd_write(alarm.get(), 1); }

    std::vector<Request> takeOutbox() {
        eventfd_t wakings = 0;
        eventfd_read(alarm.get(), &wakings);
        const std::scoped_lock lock(mutex);
        return std::exchange(outbox, {});
    }

    Answer awaitAnswer(const std::stop_token& cancel) {
        std::unique_lock lock(mutex);
        answered.wait(lock, cancel, [this] { return answer.has_value(); });
        return std::exchange(answer, std::nullopt).value_or(std::nullopt);
    }
};

Connection::Connection(Target target, QObject* parent)
    : QObject(parent), m_target(std::move(target)) {}

Connection::~Connection() {
    retire();
    for (const auto& line : m_retired) {
        line->thread.join();
    }
}

void Connection::open() {
    if (m_state != State::Connecting && m_state != State::Ready) {
        reopen();
    }
}

void Connection::reopen(const std::optional<PracticeSpec>& once) {
    retire();
    m_declined = false;
    m_failure.reset();
    m_step = m_target.isLocal() ? Step::Handshake : Step::Reach;
    m_line = std::make_shared<Line>();
    m_line->practice = once;
    m_line->thread =
        std::jthread([this, line = m_line](const std::stop_token& cancel) { work(line, cancel); });
    become(State::Connecting);
}

void Connection::close() {
    retire();
    m_failure.reset();
    become(State::Closed);
}

void Connection::retire() {
    std::erase_if(m_retired, [](const auto& line) {
        const bool finished = line->finished;
        if (finished) {
            line->thread.join();
        }
        return finished;
    });
    if (m_line) {
        m_line->thread.request_stop();
        m_line->wake();
        m_retired.push_back(std::exchange(m_line, nullptr));
    }
}

void Connection::become(State state) {
    m_state = state;
    m_preparation = {};
    emit changed();
}

std::int64_t Connection::send(Request::Body body) {
    ++m_lastRequestId;
    if (m_line) {
        const std::scoped_lock lock(m_line->mutex);
        m_line->outbox.push_back({m_lastRequestId, std::move(body)});
        m_line->wake();
    }
    return m_lastRequestId;
}

void Connection::askFor(Connection& other) {
    connect(&other, &Connection::asked, this, [this, &other](const Question& question) {
        m_askingFor = &other;
        emit asked(question);
    });
    connect(&other, &Connection::changed, this, [this] {
        if (std::exchange(m_askingFor, nullptr)) {
            emit changed(); // which withdraws the question
        }
    });
}

void Connection::answer(Answer answer) {
    if (const auto other = std::exchange(m_askingFor, nullptr)) {
        return other->answer(std::move(answer));
    }
    m_declined = m_declined || !answer;
    if (m_line) {
        const std::scoped_lock lock(m_line->mutex);
        m_line->answer.emplace(std::move(answer));
        m_line->answered.notify_all();
    }
}

void Connection::post(const std::shared_ptr<Line>& line, std::function<void()> action) {
    ++line->undelivered;
    m_mailbox.post([this, line, action = std::move(action)] {
        --line->undelivered;
        if (line == m_line) {
            action();
        }
    });
}

void Connection::deliver(const AgentMessage& message) {
    // Tuning can change the clock source, the governor and the preemption mode while connected.
    if (const auto* reply = std::get_if<Reply>(&message); reply != nullptr && reply->snapshot) {
        const Facts before = m_facts;
        for (auto& [name, value] : m_facts) {
            const auto fresh = reply->snapshot->facts.find(name);
            value = fresh == reply->snapshot->facts.end() ? value : fresh->second;
        }
        if (m_facts != before) {
            emit changed();
        }
    }
    emit received(message);
}

void Connection::work(const std::shared_ptr<Line>& line, const std::stop_token& cancel) {
    const LinkLog log(m_target);
    const auto enter = [&](Step step) {
        log.note(std::string("Step: ") + nameIn(stepNames, step));
        post(line, [this, step] {
            m_step = step;
            emit changed();
        });
    };
    const auto tell = [&](const Preparation& preparation) {
        post(line, [this, preparation] {
            m_preparation = preparation;
            emit changed();
        });
    };
    const auto ask = [&](const Question& question) {
        log.note(question.fingerprint.empty()
                     ? "Asking the user"
                     : "Asking the user about the host key " + question.fingerprint);
        post(line, [this, question] { emit asked(question); });
        return line->awaitAnswer(cancel);
    };
    const auto fail = [&](const Failure& failure) {
        log.note("Failed (" + failure.id + "): " + failure.message);
        post(line, [this, failure] {
            m_failure = failure;
            become(State::Failed);
        });
    };
    try {
        const Dialogue dialogue{enter, ask, cancel, tell};
        std::optional<PracticeBoard> board;
        if (const auto spec = practiceAt(m_target.address)) {
            board.emplace(line->practice.value_or(*spec), dialogue);
        }
        AgentLink link(board ? board->reach(m_target) : m_target, dialogue);
        if (board) {
            board->forgetKeys();
        }
        post(line, [this, facts = link.facts()] {
            m_facts = facts;
            become(State::Ready);
        });
        link.wakeOn(line->alarm.get());
        for (auto outbox = line->takeOutbox(); !cancel.stop_requested();
             outbox = line->takeOutbox()) {
            for (const Request& request : outbox) {
                link.send(request);
            }
            if (board) {
                board->tend();
            }
            auto message = link.receive(board || !line->alarm ? 20ms : 1s);
            if (message && !std::holds_alternative<Heartbeat>(*message)) {
                post(line, [this, message = std::move(*message)] { deliver(message); });
            }
            // A flood of messages from the agent must not starve the window's own events.
            if (line->undelivered > 300) {
                std::this_thread::sleep_for(50ms);
            }
        }
    } catch (const Failure& failure) {
        fail(failure);
    } catch (const std::exception& error) {
        fail(targetFailure("link-error", "The link failed: " + printable(error.what()) + ".",
                           "Connect again."));
    }
    line->finished = true;
}

} // namespace latlab
