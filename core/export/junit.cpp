#include "core/analysis/claim.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/verdict.h"
#include "core/export/data.h"
#include "core/text/run_json.h"
#include "core/text/run_text.h"

#include <QXmlStreamWriter>

namespace latlab {
namespace {

/// The element that a test case holds, or none if it passed.
std::string outcomeOf(const Run& run) {
    const Verdict verdict = verdictOf(run);
    if (verdict != Verdict::None) {
        return verdict == Verdict::Missed ? "failure" : "";
    }
    return run.hasDeadline() || brokeOff(run.state) ? "error" : "skipped";
}

class JunitWriter : public QXmlStreamWriter {
public:
    using QXmlStreamWriter::QXmlStreamWriter;

    void open(const std::string& element,
              std::initializer_list<std::pair<const char*, std::string>> attributes = {}) {
        writeStartElement(QString::fromStdString(element));
        for (const auto& [name, value] : attributes) {
            writeAttribute(name, QString::fromStdString(value));
        }
    }

    void openCounted(const std::string& element, const std::string& name,
                     std::span<const Run> runs) {
        const auto count = [&](const char* outcome) {
            return std::to_string(std::ranges::count(runs, outcome, outcomeOf));
        };
        open(element, {{"name", name},
                       {"tests", std::to_string(runs.size())},
                       {"failures", count("failure")},
                       {"errors", count("error")},
                       {"skipped", count("skipped")}});
    }

    void writeSuite(const Run& run) {
        const std::string seconds = dumped(static_cast<double>(run.lengthNs()) / 1e9);
        openCounted("testsuite", run.name, {&run, 1});
        writeAttribute("time", QString::fromStdString(seconds));
        if (isDated(run)) {
            writeAttribute("timestamp", QString::fromStdString(run.startedAt.substr(0, 19)));
        }
        writeAttribute("hostname", QString::fromStdString(targetLabel(run)));
        open("properties");
        const Judgement judgement = judgementOf(run);
        Json properties = statisticsObject(run.total());
        properties["max_is_lower_bound"] = run.maxIsLowerBound();
        if (judgement.deadline) {
            properties["deadline_ns"] = judgement.deadline->count();
            properties["verdict_quantity"] = judgement.quantity;
            properties["verdict_max_ns"] = orNull(judgement.maxNs);
        }
        for (const auto& [name, value] : properties.get_ref<const Json::object_t&>()) {
            if (!value.is_null()) {
                open("property",
                     {{"name", name},
                      {"value", value.is_string() ? value.get<std::string>() : dumped(value)}});
                writeEndElement();
            }
        }
        writeEndElement();
        open("testcase",
             {{"classname", "latlab." + run.plan.test}, {"name", run.name}, {"time", seconds}});
        const std::string sentence =
            (run.hasDeadline() ? "" : "The run has no deadline. ") + verdictWithMaximum(run);
        if (const std::string outcome = outcomeOf(run); !outcome.empty()) {
            open(outcome, {{"message",
                            outcome == "error" && run.failure ? run.failure->message : sentence}});
            writeEndElement();
        }
        std::string output = sentence + '\n' + claimOf(run).evidence + '\n';
        for (const ProgramFinding& finding : findingsOfProgram(run)) {
            output += finding.summary + ' ' + finding.fix + '\n';
        }
        for (const EvidenceGap& reason : judgement.reasons) {
            output += "No verdict: " + reason.message + '\n';
        }
        for (const Warning& warning : otherWarnings(run, judgement)) {
            output += "Warning: " + warning.message + '\n';
        }
        writeTextElement("system-out", QString::fromStdString(output));
        writeEndElement();
        writeEndElement();
    }
};

} // namespace

std::string junitOf(std::span<const Run> runs) {
    QByteArray xml;
    JunitWriter writer(&xml);
    writer.setAutoFormatting(true);
    writer.writeStartDocument();
    writer.openCounted("testsuites", "Latency Lab", runs);
    for (const Run& run : runs) {
        writer.writeSuite(run);
    }
    writer.writeEndDocument();
    return xml.toStdString();
}

} // namespace latlab
