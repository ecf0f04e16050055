#include "agent/run/supervisor.h"

#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/text.h"
#include "agent/loads/load_set.h"
#include "agent/run/conditions.h"
#include "agent/run/measurement.h"
#include "agent/run/reporter.h"
#include "agent/system/clock.h"
#include "agent/system/descendants.h"
#include "agent/system/login.h"
#include "agent/trace/facts.h"
#include "agent/tune/held_changes.h"

namespace latlab::key {
constexpr Key<bool> kernelLog{"kernel_log"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

constexpr std::int64_t tickNs = 100 * nsPerMs;
constexpr int maxMarks = 1000;
constexpr int maxNotedAttaches = 500;
/// Without this limit, a detached run with a loop count could wait forever for a starved thread.
constexpr std::int64_t longestSilenceNs = std::int64_t{24} * 3600 * nsPerSecond;

/// Conditions are read every second, and every ten once a run is twenty minutes old.
std::int64_t readingGapNs(std::int64_t elapsedNs) {
    return (elapsedNs < 1200 * nsPerSecond ? 1 : 10) * nsPerSecond;
}

std::vector<pid_t> with(std::vector<pid_t> processes, pid_t more) {
    processes.push_back(more);
    return processes;
}

/// A console carries only a few of a pendulum's frames. Each keeps the worst lateness before it.
void thinFrames(std::vector<PoleFrame>& frames) {
    constexpr std::int64_t stepNs = 50 * nsPerMs;
    std::map<std::size_t, std::size_t> lastOfSeries;
    std::vector<PoleFrame> kept;
    for (PoleFrame frame : frames) {
        frame.follows = false;
        const auto last = lastOfSeries.find(frame.series);
        if (last != lastOfSeries.end() && kept[last->second].atNs / stepNs == frame.atNs / stepNs) {
            frame.lateNs = std::max(frame.lateNs, kept[last->second].lateNs);
            kept[last->second] = frame;
        } else {
            lastOfSeries[frame.series] = kept.size();
            kept.push_back(frame);
        }
    }
    frames = std::move(kept);
}

/// Over a console, a megabyte takes minutes to collect.
LogLimits logLimitsFor(const RunTicket& ticket) {
    LogLimits limits;
    limits.sampleBytes = ticket.detached ? heldSampleBytes : limits.sampleBytes;
    limits.bytes =
        ticket.bytesPerSecond > 0
            ? static_cast<std::size_t>(std::min<std::int64_t>(ticket.bytesPerSecond * 20, 4 << 20))
            : limits.bytes;
    return limits;
}

RunPlan planWithExecutable(const Start& start) {
    RunPlan plan = start.plan;
    plan.settings.set(key::executable, start.executable);
    return plan;
}

class Supervisor {
public:
    Supervisor(Reporter& reporter, BusyLock& lock, const Start& start, Nanoseconds timeout)
        : m_reporter(reporter), m_lock(lock), m_start(start), m_timeout(timeout),
          m_plan(planWithExecutable(start)), m_heldChanges(start.ticket.detached),
          m_measurement(m_plan, timeout, start.pairing),
          m_conditions(m_measurement.measuredCpus(), start.plan.settings.get(key::sensors)),
          m_loads({m_measurement.measuredCpus(), m_measurement.realTimeFraction(),
                   with(m_measurement.processes(), m_heldChanges.guard()), timeout,
                   m_measurement.startNs()}) {
        for (const LoadPlan& load : start.plan.loads) {
            m_loads.switchOn(load, 0, m_update);
        }
        for (const LoadPlan& load : m_measurement.ownLoads()) {
            m_loads.switchOn(load, 0, m_update);
        }
    }

    [[nodiscard]] RunSetup setup() const {
        RunSetup setup = m_measurement.setup();
        setup.effective.set(key::kernelLog, m_conditions.readsKernelLog());
        if (m_start.ticket.silent) {
            setup.effective.set(key::silent, true);
        }
        return setup;
    }

    /// Returns false if the desktop has gone and the run does not wait for it to return.
    bool measure() {
        if (m_start.ticket.silent) { // the reply has to be through first
            m_reporter.holdUpdates();
            sleepNs(std::min(nsPerSecond + 4000 * nsPerSecond / m_start.ticket.bytesPerSecond,
                             m_timeout.count() / 2));
        }
        m_measurement.begin(m_start.ticket.deadline);
        m_loads.startCounting();
        while (!m_ended) {
            const std::int64_t mayWaitNs = m_measurement.attend();
            for (const Request& request :
                 m_reporter.exchange(std::min(mayWaitNs, m_nextTickNs - elapsedNs()))) {
                answer(request);
            }
            if (!m_start.ticket.detached && !m_reporter.hasReader()) {
                return false;
            }
            if (const auto reason = reasonToBreakOff()) {
                end({RunState::Interrupted, reason});
            } else if (!m_ended && elapsedNs() >= m_nextTickNs) {
                tick();
            }
        }
        return true;
    }

private:
    [[nodiscard]] std::int64_t elapsedNs() const { return m_measurement.elapsedNs(); }

    [[nodiscard]] std::optional<Failure> reasonToBreakOff() const {
        if (toldToEnd()) {
            return brokenFailure("terminated",
                                 "The target told the run to end, as it does when it shuts down or "
                                 "cleans up after a logout.",
                                 "What was measured until then is here.");
        }
        if (!m_start.ticket.detached && m_reporter.silenceNs() > m_timeout.count()) {
            return brokenFailure(
                "link-silent",
                "The agent stopped the run, because it received nothing from this computer for " +
                    exactTime(m_timeout) + ".",
                "Keep this computer awake and connected, or detach the run (--detach).");
        }
        if (m_start.ticket.detached && m_start.plan.settings.nsOf(key::duration) == 0 &&
            elapsedNs() - m_sampledAtNs > longestSilenceNs) {
            return brokenFailure("no-samples", "The run was ended after a day without a sample.",
                                 "Look for a real-time task that never sleeps on its CPUs.");
        }
        return std::nullopt;
    }

    void answer(const Request& request) {
        if (std::holds_alternative<Attach>(request.body)) {
            // Logging in is work for the target, and may explain a spike.
            if (++m_attaches <= maxNotedAttaches) {
                m_update.events.push_back({elapsedNs(), Event::Kind::Attached, "", {}});
            }
            return;
        }
        Reply reply{request.id};
        try {
            if (!m_ended) {
                serve(request.body);
            }
        } catch (const Failure& failure) {
            reply.failure = failure;
        }
        m_reporter.reply(reply);
    }

    void serve(const Request::Body& body) {
        if (const auto* change = std::get_if<SwitchLoad>(&body)) {
            change->on ? m_loads.switchOn(change->load, elapsedNs(), m_update)
                       : m_loads.switchOff(change->load.name, elapsedNs(), m_update);
        } else if (const auto* mark = std::get_if<Mark>(&body)) {
            addMark(mark->text);
        } else if (const auto* adjust = std::get_if<Adjust>(&body)) {
            m_measurement.steering().adjust(*adjust, elapsedNs(), m_update);
        } else if (const auto* nudge = std::get_if<Nudge>(&body)) {
            m_measurement.steering().nudge(*nudge, elapsedNs(), m_update);
        } else if (std::holds_alternative<Stop>(body)) {
            end(m_measurement.ownEnding().value_or(Ending{RunState::Stopped}));
        }
    }

    void addMark(const std::string& text) {
        if (++m_marks > maxMarks) {
            throw usageFailure("too-many-marks", "A run can have at most 1,000 marks.", "");
        }
        m_update.events.push_back({elapsedNs(), Event::Kind::Mark, printable(text, 200), {}});
    }

    void readConditions(std::int64_t atNs) {
        m_conditions.noteSensors(std::exchange(m_readAtNs, atNs), atNs, m_update);
        m_loads.noteRates(atNs, m_update);
    }

    /// The time between updates: short for events and animation frames, long if nobody is watching.
    [[nodiscard]] std::int64_t gapNs(std::int64_t atNs) const {
        const bool isUrgent = !m_update.events.empty() || m_start.plan.traits().sendsFrames;
        const bool isOld = readingGapNs(atNs) > nsPerSecond;
        return std::max(m_measurement.sliceNs(), isOld && !m_reporter.hasReader()
                                                     ? readingGapNs(atNs)
                                                 : isUrgent ? tickNs
                                                            : reportGapNs(atNs));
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
        if (atNs < m_lineBusyUntilNs ||
            (m_update.startNs > 0 && atNs / gapNs(atNs) == m_update.startNs / gapNs(atNs))) {
            return;
        }
        m_measurement.collect(m_update);
        if (const auto everyNs = readingGapNs(m_update.endNs);
            m_update.endNs / everyNs > m_readAtNs / everyNs) {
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
        m_loads.follow(atNs, m_update); // a load may have died since the last tick
        m_loads.noteRates(atNs, m_update, true);
        m_measurement.end(ending, m_start.ticket.deadline.has_value(), m_update);
        m_conditions.noteMessages(atNs, m_update);
        m_loads.endAll(atNs, m_update);
        m_heldChanges.release();
        m_lock.release(); // before the desktop is told, so that it can start the next run at once
        publish();
    }

    void publish() {
        m_update.notePeaks(m_measurement.setup().series);
        m_sampledAtNs = m_update.peaks.empty() ? m_sampledAtNs : m_update.endNs;
        Update next;
        next.startNs = m_update.endNs;
        const std::int64_t rate = m_start.ticket.bytesPerSecond;
        if (rate > 0) {
            thinFrames(m_update.frames);
        }
        const auto bytes =
            static_cast<std::int64_t>(m_reporter.publish(std::exchange(m_update, std::move(next))));
        if (rate > 0) { // a long update takes less time than this, since its histograms are packed
            m_lineBusyUntilNs = m_update.startNs +
                                std::min(bytes * nsPerSecond / rate, 11'520 * nsPerSecond / rate);
        }
    }

    Reporter& m_reporter;
    BusyLock& m_lock;
    const Start& m_start;
    Nanoseconds m_timeout;
    RunPlan m_plan;
    HeldChanges m_heldChanges;
    Measurement m_measurement;
    Conditions m_conditions;
    LoadSet m_loads;
    Update m_update; ///< The update being collected.
    std::int64_t m_nextTickNs = tickNs;
    std::int64_t m_lineBusyUntilNs = 0;
    std::int64_t m_readAtNs = 0;
    std::int64_t m_sampledAtNs = 0;
    int m_marks = 0;
    int m_attaches = 0;
    bool m_ended = false;
};

void announce(BusyLock& lock, const Start& start) {
    const RunTicket& ticket = start.ticket;
    lock.describe("is running the " + start.plan.test + " test",
                  ticket.owner.empty() ? ""
                                       : ", " + inQuotes(ticket.name) + ", for " + ticket.owner,
                  ticket.detached ? "Wait for it to end, or end it with \"latlab stop " +
                                        ticket.uuid + "\" and this --target."
                                  : "");
}

} // namespace

void supervise(Descriptor socket, BusyLock lock, std::int64_t requestId, const Start& start,
               Nanoseconds timeout) {
    const RunTicket& ticket = start.ticket;
    announce(lock, start);
    adoptOrphans(); // a load leaves orphans when its leader is killed
    std::optional<RunRecord> record;
    std::optional<RunListener> listener;
    Reporter reporter(std::move(socket), UpdateLog(ticket.detached, logLimitsFor(ticket)));
    std::optional<Supervisor> supervisor;
    Reply reply{requestId};
    try {
        if (const auto rate = static_cast<double>(ticket.bytesPerSecond);
            rate > 0 && keptAboveNs(start.plan.settings) == INT64_MIN &&
            sampleVolumeOf(start.plan, collectFacts()).perSecond * 12 > rate) {
            throw usageFailure("samples-too-large", "The console is too slow for all raw samples.",
                               "Keep only those above a time, such as keep_samples=50us, or use a "
                               "longer interval.");
        }
        if (ticket.detached) {
            record.emplace(ticket.uuid, ticket.folder).requireRoom();
            listener.emplace(ticket.uuid);
        }
        const Facts facts = ticket.detached ? collectFacts() : Facts();
        reply.setup = supervisor.emplace(reporter, lock, start, timeout).setup();
        if (record) {
            std::ranges::copy(record->warnings(), std::back_inserter(reply.setup->warnings));
            const Reply description{.facts = facts, .setup = reply.setup, .start = start};
            record->create(description);
            reporter.keepRecord(*record, description, &*listener);
            catchTermination();
        }
    } catch (const Failure& failure) {
        supervisor.reset();
        if (record) {
            record->erase();
        }
        lock.release();
        reporter.reply({requestId, failure});
        return;
    }
    reporter.reply(reply);
    if (supervisor->measure()) {
        reporter.handOver(timeout);
    }
}

} // namespace latlab::agent
