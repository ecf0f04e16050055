// Feeds arbitrary bytes to all that reads an agent's output or a user's text. Only a Failure may
// come out.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/trace/trace_pipe.h"
#include "core/analysis/conditions.h"
#include "core/analysis/rebin.h"
#include "core/analysis/response_estimate.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/checks/interrupts.h"
#include "core/model/target.h"
#include "core/spikes/schedule.h"
#include "core/text/cyclictest_line.h"
#include "core/text/spike_text.h"

using namespace latlab;

namespace {

void takeIn(Run& run, const std::string& line) {
    const AgentMessage message = decodeMessage(line);
    const auto* update = std::get_if<Update>(&message);
    if (update == nullptr || !run.apply(*update)) {
        return;
    }
    const Tally total = run.total();
    const Statistics statistics = statisticsOf(total);
    for (const StatisticColumn& column : statisticColumns()) {
        column.text(statistics);
    }
    verdictSentence(run);
    loadSpans(run);
    estimateResponses(run);
    // The last stays, so that the next update may add series.
    for (const char* test :
         {"jitter", "noise", "irq", "hardware", "inversion", "wakeup", "application"}) {
        run.plan.test = test;
        testSentence(run);
    }
    for (const Condition& condition : conditionsOf(run)) {
        conditionText(condition.name, condition.mean);
    }
    for (const Spike& spike : run.spikes) {
        const Explanation explanation = explain(spike);
        spikeSentence(spike, explanation);
        spikeRemark(run, spike, explanation);
        scheduleOf(spike);
    }
    if (statistics.maxNs && statistics.minNs) {
        barCounts(total, barEdges(static_cast<double>(*statistics.minNs),
                                  static_cast<double>(*statistics.maxNs) + 10, false, 50));
    }
}

template <typename Action> void attempt(Action action) {
    try {
        action();
    } catch (const Failure&) {
        return;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    Run run;
    run.series.resize(1);
    run.deadline = Nanoseconds(1000);
    for (const std::string& line : split({reinterpret_cast<const char*>(data), size}, '\n')) {
        attempt([&] { takeIn(run, line); });
        attempt([&] { decodeRequest(line); });
        attempt([&] { parseLoad(line); });
        attempt([&] { parseTime(line); });
        attempt([&] { parseAddress(line); });
        attempt([&] { parseCyclictestLine(line); });
        agent::parseTraceLine(line);
        cpusInMask(line);
        chosenWord(line);
    }
    parseInterrupts({reinterpret_cast<const char*>(data), size});
    return 0;
}
