// rteval's report: the summary that it prints, and summary.xml, which has the histograms too.
#include "agent/common/util/text.h"
#include "core/import/format.h"

#include <QRegularExpression>
#include <QVersionNumber>
#include <QXmlStreamReader>

namespace latlab {
namespace {

/// One measuring module's part of a report.
struct RtevalModule {
    bool isTimerlat = false;
    std::string command;
    std::optional<SeriesDraft> system;
    std::vector<SeriesDraft> cores;
    SeriesDraft* current = nullptr;
    double breakUs = 0; ///< The sample that stopped the run.
    bool wasStopped = false;
};

struct RtevalReport {
    QVersionNumber version;
    Facts facts;
    std::string start;
    std::int64_t elapsedNs = 0;
    RtevalModule module;

    void beginSeries(ImportJob& job, const std::optional<std::string>& core) {
        job.requireSeriesCount(module.cores.size() + 1);
        module.current = core ? &module.cores.emplace_back(cpuSeries(job.index(*core)))
                              : &module.system.emplace();
        module.current->info.name = core ? module.current->info.name : "All CPUs";
    }

    /// The name is the XML element's, or the summary's label.
    void takeStatistic(ImportJob& job, const QString& label, double value) const {
        const QString name = label.toLower();
        if (module.current == nullptr) {
            return;
        }
        SeriesDraft& series = *module.current;
        series.line = job.lines.number();
        if (name == "samples") {
            series.samples = job.count(value);
        } else if (name == "min" || name == "minimum") {
            series.minNs = job.time(value, microsecondNs);
        } else if (name == "max" || name == "maximum") {
            series.maxNs = job.time(value, microsecondNs);
        } else if (name == "mean") {
            series.meanNs = job.preciseTime(value, microsecondNs);
        }
    }

