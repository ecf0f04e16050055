// A target as the rest of the program sees it. A thread of its own holds the link; everything here
// returns at once, and every signal arrives on the thread that owns this object.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/model/practice_spec.h"
#include "core/util/dialogue.h"
#include "core/util/mailbox.h"

#include <QObject>
#include <QPointer>
#include <memory>

namespace latlab {

class Connection : public QObject {
    Q_OBJECT

public:
    enum class State { Closed, Connecting, Ready, Failed };

    explicit Connection(Target target, QObject* parent = nullptr);
    ~Connection() override;

    [[nodiscard]] const Target& target() const { return m_target; }
    [[nodiscard]] State state() const { return m_state; }
    /// The step under way, or the one that failed.
    [[nodiscard]] Step step() const { return m_step; }
    [[nodiscard]] const Preparation& preparation() const { return m_preparation; }
    /// As the target last gave them, on connecting or in a survey.
    [[nodiscard]] const Facts& facts() const { return m_facts; }
    /// The ids of the findings in the target's last check, and so of the devices that it has.
    [[nodiscard]] const std::vector<std::string>& findingIds() const { return m_findingIds; }
    void noteFindings(std::vector<std::string> ids) { m_findingIds = std::move(ids); }
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }

    /// Does nothing if it is open or opening.
    void open();
    void close();
    /// Drops the link, and opens another. A practice board can boot in another way this once.
    void reopen(const std::optional<PracticeSpec>& once = {});
    /// Whether the user has declined a question since it was last opened.
    [[nodiscard]] bool wasDeclined() const { return m_declined; }

    /// Returns the id that the reply will carry.
    std::int64_t send(Request::Body body);
    /// Connecting waits for this call after each asked().
    void answer(Answer answer);
    /// Forwards the other connection's questions to whoever answers those of this one.
    void askFor(Connection& other);

signals:
    void changed();
    void asked(const latlab::Question& question);
    void received(const latlab::AgentMessage& message);

private:
    struct Line;

    void work(const std::shared_ptr<Line>& line, const std::stop_token& cancel);
    void post(const std::shared_ptr<Line>& line, std::function<void()> action);
    void deliver(const AgentMessage& message);
    void retire();
    void become(State state);

    const Target m_target;
    State m_state = State::Closed;
    Step m_step = Step::Reach;
    Preparation m_preparation;
    Facts m_facts;
    std::vector<std::string> m_findingIds;
    std::optional<Failure> m_failure;
    std::int64_t m_lastRequestId = 0;
    bool m_declined = false;
    QPointer<Connection> m_askingFor;
    Mailbox m_mailbox;
    std::shared_ptr<Line> m_line;
    /// Cancelled, and joined later so that closing never waits.
    std::vector<std::shared_ptr<Line>> m_retired;
};

} // namespace latlab
