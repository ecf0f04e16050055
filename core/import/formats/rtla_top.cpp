// The screens of "rtla timerlat top", "rtla osnoise top" and "rtla hwnoise". Each screen repeats
// the whole run so far, so the last one counts.
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/import/formats/rtla.h"

namespace latlab {
namespace {

class RtlaTopReader {
public:
    explicit RtlaTopReader(ImportJob& job) : m_job(job) {}

    void read() {
        Lines& lines = m_job.lines;
        while (lines.next()) {
            const std::string_view line = lines.text();
            const Fields fields = fieldsOf(line, " \t,;\"|");
            if (fields.size() > 1 && fields[1].starts_with('#') && plainNumber(fields[0])) {
                takeRow(fields);
            } else if (matches(line, R"(CPU COUNT|CPU Period)")) {
                takeTitles(line, fields);
            } else if (matches(line, R"(IRQ Timer Latency|time is in)")) {
                m_unitNs = unitInTitle(line.substr(std::min(line.find('|'), line.size())));
                m_durationNs = ImportJob::duration(line);
            } else if (const auto loss = rtlaLossIn(line)) {
                m_draft.warn(loss->id, loss->message);
            } else if (matches(line, R"(\brtla +(timerlat|osnoise|hwnoise)\b)")) {
                finish();
            } else if (lines.isOpen() && m_columns > 0 && matches(line, R"(^ *\d+ *$)")) {
                lines.refuseCut("it ends inside a CPU's row");
            } else {
                m_draft.noteSystem(line);
            }
        }
        finish();
    }

private:
    void takeTitles(std::string_view line, const Fields& fields) {
        const bool isNoise = contains(line, "CPU Period");
        const char* format = !isNoise                    ? "rtla timerlat top"
                             : contains(line, "Softirq") ? "rtla osnoise top"
                                                         : "rtla hwnoise";
        if (m_format != format) {
            finish();
        }
        m_format = format;
        m_isNoise = isNoise;
        m_columns = isNoise ? (contains(line, "Softirq") ? 12 : 9)
                            : 2 + 4 * std::ranges::count(fields, "cur");
        m_titleSize = line.find_last_not_of(' ') + 1;
    }

    /// "cur min avg max" for each stage. A stage that has no samples has dashes.
    std::vector<SeriesDraft> timerlatStages(const Fields& fields, int cpu, std::uint64_t count,
                                            std::int64_t unitNs) {
        std::vector<SeriesDraft> stages;
        for (std::size_t at = 2; at + 3 < fields.size() && stages.size() < 3; at += 4) {
            SeriesDraft& series = stages.emplace_back(timerlatSeries(cpu, stages.size()));
            series.samples = fields[at + 3] == "-" ? 0 : count;
            if (series.samples > 0U) {
                series.minNs = m_job.time(fields[at + 1], unitNs);
                series.meanNs = m_job.preciseTime(m_job.number(fields[at + 2]), unitNs);
                series.maxNs = m_job.time(fields[at + 3], unitNs);
            }
        }
        return stages;
    }

    void takeRow(const Fields& fields) {
        const Lines& lines = m_job.lines;
        const bool isAligned = contains(lines.text(), "    ");
        if (lines.isOpen() && (fields.size() != m_columns ||
                               (isAligned && !m_isNoise && lines.text().size() < m_titleSize))) {
            lines.refuseCut("it ends inside a CPU's row");
        }
        if (fields.size() != m_columns || m_columns < 9) {
            lines.refuse("the row does not have a value for each column of its titles");
        }
        const int cpu = m_job.index(fields[0]);
        const std::uint64_t count = m_job.count(fields[1].substr(1));
        const std::int64_t unitNs = m_job.unit(m_unitNs, m_draft);
        std::vector<SeriesDraft> stages{cpuSeries(cpu)};
        if (m_isNoise) {
            constexpr std::size_t longestGapColumn = 6;
            stages[0].info.quantity = "gap";
            stages[0].samples = count;
            stages[0].maxNs = m_job.time(fields[longestGapColumn], unitNs);
        } else {
            stages = timerlatStages(fields, cpu, count, unitNs);
        }
        for (SeriesDraft& series : stages) {
            series.line = lines.number();
            series.hasHistogram = false;
            series.stepNs = unitNs;
        }
        if (m_cpus.contains(cpu) && !continues(m_cpus[cpu], stages)) {
            finish();
            m_job.unit(m_unitNs, m_draft);
        }
        m_cpus[cpu] = std::move(stages);
        m_draft.run.elapsedNs = m_durationNs;
    }

    /// Whether a row can be a later screen of the same run.
    static bool continues(const std::vector<SeriesDraft>& before,
                          const std::vector<SeriesDraft>& now) {
        return std::ranges::equal(before, now, [](const SeriesDraft& old, const SeriesDraft& next) {
            return old.samples == 0U || (next.samples >= old.samples && next.maxNs >= old.maxNs &&
                                         next.minNs <= old.minNs);
        });
    }

    void finish() {
        if (m_cpus.empty()) {
            return;
        }
        for (auto& [cpu, stages] : std::exchange(m_cpus, {})) {
            std::ranges::move(stages, std::back_inserter(m_draft.series));
        }
        m_draft.run.facts["source_format"] = m_format;
        if (m_isNoise) {
            m_draft.warn("count-derived", "The file counts periods, not gaps. A sample is the "
                                          "longest gap of one period.");
        }
        addRtlaRun(m_job, std::exchange(m_draft, {"rtla", "irq"}), m_isNoise);
    }

    ImportJob& m_job;
    RunDraft m_draft{"rtla", "irq"};
    std::map<int, std::vector<SeriesDraft>> m_cpus;
    std::string m_format;
    std::optional<std::int64_t> m_unitNs;
    std::int64_t m_durationNs = 0;
    std::size_t m_columns = 0;
    std::size_t m_titleSize = 0;
    bool m_isNoise = false;
};

const Registered<TextFormat> rtlaTop({"rtla top and hwnoise",
                                      R"(CPU COUNT\W+cur\b|CPU Period\W+Runtime\b)",
                                      readWith<RtlaTopReader>});

} // namespace
} // namespace latlab
