// One file being imported: its lines, the limits, and the runs found so far.
#pragma once

#include "core/import/draft.h"
#include "core/import/fields.h"
#include "core/import/import.h"
#include "core/util/lines.h"

namespace latlab {

inline constexpr std::int64_t microsecondNs = 1000;

struct RunDraft {
    /// Takes the format's display name, and the lab's test that measures the same thing.
    RunDraft(const std::string& format, const std::string& test);

    /// Notes the host and the kernel, if the line is the output of "uname -a".
    void noteSystem(std::string_view line);
    /// In ISO 8601, in RFC 2822 or in seconds since 1970. A time that cannot be read is left out.
    void noteStart(const std::string& time);
    void warn(std::string id, std::string message);
    /// For a file that does not count its samples. The count in the series is then derived from the
    /// length and the period, or else is the lowest count that the file proves.
    void warnOfCount(bool isDerived);
    /// Warns of a thread that has far fewer samples than the others. If the series have no
    /// intervals, this can be detected only if the tool gives all threads the same interval.
    void checkForStarvation(bool shareOneInterval);
    /// For a file whose header and rows are written while samples still come: the rows count, with
    /// a warning. A large difference stays, and is refused later.
    void tolerateLiveCount(SeriesDraft& one);
    /// Takes over the warnings of an exported run, of which the file has only the ids.
    void inherit(std::string_view ids);

    Run run;
    std::vector<SeriesDraft> series;
};

class ImportJob {
public:
    ImportJob(ImportSource source, ImportOptions options)
        : lines(std::move(source)), options(std::move(options)) {}

    // These refuse the file, at its current line, if the value is malformed or out of range.
    [[nodiscard]] double number(std::string_view text) const;
    [[nodiscard]] std::uint64_t count(double value) const;
    [[nodiscard]] std::uint64_t count(std::string_view text) const { return count(number(text)); }
    [[nodiscard]] double preciseTime(double value, std::int64_t unitNs) const;
    [[nodiscard]] std::int64_t time(double value, std::int64_t unitNs) const;
    [[nodiscard]] std::int64_t time(std::string_view text, std::int64_t unitNs) const {
        return time(number(text), unitNs);
    }
    /// A CPU's or a thread's number.
    [[nodiscard]] int index(std::string_view text) const;
    /// "hh:mm:ss", with or without days before it, in nanoseconds; zero if the text has none.
    [[nodiscard]] static std::int64_t duration(std::string_view text);

    /// Turns a series that was read in some unit into nanoseconds.
    void scale(SeriesDraft& series, std::int64_t unitNs) const;
    void addBin(SeriesDraft& series, const Bin& bin);
    void countBins(std::size_t more);
    void requireSeriesCount(std::size_t count, std::size_t limit = maxCpus) const;

    /// The unit that the file states, or else the user's, or else microseconds with a warning.
    std::int64_t unit(std::optional<std::int64_t> statedNs, RunDraft& draft);

    /// For a tool that is used with several units, where no default would be safe.
    std::int64_t requiredUnit(std::optional<std::int64_t> statedNs, RunDraft& draft,
                              const std::string& cause);

    void add(RunDraft draft);
    void add(WholeRun whole);

    Lines lines;
    const ImportOptions options;
    std::vector<WholeRun> runs;
    ImportQuestions questions;

private:
    std::size_t m_bins = 0;
};

/// A series named for its CPU.
SeriesDraft cpuSeries(int cpu, const std::string& suffix = {});

} // namespace latlab
