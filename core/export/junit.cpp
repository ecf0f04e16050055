#include "core/export/junit.h"

#include "core/analysis/claim.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/verdict.h"
#include "core/text/run_json.h"
#include "core/text/run_text.h"
#include "core/util/lists.h"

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
                     std::span<const JunitSuite> suites) {
        std::map<std::string, std::size_t> counts;
        for (const JunitSuite& suite : suites) {
            for (const JunitCase& one : suite.cases) {
                ++counts["all"];
                ++counts[one.outcome];
            }
        }
        const auto count = [&](const char* outcome) { return std::to_string(counts[outcome]); };
        open(element, {{"name", name},
                       {"tests", count("all")},
                       {"failures", count("failure")},
                       {"errors", count("error")},
                       {"skipped", count("skipped")}});
    }

    void writeSuite(const JunitSuite& suite) {
        const auto seconds = [](std::int64_t ns) { return dumped(static_cast<double>(ns) / 1e9); };
        std::int64_t lengthNs = 0;
        for (const JunitCase& one : suite.cases) {
            lengthNs += one.lengthNs;
        }
        openCounted("testsuite", suite.name, {&suite, 1});
        writeAttribute("time", QString::fromStdString(seconds(lengthNs)));
        if (!suite.startedAt.empty()) {
            writeAttribute("timestamp", QString::fromStdString(suite.startedAt.substr(0, 19)));
        }
        writeAttribute("hostname", QString::fromStdString(suite.host));
        open("properties");
        for (const auto& [name, value] : suite.properties) {
            open("property", {{"name", name}, {"value", value}});
            writeEndElement();
        }
        writeEndElement();
        for (const JunitCase& one : suite.cases) {
            open("testcase", {{"classname", one.className},
                              {"name", one.name},
                              {"time", seconds(one.lengthNs)}});
            if (!one.outcome.empty()) {
                open(one.outcome, {{"message", one.message}});
                writeEndElement();
            }
            writeTextElement("system-out", QString::fromStdString(one.output));
            writeEndElement();
        }
        writeEndElement();
    }
};

JunitSuite suiteOfRun(const Run& run) {
    JunitSuite suite{run.name, targetLabel(run), isDated(run) ? run.startedAt : ""};
    const Judgement judgement = judgementOf(run);
    Json properties = statisticsObject(run.total());
    properties["max_is_lower_bound"] = run.maxIsLowerBound();
    if (judgement.deadline) {
        properties["deadline_ns"] = judgement.deadline->count();
        properties["verdict_quantity"] = judgement.quantity;
        properties["allowed_misses"] =
            judgement.allowed.any() ? Json(judgement.allowed.text()) : Json();
        properties["verdict_max_ns"] = orNull(judgement.maxNs);
    }
    for (const auto& [name, value] : properties.get_ref<const Json::object_t&>()) {
        if (!value.is_null()) {
            suite.properties[name] = value.is_string() ? value.get<std::string>() : dumped(value);
        }
    }
    const std::string sentence =
        (run.hasDeadline() ? "" : "The run has no deadline. ") + verdictWithMaximum(run);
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
    const std::string outcome = outcomeOf(run);
    suite.cases = {{"latlab." + run.plan.test, run.name, run.lengthNs(), outcome,
                    outcome == "error" && run.failure ? run.failure->message : sentence, output}};
    return suite;
}

} // namespace

std::string junitXml(const std::string& name, std::span<const JunitSuite> suites) {
    QByteArray xml;
    JunitWriter writer(&xml);
    writer.setAutoFormatting(true);
    writer.writeStartDocument();
    writer.openCounted("testsuites", name, suites);
    for (const JunitSuite& suite : suites) {
        writer.writeSuite(suite);
    }
    writer.writeEndDocument();
    return xml.toStdString();
}

std::string junitOf(std::span<const Run> runs) {
    return junitXml("Latency Lab", transformed(runs, suiteOfRun));
}

} // namespace latlab
