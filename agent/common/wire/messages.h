// What the desktop and the agent say to each other. docs/protocol.md gives the wire format.
#pragma once

#include "agent/common/catalog/run_plan.h"
#include "agent/common/physics/cart_pole.h"
#include "agent/common/stats/raw_samples.h"
#include "agent/common/stats/tally.h"
#include "agent/common/util/enum_names.h"
#include "agent/common/util/failure.h"
#include "agent/common/wire/snapshot.h"
#include "agent/common/wire/spike.h"

#include <memory>

namespace latlab {

inline constexpr int protocolVersion = 1;
/// The agent's first line is this and the protocol version. Earlier text is a login banner.
inline constexpr std::string_view startMarker = "LATLAB-AGENT ";
inline constexpr std::size_t maxRequestBytes = std::size_t{4} << 20U;
inline constexpr std::size_t maxMessageBytes = std::size_t{16} << 20U;

/// The most events and warnings that a run may have.
inline constexpr std::size_t maxNotes = 100'000;

/// A test has up to six series for each CPU or thread.
inline constexpr std::size_t maxSeries = std::size_t{6} * maxCpus;

struct SeriesInfo {
    std::string key;
    std::string name;
    std::string quantity;
    std::optional<int> cpu;
    Settings effective; ///< Read back from the kernel.

    bool operator==(const SeriesInfo&) const = default;
};

/// How the target set up a plan. The first series has the test's primary quantity.
struct RunSetup {
    std::vector<SeriesInfo> series;
    Settings effective;
    std::vector<Warning> warnings;
};

struct Event {
    enum class Kind {
        // The subject is the load's name.
        LoadOn,
        LoadOff,
        LoadDone,
        LoadDied,
        // The subject is a line of text.
        Output,
        Kernel,
        Mark,
        // The subject is the name of a pendulum's series.
        Setting,
        Nudge,
        Fall,
        // The subject is the task with the longest wait, or the longest preemption, so far.
        Worst,
        Preempted,
        Program,    ///< The subject says what a probed program did.
        Unanswered, ///< The subject says how many answers went missing.
        Attached,   ///< A desktop reconnected.
        Unknown     ///< From a later release.
    };

    std::int64_t atNs = 0;
    Kind kind = Kind::Unknown;
    std::string subject;
    Settings settings;

    bool operator==(const Event&) const = default;
};

inline constexpr std::array eventKindNames{"load-on", "load-off",   "load-done", "load-died",
                                           "output",  "kernel",     "mark",      "setting",
                                           "nudge",   "fall",       "worst",     "preempted",
                                           "program", "unanswered", "attached",  "unknown"};

/// A condition, such as the temperature, during a time range of a run.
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
/// Merges consecutive readings with the same name that start in the same time cell of this width.
void mergeReadings(std::vector<Reading>& readings, std::int64_t widthNs);
inline constexpr std::string_view loadReadingPrefix = "load:";

/// A pendulum just after one of its controller's cycles. Only those before a fall are stored.
struct PoleFrame {
    std::size_t series = 0;
    std::int64_t atNs = 0;
    std::int64_t lateNs = 0; ///< The worst lateness since the series' previous frame.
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

/// The worst sample of the primary quantity in each five minutes of a run, keyed by the index of
/// those five minutes. Peaks keep this resolution when slices are merged.
using Peaks = std::map<std::int64_t, std::int64_t>;
inline constexpr std::int64_t peakWindowNs = 300'000'000'000;
/// An update keeps only this many of its newest peaks, which cover two weeks.
inline constexpr std::size_t maxPeaks = 4032;

/// The longest time between updates while a desktop watches. It grows with the run's age, to reduce
/// traffic.
std::int64_t reportGapNs(std::int64_t elapsedNs);

/// What happened in a time range of a run. It applies only to a reader whose cursor is at `from`,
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
    /// New entries among the worst spikes. They may predate this update.
    std::vector<Spike> spikes{};
    Peaks peaks{};
    /// Series that are new or have changed, by position. Only a test that follows a program has
    /// any.
    std::map<std::size_t, SeriesInfo> series{};
    std::vector<ThreadProfile> threads{}; ///< All of them with their totals, or none if unchanged.
    /// The raw samples among those in the slices, by the position of their series.
    std::map<std::size_t, RawSamples> samples{};