    void finishModule(ImportJob& job);
};

/// A summary may have been shortened to some of its cores.
std::vector<SeriesDraft> seriesOfModule(const ImportJob& job, RtevalModule& module) {
    const auto isWhole = [](const SeriesDraft& one) {
        return one.samples && (one.samples == 0U || one.maxNs);
    };
    std::uint64_t samples = 0;
    for (const SeriesDraft& core : module.cores) {
        samples += core.count();
    }
    const bool hasSystem = module.system && isWhole(*module.system);
    if (!module.cores.empty() && std::ranges::all_of(module.cores, isWhole) &&
        (!hasSystem || module.system->samples == samples)) {
        return std::move(module.cores);
    }
    if (!hasSystem) {
        job.lines.refuse(
            "rteval's report has no statistics. rteval leaves them out if a sample was "
            "beyond its histogram, or if the run stopped at a threshold",
            "Run rteval with more buckets, or copy the whole report.");
    }
    return {std::move(*module.system)};
}

void RtevalReport::finishModule(ImportJob& job) {
    if (module.command.empty() && !module.system && module.cores.empty()) {
        return;
    }
    RunDraft draft("rteval", module.isTimerlat ? "irq" : "timer");
    draft.run.facts.insert(facts.begin(), facts.end());
    draft.run.facts["source_command"] = printable(module.command, 300);
    draft.run.elapsedNs = elapsedNs;
    draft.noteStart(start);
    draft.series = seriesOfModule(job, module);
    // Until late 2021, rteval took the maximum from the histogram and ignored the overflows. With
    // timerlat it still does.
    const bool hasTrueMaxima = !module.isTimerlat && version >= QVersionNumber(3, 4);
    for (SeriesDraft& series : draft.series) {
        series.stepNs = microsecondNs;
        series.hasHistogram = !series.bins.empty();
        series.overflow = hasTrueMaxima ? std::optional(0) : std::nullopt;
        series.maxIsLowerBound = !hasTrueMaxima;
        series.extremesPrevail = true;
    }
    if (module.isTimerlat) {
        draft.warn("stages-pooled", "rteval adds up the latencies of timerlat's IRQ, thread and "
                                    "user space, so each wake-up counts up to three times.");
    }
    if (module.wasStopped) {
        SeriesDraft& worst = *std::ranges::max_element(draft.series, {}, &SeriesDraft::maxNs);
        worst.maxNs = std::max(worst.maxNs.value_or(0), job.time(module.breakUs, microsecondNs));
        draft.warn("stopped-early", "rteval stopped at a sample above its threshold.");
    }
    draft.checkForStarvation(true);
    job.unit(microsecondNs, draft);
    job.add(std::move(draft));
    module = {};
}

std::int64_t rtevalLengthNs(const QStringList& parts) {
    double seconds = 0;
    for (int i = 0; i < 4; ++i) {
        seconds += parts.value(i).toDouble() * std::array{86'400, 3600, 60, 1}.at(i);
    }
    return static_cast<std::int64_t>((seconds > 0 && seconds < 1e9 ? seconds : 0) * 1e9);
}

void takeSummaryField(ImportJob& job, const QString& label, const std::string& text,
                      RtevalReport& report) {
    static const std::map<QString, const char*> factNames{{"Tested node", "hostname"},
                                                          {"Kernel", "kernel_release"},
                                                          {"Architecture", "machine"},
                                                          {"Cmdline", "cmdline"}};
    if (factNames.contains(label)) {
        report.facts[factNames.at(label)] = printable(text.substr(0, text.find("  (RT")), 500);
    } else if (label == "Test run") {
        report.start = text;
    } else if (label == "Run time") {
        report.elapsedNs =
            rtevalLengthNs(captures(text, R"((\d+) days (\d+)h (\d+)m (\d+)s)").mid(1));
    } else if (label == "Command") {
        report.finishModule(job);
        report.module.command = text;
        report.module.isTimerlat = contains(text, "timerlat");
    } else if (label == "System") {
        report.beginSeries(job, std::nullopt);
    } else if (label == "Run aborted") {
        report.module.wasStopped = true;
    }
}

void readRtevalSummary(ImportJob& job) {
    RtevalReport report;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const QStringList version = captures(line, R"(rteval \(v([\d.]+))");
        const QStringList core = captures(line, R"(CPU core (\d+)\W+Priority)");
        const QStringList stopped = captures(line, R"(when stopping was (\d+))");
        const QStringList field = captures(line, R"(^\W*(\w[\w ]*):\s*(.*?)[\s,;"]*$)");
        if (!version.isEmpty()) {
            report.finishModule(job);
            report = {};
            report.version = QVersionNumber::fromString(version[1]);
        } else if (!core.isEmpty()) {
            report.beginSeries(job, core[1].toStdString());
        } else if (!stopped.isEmpty()) {
            report.module.breakUs = stopped[1].toDouble();
        } else if (!field.isEmpty()) {
            takeSummaryField(job, field[1], field[2].toStdString(), report);
        }
        // Early releases print several statistics on a line. A truncated one has no unit.
        static const QRegularExpression statistic(
            R"(\b(Samples|Mean|Min|Max):\W+?(-?\d[\d.]*)(us)?)");
        for (const auto& match : statistic.globalMatch(QString::fromUtf8(line.substr(0, 400)))) {
            if (!job.lines.isOpen() || !match.captured(3).isEmpty()) {
                report.takeStatistic(job, match.captured(1), match.captured(2).toDouble());
            }
        }
    }
    report.finishModule(job);
}

class RtevalXmlReader {
public:
    explicit RtevalXmlReader(ImportJob& job) : m_job(job) {}

    void read() {
        Lines& lines = m_job.lines;
        std::size_t pending = 0; // the bytes that have not made a token yet
        while (lines.next()) {
            std::string_view line = lines.text();
            if (m_path.isEmpty() && pending == 0) { // between documents
                line.remove_prefix(std::min(line.find("<rteval "), line.size()));
                m_xml.clear();
            }
            if (!line.empty()) {
                m_xml.addData(QString::fromUtf8(line) + '\n');
                pending = takeTokens() ? 0 : pending + line.size();
            }
            if (pending > maxTokenBytes || m_path.size() > 100) {
                lines.refuse("rteval's XML has an element that is too long or too deep");
            }
        }
        if (!m_path.isEmpty() || pending > 0) {
            lines.refuseCut("it ends inside rteval's XML");
        }
    }

private:
    static constexpr std::size_t maxTokenBytes = 1U << 20U;

