// Decides who may use a target. A target takes one job at a time, so each run, experiment or lesson
// step claims its targets here first. Against other programs, the agent has a lock of its own.
#pragma once

#include <QObject>
#include <functional>
#include <list>
#include <memory>

namespace latlab {

class TargetAccess : public QObject {
    Q_OBJECT

public:
    enum class Use {
        Background, ///< A run that goes on while the user works on other targets.
        Foreground  ///< A job that the user has to finish or stop before turning to another target.
    };

    TargetAccess() { connect(this, &TargetAccess::released, this, &TargetAccess::changed); }

    /// The targets are free again once it is reset or destroyed.
    using Claim = std::shared_ptr<void>;

    /// Throws "busy" if one of the targets is in use, or for a second job in the foreground. `stop`
    /// must end the job without losing data.
    [[nodiscard]] Claim claim(std::vector<std::string> targets, Use use,
                              std::function<void()> stop);

    [[nodiscard]] bool isInUse(const std::string& target) const;
    [[nodiscard]] bool hasForegroundJob() const;
    [[nodiscard]] bool isIdle() const { return m_jobs.empty(); }
    void stopAll();

signals:
    void changed();
    /// A claim has ended.
    void released();

private:
    struct Job {
        std::vector<std::string> targets;
        Use use;
        std::function<void()> stop;
    };

    std::list<Job> m_jobs;
};

} // namespace latlab
