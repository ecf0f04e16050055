// The runs that one program follows at once, one on each target, and the detached ones that wait.
#pragma once

#include "core/lab/run_controller.h"
#include "core/lab/target_book.h"

#include <set>

namespace latlab {

class Fleet : public QObject {
    Q_OBJECT

public:
    /// The targets and the library must outlive it.
    Fleet(TargetBook& targets, Library& library);

    /// Throws if that target has a run of ours.
    void start(const std::shared_ptr<Connection>& connection, RunRequest request);
    /// The target's latest, whether or not it has ended, or null.
    [[nodiscard]] std::shared_ptr<RunController> on(const Connection& connection) const;
    [[nodiscard]] bool isMeasuring(const Connection& connection) const;
    [[nodiscard]] bool anyMeasuring() const;

    /// The detached runs that nobody is storing, as last looked up.
    [[nodiscard]] const std::vector<Run>& waiting() const { return m_waiting; }
    [[nodiscard]] const Run* waitingOn(const std::string& target) const;
    void lookForWaiting();
    /// These three are for all the runs of a target, waiting or followed.
    void pickUp(const std::string& target);
    void stop(const std::string& target);
    void giveUp(const std::string& target);

    /// Something else is measuring on these targets. Their runs wait for that.
    void setLent(std::set<std::string> targets);

    /// Leaves the detached runs, and stops the others.
    void leaveAll();

signals:
    /// A run has begun or ended, lost or regained its link, or come to wait.
    void changed();
    /// Once for each run, when its first late sample arrives.
    void missed(const latlab::Run& run);
    void failed(const latlab::Failure& failure);

private:
    struct Watch {
        std::shared_ptr<Connection> connection;
        std::optional<RunController> controller{};
        std::optional<bool> hadMissed{};
        bool wasReconnecting = false;
    };

    enum class Wish { Follow, Stop, GiveUp };

    void wishFor(const std::string& target, Wish wish);
    void adopt(const std::shared_ptr<Watch>& watch);
    void follow(Watch& watch);
    void serveWishes();
    [[nodiscard]] std::shared_ptr<RunController> goingOn(const std::string& target) const;

    TargetBook& m_targets;
    Library& m_library;
    std::vector<std::shared_ptr<Watch>> m_watches;
    std::vector<Run> m_waiting;
    std::set<std::string> m_lent;
    std::map<std::int64_t, Wish> m_wishes; ///< For waiting runs, which a target serves one by one.
};

} // namespace latlab
