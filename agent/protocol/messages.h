// What the desktop and the agent say to each other. docs/protocol.md gives the wire format.
#pragma once

#include "agent/protocol/cart_pole.h"
#include "agent/protocol/failure.h"
#include "agent/protocol/parameters.h"
#include "agent/protocol/snapshot.h"
#include "agent/protocol/spike.h"
#include "agent/protocol/tally.h"

#include <memory>

namespace latlab {

inline constexpr int protocolVersion = 1;
/// The agent's first line is this and the protocol version. Whatever precedes it is a banner.
inline constexpr std::string_view startMarker = "LATLAB-AGENT ";
inline constexpr std::size_t maxRequestBytes = std::size_t{4} << 20U;
inline constexpr std::size_t maxMessageBytes = std::size_t{16} << 20U;

/// The most events and warnings that a run may have.
inline constexpr std::size_t maxNotes = 100'000;

/// A test has up to six series for each CPU or thread.
inline constexpr std::size_t maxSeries = std::size_t{6} * maxCpus;

struct LoadPlan {
    std::string name;
    Settings settings;

    bool operator==(const LoadPlan&) const = default;
};

/// What was asked for.
struct RunPlan {
    std::string test;
    Settings settings;
    std::vector<LoadPlan> loads;
};

inline bool hasEnd(const RunPlan& plan) {
    return plan.settings.nsOf("duration") > 0 || plan.settings.numberOr("loops", 0) > 0;
}

struct SeriesInfo {
    std::string key;
    std::string name;
    std::string quantity;
    std::optional<int> cpu;
    Settings inForce; ///< Read back from the kernel.

    bool operator==(const SeriesInfo&) const = default;
};

/// What the target made of a plan. The first series has the test's primary quantity.
struct RunSetup {
    std::vector<SeriesInfo> series;
    Settings inForce;
    std::vector<Warning> warnings;
};

struct Event {
    std::int64_t atNs = 0;
    /// "load-on", "load-off", "load-done" or "load-died" with a load's name; "output", "kernel"
    /// or "mark" with a line of text; "setting", "nudge" or "fall" with a series' name; "worst"
    /// or "preempted" with the task that has the longest wait or preemption so far; "program" with
    /// what a probed one did; "unanswered" with how many went missing; or "attached", when a
    /// desktop came back.
    std::string kind;
    std::string subject;
    Settings settings;

    bool operator==(const Event&) const = default;
};

/// A condition during a stretch of a run.
struct Reading {
    /// "temperature" in °C, "frequency" in Hz, or "load:" and a name for its rate in its own unit.
    std::string name;
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    double value = 0;
    /// The lowest and the highest, if this is the mean of several.
    std::optional<std::pair<double, double>> range{};

    [[nodiscard]] double lowest() const { return range ? range->first : value; }
    [[nodiscard]] double highest() const { return range ? range->second : value; }
    bool operator==(const Reading&) const = default;
};
/// Joins those of one name that follow on and start in one cell of the grid with this width.
void mergeReadings(std::vector<Reading>& readings, std::int64_t widthNs);
inline constexpr std::string_view loadReadingPrefix = "load:";

/// A pendulum just after one of its controller's cycles. Frames are shown, and not stored.
struct PoleFrame {
    std::size_t series = 0;
    std::int64_t atNs = 0;
    std::int64_t lateNs = 0; ///< The worst since the series' frame before.
    bool follows = false;    ///< No cycle came between that frame and this one.
    PoleState state{};

    bool operator==(const PoleFrame&) const = default;
};
/// An update keeps only its newest frames beyond this number.
inline constexpr std::size_t maxFrames = 2048;

enum class RunState { Running, Finished, Stopped, Interrupted, Failed };
inline bool brokeOff(RunState state) {
    return state == RunState::Interrupted || state == RunState::Failed;
}
std::string stateName(RunState state);
std::optional<RunState> stateNamed(std::string_view name);

using Metrics = std::map<std::string, std::int64_t>;

struct Ending {
    RunState state = RunState::Finished;
    std::optional<Failure> failure{};
};

/// The worst sample of the primary quantity in each five minutes of a run, by their number from
/// zero. They outlast the merging of slices.
using Peaks = std::map<std::int64_t, std::int64_t>;
inline constexpr std::int64_t peakWindowNs = 300'000'000'000;
/// An update keeps only its newest, which cover two weeks.
inline constexpr std::size_t maxPeaks = 4032;

/// The longest time between a watched run's updates. It grows with the run's age, to spare the
/// link.
std::int64_t reportGapNs(std::int64_t elapsedNs);

/// What happened in a stretch of a run. It applies only to a reader whose cursor is at `from`,
/// and moves the cursor to `to`, so replaying it does no harm.
struct Update {
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    std::vector<Tally> slices{}; ///< One for each series.
    std::vector<Event> events{};
    std::vector<Warning> warnings{};
    std::vector<Reading> readings{};
    Metrics metrics{}; ///< Totals since the run began.
    std::optional<Ending> ending{};
    std::vector<PoleFrame> frames{};
    std::vector<Spike>
        spikes{}; ///< Those that joined the worst; they may be from before its start.

