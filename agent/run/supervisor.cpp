#include "agent/run/supervisor.h"

#include "agent/load/load_set.h"
#include "agent/protocol/text.h"
#include "agent/protocol/wire.h"
#include "agent/run/conditions.h"
#include "agent/run/line_stream.h"
#include "agent/run/measurement.h"
#include "agent/run/update_log.h"
#include "agent/system/clock.h"
#include "agent/system/descendants.h"

#include <sys/socket.h>

namespace latlab::agent {
namespace {

constexpr std::int64_t tickNs = 100 * nsPerMs;
constexpr int maxMarks = 1000;

/// Conditions are read every second, and every ten once a run is twenty minutes old.
std::int64_t readingGapNs(std::int64_t elapsedNs) {
    return (elapsedNs < 1200 * nsPerSecond ? 1 : 10) * nsPerSecond;
}

class Supervisor {
public:
    Supervisor(LineStream& client, BusyLock& lock, const RunPlan& plan, Nanoseconds patience)
        : m_client(client), m_lock(lock), m_patience(patience), m_measurement(plan, patience),
          m_conditions(m_measurement.measuredCpus(), plan.settings.flag("sensors")),
          m_loads({m_measurement.measuredCpus(), m_measurement.realTimeShare(),
                   m_measurement.processes(), patience}) {
        for (const LoadPlan& load : plan.loads) {
            m_loads.switchOn(load, 0, m_update);
        }
    }

    void run(std::int64_t requestId) {
        RunSetup setup = m_measurement.setup();
        setup.inForce.values["kernel_log"] = m_conditions.readsKernelLog();
        m_client.send(encodeMessage(Reply{.id = requestId, .setup = setup}));
        m_measurement.begin();
        m_loads.startCounting();
        while (!m_client.ended() && !(m_ended && m_log.empty())) {
            const std::int64_t mayWaitNs = m_measurement.attend();
            LineStream::pump({&m_client},
                             std::min(mayWaitNs, m_ended ? tickNs : m_nextTickNs - elapsedNs()));
            while (const auto line = m_client.take()) {
                m_heardAtNs = elapsedNs();
                answer(decodeRequest(*line));
            }
            const bool silent = elapsedNs() - m_heardAtNs > m_patience.count();
            if (silent) {
                end({RunState::Interrupted,
                     brokenFailure("link-silent",
                                   "The agent stopped the run, having heard nothing from this "
                                   "computer for " +
                                       exactTime(m_patience) + ".",
                                   "Keep this computer awake and connected during a run.")});
            } else if (!m_ended && elapsedNs() >= m_nextTickNs) {
                tick();
            }
            while (const Update* update = m_log.next()) {
                m_client.send(encodeMessage(*update));
            }
            if (silent) {
                return;
            }
        }
    }

private:
    [[nodiscard]] std::int64_t elapsedNs() const { return m_measurement.elapsedNs(); }

    void answer(const Request& request) {
        if (const auto* beat = std::get_if<Heartbeat>(&request.body)) {
            m_log.acknowledge(beat->storedCursor);
            m_client.send(encodeMessage(Heartbeat{}));
            return;
        }
        Reply reply{request.id};
        try {
            if (const auto* change = std::get_if<SwitchLoad>(&request.body)) {
                switchLoad(*change);
            } else if (const auto* mark = std::get_if<Mark>(&request.body)) {
                addMark(mark->text);
            } else if (const auto* adjust = std::get_if<Adjust>(&request.body);
                       adjust != nullptr && !m_ended) {
                m_measurement.steering().adjust(*adjust, elapsedNs(), m_update);
            } else if (const auto* nudge = std::get_if<Nudge>(&request.body);
                       nudge != nullptr && !m_ended) {
                m_measurement.steering().nudge(*nudge, elapsedNs(), m_update);
            } else if (const auto* resume = std::get_if<Resume>(&request.body)) {
                m_log.resume(resume->cursor);
            } else if (std::holds_alternative<Stop>(request.body)) {
                end(m_measurement.ownEnding().value_or(Ending{RunState::Stopped}));
            }
        } catch (const Failure& failure) {
            reply.failure = failure;
        }
        m_client.send(encodeMessage(reply));
    }

    void switchLoad(const SwitchLoad& change) {
        if (m_ended) {
            return;
        }
        if (change.on) {
            m_loads.switchOn(change.load, elapsedNs(), m_update);
        } else {
            m_loads.switchOff(change.load.name, elapsedNs(), m_update);
        }
    }

    void addMark(const std::string& text) {
        if (++m_marks > maxMarks) {
            throw usageFailure("too-many-marks", "A run can have at most 1,000 marks.", "");
        }
        m_update.events.push_back({elapsedNs(), "mark", printable(text, 200), {}});
    }

    void readConditions(std::int64_t atNs) {
        m_conditions.noteSensors(std::exchange(m_readAtNs, atNs), atNs, m_update);
        m_loads.noteRates(atNs, m_update);
    }

    void tick() {
        m_conditions.noteMessages(elapsedNs(), m_update);
        m_loads.follow(elapsedNs(), m_update);
        if (const auto ending = m_measurement.ownEnding()) {
            end(*ending);
            return;
        }
        const std::int64_t atNs = elapsedNs();
        m_nextTickNs = (atNs / tickNs + 1) * tickNs;
        if (m_update.startNs > 0 &&
            atNs / m_measurement.sliceNs() == m_update.startNs / m_measurement.sliceNs()) {
            return;
        }
        m_measurement.collect(m_update);
        if (const auto gapNs = readingGapNs(m_update.endNs);
            m_update.endNs / gapNs > m_readAtNs / gapNs) {
            readConditions(m_update.endNs);
        }
        publish();
    }

    void end(const Ending& ending) {
        if (std::exchange(m_ended, true)) {
            return;
        }
        const std::int64_t atNs = elapsedNs(); // ending the test takes a while
        m_conditions.noteSensors(m_readAtNs, atNs, m_update);
        m_loads.noteRates(atNs, m_update, true);
        m_measurement.end(ending, m_update);
        m_conditions.noteMessages(atNs, m_update);
        m_loads.endAll(atNs, m_update);
        m_lock.release(); // before the desktop hears, so that it can start the next run at once
        publish();
    }

    void publish() {
        Update next;
        next.startNs = m_update.endNs;
        m_log.append(std::exchange(m_update, std::move(next)));
    }

    LineStream& m_client;
    BusyLock& m_lock;
    Nanoseconds m_patience;
    Measurement m_measurement;
    Conditions m_conditions;
    LoadSet m_loads;
    UpdateLog m_log;
    Update m_update; ///< The one being gathered.
    std::int64_t m_nextTickNs = tickNs;
    std::int64_t m_heardAtNs = 0;
    std::int64_t m_readAtNs = 0;
    int m_marks = 0;
    bool m_ended = false;
};

} // namespace

void supervise(RunSlot slot, std::int64_t requestId, const RunPlan& plan, Nanoseconds patience) {
    const Descriptor socket(accept(slot.listener.get(), nullptr, nullptr));
    slot.listener.close();
    adoptOrphans(); // what a load leaves when its leader is killed
    LineStream client(socket.get(), socket.get(), maxRequestBytes);
    std::optional<Supervisor> supervisor;
    try {
        supervisor.emplace(client, slot.lock, plan, patience);
    } catch (const Failure& failure) {
        slot.lock.release();
        client.send(encodeMessage(Reply{requestId, failure}));
        return;
    }
    supervisor->run(requestId);
}

} // namespace latlab::agent