    /// Returns whether there were any tokens.
    bool takeTokens() {
        bool hadTokens = false;
        while (m_xml.readNext() != QXmlStreamReader::Invalid && !m_xml.isEndDocument()) {
            hadTokens = hadTokens || !m_xml.isStartDocument();
            if (m_xml.isStartElement()) {
                beginElement(m_xml.name().toString(), m_xml.attributes());
            } else if (m_xml.isCharacters() && m_text.size() < 1000) {
                m_text += m_xml.text();
            } else if (m_xml.isEndElement()) {
                endElement(m_path.takeLast(), m_text.trimmed().toStdString());
                if (m_path.isEmpty()) {
                    return true;
                }
            }
        }
        if (m_xml.error() != QXmlStreamReader::PrematureEndOfDocumentError) {
            m_job.lines.refuse("this is not valid XML: " +
                               printable(m_xml.errorString().toStdString(), 120));
        }
        return hadTokens;
    }

    static bool isModule(const QString& name) { return name == "cyclictest" || name == "timerlat"; }

    void beginElement(const QString& name, const QXmlStreamAttributes& attributes) {
        const auto text = [&](const char* key) { return attributes.value(key).toString(); };
        const bool isInModule = !m_path.isEmpty() && isModule(m_path.last());
        RtevalModule& module = m_report.module;
        m_path.append(name);
        m_text.clear();
        if (name == "rteval") {
            m_report = {};
            m_report.version = QVersionNumber::fromString(text("version"));
        } else if (name == "run_info") {
            m_report.elapsedNs =
                rtevalLengthNs({text("days"), text("hours"), text("minutes"), text("seconds")});
        } else if (isModule(name)) {
            module.isTimerlat = name == "timerlat";
            module.command =
                (text("command_line").isEmpty() ? name : text("command_line")).toStdString();
        } else if (isInModule && (name == "system" || name == "core")) {
            m_report.beginSeries(m_job, name == "core" ? std::optional(text("id").toStdString())
                                                       : std::nullopt);
        } else if (name == "bucket" && module.current != nullptr) {
            const std::int64_t ns = m_job.time(text("index").toStdString(), microsecondNs);
            m_job.addBin(*module.current,
                         {ns, ns + microsecondNs, m_job.count(text("value").toStdString())});
        } else if (name == "abort_report") {
            module.wasStopped = true;
        } else if (name == "breaktrace") {
            module.breakUs = text("measured_latency").toDouble();
        }
    }

    void endElement(const QString& name, const std::string& text) {
        static const std::map<QString, const char*> factNames{{"uname/node", "hostname"},
                                                              {"uname/kernel", "kernel_release"},
                                                              {"uname/arch", "machine"},
                                                              {"cmdlineInfo/cmdline", "cmdline"}};
        const QString parent = m_path.isEmpty() ? "" : m_path.last();
        if (const auto fact = factNames.find(parent + '/' + name); fact != factNames.end()) {
            m_report.facts[fact->second] = printable(text, 500);
        } else if (parent == "run_info" && (name == "date" || name == "time")) {
            m_report.start += (name == "time" ? "T" : "") + text.substr(0, 40);
        } else if (parent == "statistics" && plainNumber(text)) {
            m_report.takeStatistic(m_job, name, *plainNumber(text));
        } else if (isModule(name)) {
            m_report.finishModule(m_job);
        }
    }

    ImportJob& m_job;
    QXmlStreamReader m_xml;
    QStringList m_path;
    QString m_text;
    RtevalReport m_report;
};

const Registered<TextFormat> rtevalSummary({"rteval",
                                            R"(rteval \(v[\d.]+\) report|CPU core \d+\W+Priority:)",
                                            readRtevalSummary});
const Registered<TextFormat> rtevalXml({"rteval's XML", R"(<rteval\s)", readWith<RtevalXmlReader>,
                                        TextFormat::Rank::Document});

const Registered<UnreadableFormat>
    rtevalRawHistogram({"rteval's raw histogram", R"(^\W*core\W+index\W+value\W*$)",
                        "Import summary.xml, which also has the maxima."});

} // namespace
} // namespace latlab
