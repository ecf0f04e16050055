// A run: what was asked, on what, and all that was measured.
#pragma once

#include "agent/common/verdict/evidence.h"
#include "core/model/finding.h"
#include "core/model/target.h"
#include "core/model/timeline.h"

#include <span>

namespace latlab {

struct Series {
    SeriesInfo info;
    Tally tally{};
    Timeline timeline{};

    bool operator==(const Series&) const = default;
};

/// How to reconnect to a run that continues without the desktop.
struct Detachment {
    Target target;
    std::string folder; ///< Of its record on the target; empty if that is in memory.
};

enum class Origin { Measured, Emulated, Imported };
inline constexpr std::array originNames{"measured", "emulated", "imported"};
/// Throws std::exception for any other name.
Origin originNamed(std::string_view name);

struct Run {
    /// The second machine of a test between two.
    struct Peer {
        std::string name;
        Facts facts;
    };

    std::int64_t id = 0; ///< Zero until it is stored.
    std::string uuid;
    std::string name;
    std::string startedAt; ///< ISO 8601 in UTC, by the desktop's clock.
    Origin origin = Origin::Measured;
    std::string target;    ///< Empty if an imported file does not name it.
    bool received = false; ///< It came from a file, so its target and its commands are not ours.
    std::string notes;
    std::vector<std::string> tags;
    Facts facts;
    std::optional<Peer> peer;
    RunPlan plan;
    Settings effective;
    std::optional<Nanoseconds> deadline;
    std::optional<Detachment> detached;

    RunState state = RunState::Running;
    std::optional<Failure> failure; ///< Why the run was interrupted.
    std::int64_t cursor = 0;
    std::int64_t elapsedNs = 0; ///< Zero if an imported file does not state it.
    std::int64_t fromNs = 0;    ///< The start, if this is only a time range of a stored run.
    std::vector<Series> series;
    std::vector<Event> events;
    std::vector<Warning> warnings;
    std::vector<Reading> readings;
    std::vector<Spike> spikes;          ///< The worst first.
    std::vector<ThreadProfile> threads; ///< Of the program that it followed.
    Metrics metrics;
    RunChecks checks;
    std::uint64_t keptSamples = 0; ///< The raw samples, which stay in the database.

    /// How a comparison shows the run. This is not stored.
    struct Compared {
        std::string label{};  ///< In place of its letter.
        std::string series{}; ///< The name of the series that stands for it, in place of its total.
    } compared;

    [[nodiscard]] bool isImported() const { return origin == Origin::Imported; }
    [[nodiscard]] bool followsProgram() const { return plan.traits().sampling == Sampling::Jobs; }
    /// Whether a verdict is wanted. A program's threads have their periods as deadlines.
    [[nodiscard]] bool hasDeadline() const { return deadline || followsProgram(); }
    [[nodiscard]] std::int64_t lengthNs() const { return elapsedNs - fromNs; }
    [[nodiscard]] bool hasTimeline() const { return !isImported(); }

    /// The target may still have the record of such a run.
    [[nodiscard]] bool wasGivenUp() const {
        return detached && !received && failure && failure->id == "given-up";
    }

    /// Whether the series has the quantity that the total covers.
    [[nodiscard]] bool isPrimary(const Series& one) const {
        return one.info.quantity == series.front().info.quantity;
    }

    /// All series of the primary quantity together.
    [[nodiscard]] Tally total() const;
    [[nodiscard]] Tally totalOf(const std::string& quantity) const;
    /// Much faster than total(), if the histogram is not needed.
    [[nodiscard]] Moments totalMoments() const;
    /// The total without its bins, and so without percentiles.
    [[nodiscard]] Tally outline() const;

    /// The total as a series named "All", with a timeline.
    [[nodiscard]] Series totalSeries() const;

    /// The raw samples that the run was to keep, and lacks.
    [[nodiscard]] std::uint64_t missingSamples() const;

    /// True if the real maximum is, or may be, higher than the one shown.
    [[nodiscard]] bool maxIsLowerBound() const;

    /// True if an answer or a packet never came in time, and so has no sample.
    [[nodiscard]] bool hasUnanswered() const;

    /// Also true if the run was interrupted, perhaps by a longer delay.
    [[nodiscard]] bool mayLackWorstSample() const;
    /// Also for a run that was exported as JSON and imported again.
    [[nodiscard]] bool wasEmulated() const;

    /// The evidence for the verdict. The result holds references into this run.
    [[nodiscard]] RunEvidence evidence() const;

    /// For a run that has its plan and its facts, and no update yet.
    void takeSetup(const RunSetup& setup);
    /// Returns false, and changes nothing, for an update that it already has. Throws for one that
    /// does not continue from the last.
    bool apply(const Update& update);
    /// Discards the data from all updates, before the replay delivers it again from the start.
    void startOver(std::span<const Update> replay);
    void end(const Ending& ending);
};

/// The display name of a run's target. A colleague's "local" is not this computer.
std::string targetLabel(const std::string& target, bool received, const std::string& hostName);
std::string targetLabel(const Run& run);

/// A time range of a run during which a load was on.
struct LoadSpan {
    LoadPlan load;
    std::int64_t startNs = 0;
    std::optional<std::int64_t> endNs{}; ///< Absent while it is on, or if it was on at the end.
};
std::vector<LoadSpan> loadSpans(const Run& run);

} // namespace latlab
