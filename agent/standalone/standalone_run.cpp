// The agent starts its own connection and acts as the desktop, so that the run is like any other.
#include "agent/standalone/standalone_run.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/run_plan.h"
#include "agent/common/util/text.h"
#include "agent/common/verdict/verdict.h"
#include "agent/common/wire/wire.h"
#include "agent/run/connection.h"
#include "agent/run/line_stream.h"
#include "agent/standalone/plan_options.h"
#include "agent/standalone/result_file.h"
#include "agent/standalone/run_totals.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/login.h"
#include "agent/system/process.h"

#include <algorithm>
#include <cstdio>
#include <random>

namespace latlab::agent {
namespace {

std::string randomUuid() {
    std::random_device device("/dev/urandom");
    std::string uuid = "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx";
    for (char& letter : uuid) {
        letter = letter == 'x' ? "0123456789abcdef"[device() % 16] : letter;
    }
    return uuid;
}

Start startOf(PlanOptions options) {
    std::vector<LoadPlan> loads;
    RunTicket ticket;
    for (const auto& [option, value] : options.others) {
        if (option == "--load") {
            loads.push_back(parseLoad(value));
        } else if (option == "--deadline") {
            ticket.deadline = parseDeadline(value);
        } else if (option == "--name") {
            ticket.name = printable(value, 200);
        } else {
            addAssignment(options.typed,
                          (option == "--loops" ? "loops=" : "explain_above=") + value);
        }
    }
    const TestDescription& test = findTest(options.test);
    if (const LoadPlan* load = loadWith(loads, &LoadTraits::needsDesktop);
        test.traits.needsPeer || load != nullptr) {
        throw usageFailure(
            "needs-lab",
            (test.traits.needsPeer ? "The " + test.name + " test" : "The " + load->name + " load") +
                " needs a second machine, so the agent cannot do it alone.",
            "Reach the board from the lab, over SSH or with --via.");
    }
    if (options.output.empty()) {
        throw usageFailure("usage", "The run needs an output file.",
                           "Give -o FILE, or -o - for standard output.");
    }
    ticket.uuid = randomUuid();
    // In seconds since 1970, by a clock that may never have been set.
    ticket.startedAt = std::to_string(nowNs(CLOCK_REALTIME) / nsPerSecond);
    return {makePlan(options.test, options.typed, loads, ticket.deadline), ticket};
}

/// A connection in a child process, which ends with this one.
class OwnConnection {
public:
    OwnConnection()
        : m_childSocket(pairWith(m_socket)), m_child("latlab-agent", {m_childSocket.get()},
                                                     [this] {
                                                         dup2(m_childSocket.get(), STDIN_FILENO);
                                                         dup2(m_childSocket.get(), STDOUT_FILENO);
                                                         serveConnection();
                                                     }),
          m_stream(m_socket.get(), m_socket.get(), maxMessageBytes) {
        m_childSocket.close();
    }

    void send(Request::Body body) { m_stream.send(encodeRequest({++m_lastId, std::move(body)})); }

    /// Returns Unknown if no message arrives within a second, or if a signal comes first.
    AgentMessage receive() {
        auto line = m_stream.take();
        if (!line && !m_stream.ended()) {
            LineStream::pump({&m_stream}, nsPerSecond);
            line = m_stream.take();
        }
        if (!line && m_stream.ended()) {
            return RunLost{"has lost its connection"};
        }
        return line && line->starts_with('{') ? decodeMessage(*line) : Unknown{};
    }

