// The runs and targets in one database. It belongs to one thread; programs may share the file.
#pragma once

#include "core/analysis/stretch.h"
#include "core/experiment/experiment.h"
#include "core/lab/history.h"
#include "core/lab/presets.h"
#include "core/lab/run_labels.h"
#include "core/lab/run_list.h"
#include "core/lab/whole_run.h"
#include "core/learn/progress.h"
#include "core/link/target.h"
#include "core/store/open_guard.h"
#include "core/store/run_locks.h"

#include <memory>
#include <span>

namespace SQLite {
class Database;
}

namespace latlab {

/// Errors leave as SQLite's own exceptions; currentDatabaseFailure() puts them into words.
class Store {
public:
    explicit Store(const std::string& path);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    ~Store();

    void requireWritable();

    /// Returns the id. The run reads as running until closeRun or, unless it is detached, until
    /// this store is gone.
    std::int64_t createRun(const Run& run);
    /// Commits the updates and the cursor together, and returns the cursor. Updates that are
    /// already stored are skipped, unless they are to replace them all from the start.
    std::int64_t append(std::int64_t id, std::span<const Update> updates, bool replace = false);
    void closeRun(std::int64_t id, RunState state, const std::optional<Failure>& failure);

    /// Makes this store the writer of a detached run, until closeRun or leaveRun. Throws
    /// "followed-elsewhere" if it has one.
    Run takeUpRun(std::int64_t id);
    void leaveRun(std::int64_t id);
    /// Closes a detached run without a word from its target.
    void giveUpRun(std::int64_t id);
    /// The detached runs that have not been seen to end and have no writer, oldest first.
    std::vector<Run> waitingRuns();
    /// For each target that has been measured from here. The time is in ms since 1970.
    std::vector<History> histories(std::int64_t sinceMs);

    struct Added {
        std::int64_t id = 0;
        bool wasHere = false; ///< A run with its UUID was, and is left as it is.
    };
    /// Stores runs from files, all or none.
    std::vector<Added> addRuns(std::span<const WholeRun> runs);
    void relabel(std::int64_t id, const RunLabels& labels);

    /// Hides the runs until they are restored or purged. Refuses all if one is going on.
    void deleteRuns(const std::vector<std::int64_t>& ids);
    void restoreRuns(const std::vector<std::int64_t>& ids);
    /// Erases those of these runs that are deleted, and any that were deleted over a day ago.
    /// The file shrinks by what they took.
    void purgeRuns(const std::vector<std::int64_t>& ids);

    /// Totals adds the readings to the figures. Both take longer the longer the run is.
    enum class Detail { Figures, Totals, WithTimeline };
    Run loadRun(std::int64_t id, Detail detail = Detail::WithTimeline);
    WholeRun loadWhole(std::int64_t id);
    /// Each series' samples in the slices that start in the span.
    std::vector<Tally> loadTallies(std::int64_t id, TimeSpan span);
    /// It changes whenever any program writes to the database.
    std::pair<std::int64_t, std::int64_t> revision();
    /// Newest first.
    std::vector<RunSummary> listRuns();
    /// The id for an id or a UUID as typed.
    std::int64_t findRun(const std::string& reference);

    /// Replaces the run's findings, and adds the warnings.
    void saveChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot,
                    const std::vector<Warning>& warnings);
    Snapshot loadSnapshot(std::int64_t id);
    std::optional<std::int64_t> lastRunOn(const std::string& target);
    std::optional<BootAdvice> bootAdvice(const std::string& target);
    void saveBootAdvice(const std::string& target, const BootAdvice& advice);

    /// Both make this store the one that carries it out, until leaveExperiment. Taking one up
    /// throws if it has another.
    std::int64_t createExperiment(const Experiment& experiment);
    Experiment takeUpExperiment(std::int64_t id);
    void leaveExperiment(std::int64_t id, bool finished);
    /// Also tags the trial's run.
    void addTrial(std::int64_t experiment, const Trial& trial);
    /// A trial whose run is deleted is left out.
    Experiment loadExperiment(std::int64_t id);
    /// Newest first.
    std::vector<ExperimentSummary> listExperiments();
    /// Its runs stay.
    void deleteExperiment(std::int64_t id);

    std::vector<Target> targets();
    /// Replaces the target that was saved as `oldName`, if any.
    void saveTarget(const Target& target, const std::string& oldName = {});
    void deleteTarget(const std::string& name);

    /// The lab's own, and then the user's by name.
    std::vector<Preset> presets();
    /// Replaces the user's preset of that name, if any.
    void savePreset(const Preset& preset);
    void deletePreset(const std::string& name);

    LessonProgress lessonProgress();
    void saveStep(const std::string& lesson, const std::string& step, const StepRecord& record);
    void resetProgress();

    /// Empty text if it was never set.
    std::string preference(const std::string& name);
    void savePreference(const std::string& name, const std::string& value);

private:
    /// Without its events, which adding an update does not need.
    Run readProgress(std::int64_t id);
    Run readRun(std::int64_t id, Detail detail);
    RunChecks readChecks(std::int64_t id);
    static RunState storedState(const std::string& name);
    std::int64_t insertRun(const Run& run);
    std::int64_t insertWhole(const WholeRun& whole);
    void writeProgress(const Run& run);
    /// Stores the verdict of each run that has ended, and has none stored.
    void judgeEndedRuns();
    void writeChecks(std::int64_t id, const RunChecks& checks, const Snapshot& snapshot);
    void addSpikes(std::int64_t id, const std::vector<Spike>& spikes);
    std::vector<Spike> readSpikes(const Run& run);
    bool isAbandoned(std::int64_t id);
    void writeDetachment(std::int64_t id, const Detachment& detachment);
    std::optional<Detachment> readDetachment(std::int64_t id);
    void writeExperimentTargets(std::int64_t id, const std::vector<Target>& targets);
    std::vector<Target> readExperimentTargets(std::int64_t id);
    void addPeaks(std::int64_t id, const Peaks& peaks);

    OpenGuard m_guard; ///< Its descriptors are closed after the database.
    std::unique_ptr<SQLite::Database> m_database;
    RunLocks m_locks;
};

} // namespace latlab