    Peaks peaks{};

    /// Fills in the peaks from the slices.
    void notePeaks(const std::vector<SeriesInfo>& series);
    /// Takes in the update that follows this one.
    void absorb(const Update& next);
};

/// Sent by the desktop with the cursor that it has stored, and answered by the agent.
struct Heartbeat {
    std::int64_t storedCursor = 0;
};

struct Probe {
    Nanoseconds patience{}; ///< The agent gives up on a desktop that is silent for this long.
};
/// Whose run it is. A desktop that has lost its own record of a detached run gets this back.
struct RunTicket {
    std::string uuid;
    std::string name;
    std::string owner; ///< As user@desktop.
    std::string startedAt;
    std::optional<Nanoseconds> deadline;
    bool detached = false;
    std::string folder;      ///< For a detached run's record. Without one, it is in memory.
    bool givenAnEnd = false; ///< No length was asked for, so the duration is the lab's own limit.
};
bool isUuid(std::string_view text);

/// One end's part in a test between two machines. The target listens, and its peer calls.
struct Pairing {
    bool isPeer = false;
    std::int64_t token = 0; ///< The datagrams of this run carry it.
    std::string address{};  ///< In figures: where the target listens, or where the peer sends.
    int port = 0;
    bool sharesMachine = false; ///< The other end has taken this machine's lock.
};

struct Start {
    RunPlan plan;
    RunTicket ticket{};
    std::optional<Pairing> pairing{};
};
/// Takes up a detached run, while it goes on or after it has ended.
struct Attach {
    std::string uuid;
    std::string folder;
    std::int64_t cursor = 0;
    std::string reader{}; ///< Tells a desktop that comes back from another that takes over.
};
struct SwitchLoad {
    LoadPlan load;
    bool on = false;
};
/// Asks for the updates after a cursor again.
struct Resume {
    std::int64_t cursor = 0;
};
struct Stop {
    std::string uuid{}; ///< Of a detached run, to stop it without taking it from its reader.
};
/// The user's note on this moment of the run.
struct Mark {
    std::string text;
};
/// Changes settings that are marked as live, for one series.
struct Adjust {
    std::size_t series = 0;
    Settings settings;
};
/// Flicks a pendulum.
struct Nudge {
    std::size_t series = 0;
    bool rightwards = true;
};
/// A request from a newer desktop.
struct Unknown {};

struct Request {
    using Body = std::variant<Unknown, Heartbeat, Probe, Start, SwitchLoad, Resume, Stop, Survey,
                              Apply, Undo, Keep, Mark, Adjust, Nudge, Attach>;
    std::int64_t id = 0;
    Body body;
};

struct Reply {
    std::int64_t id = 0;
    std::optional<Failure> failure{};
    std::optional<Facts> facts{};
    std::optional<RunSetup> setup{};
    std::shared_ptr<const Snapshot> snapshot{}; ///< Shared, since it can be megabytes.
    std::optional<std::vector<ChangeRecord>> outcomes{};
    /// For an Attach, beside the facts and the setup: how the run began, and the cursor from which
    /// its updates follow. That is zero if the record has merged across the one asked for.
    std::optional<Start> start{};
    std::int64_t cursor = 0;
};

/// The run's supervisor died before it could send an ending, or a detached run's has hung up.
struct RunLost {
    std::string reason;
    std::string uuid{};     ///< Of a detached run.
    bool takenOver = false; ///< By another desktop.
};

Failure supervisorDied(const RunLost& lost);

/// Why a detached run broke off. Either end may be the one to find out.
Failure targetRebooted();

using AgentMessage = std::variant<Unknown, Heartbeat, Reply, Update, RunLost>;

} // namespace latlab
