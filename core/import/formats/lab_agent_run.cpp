// Reads what "latlab-agent run" wrote, by itself or inside a terminal's log.
#include "agent/common/util/text.h"
#include "agent/common/wire/run_file.h"
#include "agent/common/wire/wire.h"
#include "core/checks/run_findings.h"
#include "core/import/format.h"
#include "core/model/run_labels.h"
#include "core/model/tally_blob.h"

#include <QDateTime>

namespace latlab {
namespace {

constexpr const char* copyAgain =
    "Copy it again. On a serial console, run \"dmesg -n 1\" first, and use the terminal's log "
    "rather than its screen.";

/// The number after the mark, if the line ends with the mark and a number.
std::optional<std::int64_t> numberAfter(std::string_view mark, std::string_view line) {
    const std::size_t at = line.rfind(mark);
    return at == std::string_view::npos ? std::nullopt
                                        : parseInteger(trimmed(line.substr(at + mark.size())));
}

class StandaloneRunReader {
public:
    explicit StandaloneRunReader(ImportJob& job) : m_job(job) {}

    WholeRun read() {
        Lines& lines = m_job.lines;
        for (std::int64_t count = 0; lines.next();) {
            if (const auto line = runFileLine(lines.text())) {
                if (!line->isSound) {
                    lines.refuse(
                        "the line does not match its checksum, so it was damaged on the way",
                        copyAgain);
                }
                take(line->message);
                ++count;
            } else if (const auto written = numberAfter(runFileEnd, lines.text())) {
                if (written != count || m_replies == 0) {
                    lines.refuse("the run has " + std::to_string(count) + " of its " +
                                     std::to_string(*written) + " lines",
                                 copyAgain);
                }
                return finish();
            } else if (numberAfter(runFileStart, lines.text())) {
                break;
            }
        }
        lines.refuse("the run is cut short, before its line LATLAB-END", copyAgain,
                     "truncated-file");
    }

private:
    void take(std::string_view line) {
        try {
            const AgentMessage message = decodeMessage(line);
            if (const auto* reply = std::get_if<Reply>(&message)) {
                takeReply(*reply);
            } else if (const auto* update = std::get_if<Update>(&message);
                       update != nullptr && m_whole.run.apply(*update)) {
                for (const auto& [series, samples] : update->samples) {
                    m_whole.samples.push_back({series, packedSamples(samples)});
                }
                m_updates.emplace_back(*update).samples.clear();
            }
        } catch (const Failure& failure) {
            m_job.lines.refuse("a line is missing, or the run is invalid (" + failure.message + ')',
                               copyAgain);
        }
        m_bytes += line.size();
        if (m_bytes > maxLineBytes * 2 ||
            m_updates.size() * m_whole.run.series.size() > 1'000'000) {
            m_job.lines.refuse("the run is far larger than any that the agent writes", {},
                               "file-too-large");
        }
    }

    /// The replies are the description, the survey at the start, and perhaps that at the end.
    void takeReply(const Reply& reply) {
        if (++m_replies > 1) {
            (m_replies == 2 ? m_atStart : m_atEnd) = reply.snapshot;
            return;
        }
        if (!reply.start || !isUuid(reply.start->ticket.uuid)) {
            throw protocolError("It does not begin with its description.");
        }
        const auto& [plan, ticket, pairing, executable] = *reply.start;
        Run& run = m_whole.run;
        run.uuid = ticket.uuid;
        run.name = checkedName(ticket.name);
        run.deadline = ticket.deadline;
        run.plan = plan;
        run.facts = *reply.facts;
        run.target = fact(run.facts, "hostname");
        run.takeSetup(*reply.setup);
        m_startSeconds = parseInteger(ticket.startedAt).value_or(0);
    }

    /// A board without a battery starts in 1970, or in the year of its software.
    void date(Run& run) const {
        const QDateTime now = QDateTime::currentDateTimeUtc();
        const bool plausible = m_startSeconds <= now.addDays(1).toSecsSinceEpoch() &&
                               m_startSeconds >= now.addYears(-1).toSecsSinceEpoch();
        const QDateTime start =
            plausible ? QDateTime::fromSecsSinceEpoch(m_startSeconds).toUTC() : now;
        run.startedAt = start.toString(Qt::ISODateWithMs).toStdString();
        if (!plausible) {
            run.warnings.push_back({"dated-by-import",
                                    "The board's clock put the run in the future or over a year "
                                    "ago, so it has the date of its import."});
        }
    }

    void packSlices(std::size_t series) {
        const Timeline& timeline = m_whole.run.series[series].timeline;
        auto update = m_updates.begin();
        for (auto point = timeline.begin(); point != timeline.end(); ++point) {
            Tally sum;
            for (; update != m_updates.end() &&
                   (point + 1 == timeline.end() || update->startNs < point[1].startNs);
                 ++update) {
                sum.merge(series < update->slices.size() ? update->slices[series] : Tally());
            }
            m_whole.slices.push_back({series, *point, packedTally(sum)});
        }
    }

    WholeRun finish() {
        Run& run = m_whole.run;
        if (run.state == RunState::Running) {
            run.state = RunState::Interrupted;
            run.failure =
                brokenFailure("interrupted",
                              "The file was written while the run was in progress. If there is no "
                              "later one, the board or the agent stopped in the next minute.",
                              "Importing a later copy replaces it.");
        }
        date(run);
        run.facts["source_file"] = printable(m_job.lines.name(), 200);
        for (std::size_t series = 0; series < run.series.size(); ++series) {
            packSlices(series);
        }
        if (m_atStart) {
            const RunFindings findings = judgeRun(intentOf(run), m_atStart, m_atEnd);
            run.checks = findings.checks;
            m_whole.snapshot = findings.snapshot;
            std::ranges::copy(findings.warnings, std::back_inserter(run.warnings));
        }
        return std::move(m_whole);
    }

    ImportJob& m_job;
    WholeRun m_whole;
    std::vector<Update> m_updates;
    std::shared_ptr<const Snapshot> m_atStart;
    std::shared_ptr<const Snapshot> m_atEnd;
    std::int64_t m_startSeconds = 0;
    std::size_t m_bytes = 0;
    int m_replies = 0;
};

void readStandaloneRuns(ImportJob& job) {
    while (job.lines.next()) {
        const auto version = numberAfter(runFileStart, job.lines.text());
        if (version > runFileVersion) {
            job.lines.refuse("the run is from a newer agent: its format is version " +
                                 std::to_string(*version) + ", and this program knows up to " +
                                 std::to_string(runFileVersion),
                             "Update Latency Lab.", "file-newer");
        }
        if (version) {
            job.add(StandaloneRunReader(job).read());
        } else if (runFileLine(job.lines.text())) {
            job.lines.refuse("the run is cut short, and lacks its first lines", copyAgain,
                             "truncated-file");
        }
    }
}

const Registered<TextFormat> labAgentRun({"latlab-agent run",
                                          R"(LATLAB-RUN \d+\s*$|LATLAB:[0-9a-f]{8}\{)",
                                          readStandaloneRuns, TextFormat::Rank::Own});

} // namespace
} // namespace latlab
