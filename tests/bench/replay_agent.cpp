// An agent whose clock races. It replays a real run's slices, in random order, through the real
// agent's log and record. Each mark from the desktop lets it go on to ten times the age.
#include "agent/common/wire/wire.h"
#include "agent/run/line_stream.h"
#include "agent/run/run_record.h"
#include "agent/trace/facts.h"

#include <cstdlib>
#include <fstream>
#include <random>

using namespace latlab;
using namespace latlab::agent;

namespace {

constexpr std::int64_t secondNs = 1'000'000'000;
constexpr std::int64_t hourNs = 3600 * secondNs;

class Replay {
public:
    /// The file has an update of 100 ms on each line.
    explicit Replay(const char* path) {
        std::ifstream file(path);
        for (std::string line; std::getline(file, line);) {
            m_real.push_back(std::get<Update>(decodeMessage(line)));
        }
        for (std::size_t i = 0; i < m_real.at(0).slices.size(); ++i) {
            const std::string number = std::to_string(i);
            m_setup.series.push_back({"thread" + number, "CPU " + number, "latency", i, {}});
        }
    }

    void serve() {
        m_desktop.send(std::string(startMarker) + std::to_string(protocolVersion));
        while (!m_desktop.ended()) {
            const bool isDue = m_record && m_atNs < m_untilNs && m_desktop.unsentBytes() == 0;
            LineStream::pump({&m_desktop}, isDue ? 0 : secondNs);
            while (const auto line = m_desktop.take()) {
                answer(decodeRequest(*line));
            }
            if (isDue) {
                publish();
            }
        }
    }

private:
    void answer(const Request& request) {
        Reply reply{request.id};
        if (const auto* beat = std::get_if<Heartbeat>(&request.body)) {
            m_log.acknowledge(beat->storedCursor);
            return m_desktop.send(encodeMessage(Heartbeat{}));
        }
        if (std::holds_alternative<Handshake>(request.body)) {
            reply.facts = collectFacts();
        } else if (const auto* start = std::get_if<Start>(&request.body)) {
            reply.setup = m_setup;
            m_record.emplace(start->ticket.uuid, "").create(reply);
        } else if (std::holds_alternative<Mark>(request.body)) {
            m_untilNs *= 10;
        } else {
            reply.failure = protocolError("This agent only replays.");
        }
        m_desktop.send(encodeMessage(reply));
    }

    void publish() {
        Update update;
        update.startNs = m_atNs;
        // After the first day it reports once a minute, or the replay would take an hour.
        update.endNs = m_atNs += m_atNs < 24 * hourNs ? reportGapNs(m_atNs) : 60 * secondNs;
        update.slices.resize(m_setup.series.size());
        for (std::int64_t atNs = update.startNs; atNs < update.endNs; atNs += secondNs / 10) {
            const Update& real = m_real[m_random() % m_real.size()];
            for (std::size_t i = 0; i < update.slices.size(); ++i) {
                Tally slice = real.slices[i];
                slice.moments.maxAtNs = atNs;
                update.slices[i].merge(slice);
            }
        }
        if (update.startNs == hourNs) {
            update.slices[2].add(secondNs, hourNs); // the one worst sample
        }
        if (const std::int64_t gapNs = m_atNs <= 1200 * secondNs ? secondNs : 10 * secondNs;
            m_atNs % gapNs == 0) {
            for (const char* name : {"temperature", "frequency", "load:scheduler"}) {
                update.readings.push_back({name, m_readAtNs, m_atNs,
                                           static_cast<double>(40'000 + m_random() % 9000) / 1000});
            }
            m_readAtNs = m_atNs;
        }
        update.notePeaks(m_setup.series);
        update.metrics = {{"sent_bytes", m_sentBytes}, {"early_bytes", m_earlyBytes}};
        const std::string line = m_log.append(std::move(update));
        m_record->add(line, m_log);
        m_sentBytes += std::ssize(line) + 1;
        m_earlyBytes = m_atNs <= 120 * secondNs ? m_sentBytes : m_earlyBytes;
        m_desktop.send(line);
    }

    LineStream m_desktop{STDIN_FILENO, STDOUT_FILENO, maxRequestBytes};
    std::vector<Update> m_real;
    RunSetup m_setup;
    UpdateLog m_log{true};
    std::optional<RunRecord> m_record;
    std::mt19937 m_random{1};
    std::int64_t m_atNs = 0;
    std::int64_t m_readAtNs = 0;
    std::int64_t m_untilNs = 24 * hourNs / 10;
    std::int64_t m_sentBytes = 0;
    std::int64_t m_earlyBytes = 0;
};

} // namespace

int main() {
    try {
        Replay("real").serve(); // in the home folder
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