    void warn(const std::string& id, const std::string& message);
    /// Fills in the peaks from the slices.
    void notePeaks(const std::vector<SeriesInfo>& all);
    /// Takes the new and changed series into the list.
    void updateSeries(std::vector<SeriesInfo>& all) const;
    /// Merges the following update into this one. Neither may have raw samples.
    void absorb(const Update& next);
};

/// Sent by the desktop with the cursor that it has stored, and answered by the agent.
struct Heartbeat {
    std::int64_t storedCursor = 0;
};

struct Handshake {
    Nanoseconds timeout{}; ///< The agent gives up on a desktop that is silent for this long.
};
/// Identifies a run. A desktop that has lost its record of a detached run gets this back.
struct RunTicket {
    std::string uuid;
    std::string name;
    std::string owner; ///< As user@desktop.
    std::string startedAt;
    std::optional<Nanoseconds> deadline;
    bool detached = false;
    std::string folder;      ///< For a detached run's record. Without one, it is in memory.
    bool givenAnEnd = false; ///< No length was asked for, so the duration is the lab's own limit.
    std::int64_t bytesPerSecond = 0; ///< What the link carries, if it is a serial console.
    bool silent = false;             ///< Nothing is sent over it while the run measures.
};
bool isUuid(std::string_view text);

/// The survey whose findings are stored with a run.
inline Survey surveyBefore(const RunPlan& plan) {
    return {.priority = static_cast<int>(plan.settings.valueOr(key::priority, Survey().priority)),
            .devices = plan.askedDevices()};
}

/// One end's part in a test between two machines. The target listens, and its peer connects.
struct Pairing {
    bool isPeer = false;
    std::int64_t token = 0; ///< The datagrams of this run carry it.
    std::string address{};  ///< Numeric: where the target listens, or where the peer sends.
    int port = 0;
    bool sharesMachine = false; ///< The other end has taken this machine's lock.
};

struct Start {
    RunPlan plan;
    RunTicket ticket{};
    std::optional<Pairing> pairing{};
    /// A static program that is launched, without root, in place of the setting "launch".
    std::string executable{};
};
/// Attaches to a detached run, while it runs or after it has ended.
struct Attach {
    std::string uuid;
    std::string folder;
    std::int64_t cursor = 0;
    std::string reader{}; ///< Distinguishes a desktop that reconnects from one that takes over.
};
struct SwitchLoad {
    LoadPlan load;
    bool on = false;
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
/// Gives a pendulum a small push.
struct Nudge {
    std::size_t series = 0;
    bool rightwards = true;
};
/// Boots the target once by kexec. Nothing that a normal boot reads is changed.
struct Boot {
    std::string desktopBootId; ///< The agent refuses if that is its own.
    std::string release{};     ///< Without one, it only checks that no run is in progress.
    std::string commandLine{};
    bool now = false; ///< Otherwise it only checks that the kernel can be loaded.
};
/// A request from a newer desktop.
struct Unknown {};

struct Request {
    using Body = std::variant<Unknown, Heartbeat, Handshake, Start, SwitchLoad, Stop, Survey, Apply,
                              Undo, Keep, Mark, Adjust, Nudge, Attach, Boot>;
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
    /// Only in the reply to an Attach: how the run began, and the cursor from which its updates
    /// follow. The cursor is zero if the record has merged updates across the requested cursor.
    std::optional<Start> start{};
    std::int64_t cursor = 0;
};

/// The supervisor died before it could send an ending, or a detached run's supervisor hung up.
struct RunLost {
    std::string reason;
    std::string uuid{};     ///< Of a detached run.
    bool takenOver = false; ///< By another desktop.
};

Failure supervisorDied(const RunLost& lost);

/// Reasons why a detached run ended early. Either the desktop or the agent may detect them.
Failure targetRebooted();

using AgentMessage = std::variant<Unknown, Heartbeat, Reply, Update, RunLost>;

} // namespace latlab