    Reply ask(Request::Body body) {
        for (send(std::move(body));;) {
            const AgentMessage message = receive();
            if (const auto* reply = std::get_if<Reply>(&message);
                reply != nullptr && reply->id == m_lastId) {
                return *reply;
            }
            if (const auto* lost = std::get_if<RunLost>(&message)) {
                return {m_lastId, supervisorDied(*lost)};
            }
        }
    }

private:
    Descriptor m_socket;
    Descriptor m_childSocket;
    ProcessTree m_child;
    LineStream m_stream;
    std::int64_t m_lastId = 0;
};

/// It prints nothing meanwhile, since a serial console can itself cause latency.
void followStandalone(OwnConnection& connection, ResultFile& file, RunTotals& totals) {
    constexpr std::int64_t saveEveryNs = 60 * nsPerSecond;
    for (bool stopping = false; !totals.ending();) {
        if (toldToEnd() && !std::exchange(stopping, true)) {
            connection.send(Stop{});
        }
        const AgentMessage message = connection.receive();
        if (const auto* lost = std::get_if<RunLost>(&message)) {
            totals.end({RunState::Interrupted, supervisorDied(*lost)});
        } else if (const auto* update = std::get_if<Update>(&message)) {
            file.add(*update);
            connection.send(Heartbeat{update->to});
            totals.take(*update);
            if (!update->ending && update->endNs / saveEveryNs > update->startNs / saveEveryNs) {
                file.save();
            }
        }
    }
}

void summarise(const RunEvidence& run, const Judgement& judgement) {
    std::string text;
    for (const Warning& warning : run.warnings) {
        if (std::ranges::count(judgement.reasons, warning.message, &EvidenceGap::message) == 0) {
            text += "Warning: " + warning.message + '\n';
        }
    }
    for (const EvidenceGap& reason : judgement.reasons) {
        text += "No verdict: " + reason.message + '\n';
    }
    Moments total;
    for (const RunEvidence::Series& series : run.series) {
        total.merge(run.isPrimary(series) ? series.tally.moments : Moments());
    }
    text += std::to_string(total.samples) + " samples";
    if (total.samples > 0) {
        text += ", from " + roundedTime(static_cast<double>(total.minNs)) + " to " +
                roundedTime(static_cast<double>(total.maxNs));
    }
    if (judgement.verdict != Verdict::None) {
        text += ". The " + quantityName(judgement.quantity, run.plan.test) +
                (judgement.maxNs ? " of up to " + roundedTime(static_cast<double>(*judgement.maxNs))
                                 : "") +
                (judgement.verdict == Verdict::Met ? " meets" : " misses") + " the deadline" +
                judgement.allowed.clause();
    }
    std::fprintf(stderr, "%s. \"latlab import\" reads the result.\n", text.c_str());
}

} // namespace

const char* const standaloneRunUsage =
    "usage: latlab-agent run -o FILE [OPTION...]\n"
    "Measures without the lab, and writes the run with the board's facts to a text file.\n"
    "\"latlab import\" reads that, or a terminal's log in which it was printed.\n\n"
    "  -o, --output FILE    the file, or - for standard output at the end\n"
    "  --deadline TIME      exit with 0 if it is met, 1 if missed, 5 with no verdict\n"
    "  --test NAME, --cpus LIST, --policy NAME, --priority N, --interval TIME,\n"
    "  --duration TIME, --loops N, --load NAME[:key=value,...], --set KEY=VALUE,\n"
    "  --explain-above TIME, --allow-misses TEXT, --name TEXT\n"
    "                       as for \"latlab run\"\n\n"
    "Without a length it runs until Ctrl-C, which keeps the run.\n";

int runStandalone(const std::vector<std::string>& words) {
    const PlanOptions options = readPlanOptions(
        "run", words, {"--load", "--loops", "--deadline", "--name", "--explain-above"});
    const Start start = startOf(options);
    ResultFile file(options.output);
    OwnConnection connection;
    keepOff(chosenCpus(start.plan.settings.get(key::cpus)));
    const Reply probed = connection.ask(Handshake{std::chrono::hours(24)});
    // The file is text, and also has a histogram for each update.
    requireSampleRoom(start.plan, probed.facts.value_or(Facts()), heldSampleBytes / 2.0,
                      "in the agent's own file");
    const Reply before = connection.ask(surveyBefore(start.plan));
    std::fputs("Measuring. Ctrl-C stops and keeps the run.\n", stderr);
    catchTermination();
    const Reply started = connection.ask(start);
    if (!started.setup) {
        throw Failure(started.failure.value_or(protocolError("The run was not described.")));
    }
    file.add(Reply{.facts = probed.facts, .setup = started.setup, .start = start});
    file.add(before);
    RunTotals totals(start.plan, start.ticket.deadline, *started.setup);
    followStandalone(connection, file, totals);
    const std::optional<Failure>& failure = totals.ending()->failure;
    if (!failure) {
        const Reply after = connection.ask(Survey{.interruptsOnly = true});
        file.add(after);
        if (const auto change = before.snapshot && after.snapshot
                                    ? tuningChange(*before.snapshot, *after.snapshot)
                                    : std::nullopt) {
            totals.warn(*change);
        }
    }
    file.finish();
    const RunEvidence evidence = totals.evidence();
    const Judgement judgement = judgeDeadline(evidence);
    summarise(evidence, judgement);
    if (failure) {
        throw brokenFailure(failure->id, failure->message, failure->fix);
    }
    return toldToEnd() ? 128 + endingSignal()
                       : static_cast<int>(statusOf(judgement, evidence.state));
}

} // namespace latlab::agent
