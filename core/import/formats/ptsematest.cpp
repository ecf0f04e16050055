// The screen of ptsematest, pmqtest, svsematest and sigwaittest, which time a wake-up from one task
// to another. Each screen repeats the whole run so far, so the last one counts.
#include "agent/common/util/text.h"
#include "core/import/format.h"

namespace latlab {
namespace {

class PairsReader {
public:
    explicit PairsReader(ImportJob& job) : m_job(job) {}

    void read() {
        while (m_job.lines.next()) {
            const std::string_view line = m_job.lines.text();
            if (const QStringList tasks = captures(line, R"(#(\d+): ID(\d+)\W+P\d(.*))");
                !tasks.isEmpty()) {
                takeTasks(tasks);
            } else if (const QStringList pair = captures(line, R"(#\d+ -> #(\d+)(.*))");
                       !pair.isEmpty()) {
                takeResult(m_job.index(pair[1].toStdString()) / 2, pair[2].toStdString());
            } else if (m_job.lines.isOpen() && matches(line, R"(^#\d)")) {
                m_job.lines.refuseCut("it ends inside a pair's line");
            } else {
                m_draft.noteSystem(line);
            }
        }
        finish();
    }

private:
    struct Pair {
        QString task;
        std::optional<std::uint64_t> cycles;
        std::optional<SeriesDraft> result;
    };

    /// "#0: ID100, P80, CPU0, I1000; #1: ID101, P80, CPU0, TO 0, Cycles 40"
    void takeTasks(const QStringList& parts) {
        const QStringList counts =
            captures(parts[3].toStdString(), R"((?:TO (\d+)\W+)?Cycles (\d+))");
        if (counts.isEmpty() || m_job.lines.isOpen()) {
            m_job.lines.refuseCut("a pair's line lacks its cycles or its result");
        }
        const int index = m_job.index(parts[1].toStdString()) / 2;
        const std::uint64_t cycles = m_job.count(counts[2].toDouble());
        if (const Pair& before = m_pairs[index];
            before.cycles > 0U && (before.task != parts[2] || before.cycles > cycles)) {
            finish();
        }
        m_pairs[index].task = parts[2];
        m_pairs[index].cycles = cycles;
        if (!counts[1].isEmpty()) {
            m_draft.run.facts["source_format"] = "pmqtest";
        }
        if (counts[1].toDouble() > 0) {
            m_draft.warn("samples-lost", "Some messages did not arrive before pmqtest's timeout.");
        }
    }

    /// ", Min    3, Cur   52, Avg    5, Max   52"
    void takeResult(int index, const std::string& text) {
        const QStringList parts =
            captures(text, R"(Min\W+?(-?\d+)\W+Cur\W+?(-?\d+)\W+Avg\W+?(-?\d+)\W+Max(\W+(\d+)))");
        SeriesDraft series{.line = m_job.lines.number(), .hasHistogram = false, .samples = 0};
        if (parts.isEmpty() && !contains(text, "not yet ready")) {
            m_job.lines.refuseCut("a pair's result lacks its maximum");
        }
        if (!parts.isEmpty() && !parts[1].startsWith('-')) { // it is -1 before the first sample
            if (m_job.lines.isOpen() && contains(text, "Min  ") && parts[4].size() < 5) {
                m_job.lines.refuseCut("it ends inside a pair's maximum");
            }
            series.stepNs = microsecondNs;
            series.samples = m_pairs[index].cycles.value_or(1);
            series.minNs = m_job.time(parts[1].toDouble(), microsecondNs);
            series.meanNs = m_job.preciseTime(parts[3].toDouble(), microsecondNs);
            series.maxNs = m_job.time(parts[5].toDouble(), microsecondNs);
            if (parts[5].toDouble() < std::max(parts[2].toDouble(), parts[3].toDouble())) {
                m_job.lines.refuseCut("a pair's maximum is below its other values");
            }
        }
        if (const auto& before = m_pairs[index].result; before && before->maxNs > series.maxNs) {
            const Pair same{m_pairs[index].task, m_pairs[index].cycles, {}};
            finish();
            m_pairs[index] = same;
        }
        series.info = {{}, "Pair " + std::to_string(index), "switch", std::nullopt, {}};
        m_pairs[index].result = series;
    }

    void finish() {
        for (auto& [index, pair] : std::exchange(m_pairs, {})) {
            if (!pair.result && pair.cycles) {
                m_job.lines.refuseCut("the pair " + std::to_string(index) + " has no result");
            }
            if (pair.result) {
                m_draft.series.push_back(std::move(*pair.result));
            }
            if (pair.result && !pair.cycles) {
                m_draft.warnOfCount(false);
            }
        }
        if (!m_draft.series.empty()) {
            m_job.unit(microsecondNs, m_draft);
            m_job.add(std::exchange(m_draft, newDraft()));
        }
    }

    static RunDraft newDraft() {
        return {"ptsematest, svsematest or sigwaittest", "thread-switch"};
    }

    ImportJob& m_job;
    RunDraft m_draft = newDraft();
    std::map<int, Pair> m_pairs;
};

const Registered<TextFormat> ptsematest({"ptsematest, pmqtest, svsematest and sigwaittest",
                                         R"(#\d+: ID\d+\W+P\d+\W+CPU|#\d+ -> #\d+\W+Min )",
                                         readWith<PairsReader>});

} // namespace
} // namespace latlab
