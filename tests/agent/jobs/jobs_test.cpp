// From the kernel's events to jobs and findings. The events come from a simulated scheduler, which
// knows the true response times.
#include "agent/common/wire/wire.h"
#include "agent/jobs/program_follower.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/response_estimate.h"
#include "core/analysis/verdict.h"
#include "core/export/archive.h"
#include "core/export/data.h"
#include "core/model/run_request.h"
#include "core/text/run_json.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

#include <sys/syscall.h>

using namespace latlab;
using namespace latlab::agent;
using namespace latlab::test;

namespace {

constexpr std::int64_t stepNs = 100'000;
constexpr std::int64_t originNs = 1'000'000'000;

/// A thread that sleeps until each multiple of its period. The times are in steps.
struct Simulated {
    std::string name;
    int priority;
    int period;
    int leastWork;
    int mostWork;
    int tid = 0;
    std::int64_t due = 0;
    int left = 0;
    std::vector<std::int64_t> responsesNs{};
};

/// One CPU with fixed priorities.
class Simulation {
public:
    Simulation(std::vector<Simulated> all, const TypedSettings& settings = {},
               const std::string& deadline = {})
        : threads(std::move(all)) {
        TypedSettings typed = settings;
        typed["tasks"] = "simulated";
        const RunRequest request = makeRunRequest("application", typed, {}, deadline, "");
        std::set<int> tids;
        for (Simulated& thread : threads) {
            tids.insert(thread.tid = 5'000'000 + static_cast<int>(tids.size())); // no real task's
        }
        m_follower.emplace(ProgramJobs::Rules{originNs, originNs,
                                              Deadlines(request.plan.settings, request.deadline)},
                           1, tids);
        run = emptyRun(0);
        run.plan = request.plan;
        run.deadline = request.deadline;
        const auto series = seriesOfThread({.cpus = "0"}, "No thread");
        run.takeSetup({{series.begin(), series.end()}, {}, {}});
        fresh = run;
        for (Simulated& thread : threads) {
            switchTo(&thread);
            sleep(thread);
        }
        switchTo(nullptr);
    }

    void runFor(int steps, Random& random) {
        for (int i = 0; i < steps; ++i) {
            ++m_step;
            if (m_running != nullptr && --m_running->left == 0) {
                m_running->responsesNs.push_back((m_step - m_running->due) * stepNs);
                sleep(*m_running);
            }
            for (Simulated& thread : threads) {
                if (thread.left == 0 && thread.due <= m_step) {
                    release(thread, random);
                }
            }
            const auto next = std::ranges::min_element(threads, {}, [](const Simulated& one) {
                return one.left > 0 ? one.priority : 1000;
            });
            switchTo(next->left > 0 ? &*next : nullptr);
            if (m_step % 500 == 0) {
                m_follower->attend(nowNs());
            }
            if (m_step % 5000 == 0) {
                report({});
            }
        }
    }

    /// The events of this many steps from now never arrive.
    void lose(int steps) { m_follower->lose(nowNs() + steps * stepNs); }

    void finish() {
        m_follower->finish(nowNs());
        report(Ending{});
    }

    [[nodiscard]] const ThreadProfile& profileOf(const Simulated& thread) const {
        return run.threads.at(std::ranges::find(run.threads, thread.tid, &ThreadProfile::tid) -
                              run.threads.begin());
    }

    std::vector<Simulated> threads;
    Run run;
    Run fresh; ///< Before any update.
    std::vector<Update> updates;

private:
    using Kind = TraceEvent::Kind;

    [[nodiscard]] std::int64_t nowNs() const { return originNs + m_step * stepNs; }

    void sleep(Simulated& thread) {
        const std::array<std::uint64_t, 3> arguments{CLOCK_MONOTONIC, TIMER_ABSTIME, 0};
        thread.due += thread.period;
        m_follower->enterCall({nowNs(), 0, thread.tid}, SYS_clock_nanosleep, arguments);
        m_follower->setTimer({nowNs(), 0, thread.tid}, thread.tid, originNs + thread.due * stepNs);
        m_inCall.insert(thread.tid);
    }

    void release(Simulated& thread, Random& random) {
        const int task = m_running != nullptr ? m_running->tid : 0;
        thread.left = thread.leastWork +
                      static_cast<int>(random() % (thread.mostWork - thread.leastWork + 1));
        m_follower->take({.atNs = nowNs(),
                          .kind = Kind::Timer,
                          .flags = TraceEvent::InIrq,
                          .task = task,
                          .timer = thread.tid,
                          .timerNowNs = nowNs()},
                         0);
        m_follower->take({nowNs(), Kind::Waking, TraceEvent::InIrq, task, thread.tid}, 0);
    }

    void switchTo(Simulated* next) {
        if (Simulated* last = std::exchange(m_running, next); last != next) {
            m_follower->take(last == nullptr
                                 ? KernelEvent{nowNs(), Kind::SwitchOut, 0, 0, 1, 120, "swapper"}
                                 : KernelEvent{nowNs(), Kind::SwitchOut, 0, last->tid,
                                               last->left > 0 ? 1 : 0, last->priority, last->name},
                             0);
            m_follower->take(next == nullptr
                                 ? KernelEvent{nowNs(), Kind::SwitchIn, 0, 0, 0, 120, "swapper"}
                                 : KernelEvent{nowNs(), Kind::SwitchIn, 0, 0, next->tid,
                                               next->priority, next->name},
                             0);
        }
        if (next != nullptr && m_inCall.erase(next->tid) > 0) {
            m_follower->leaveCall({nowNs(), 0, next->tid});
        }
    }

    void report(const std::optional<Ending>& ending) {
        Update update{run.cursor, run.cursor + 1, run.elapsedNs, m_step * stepNs};
        update.metrics[lostEventsMetric] = 0;
        update.ending = ending;
        m_follower->report(update);
        run.apply(updates.emplace_back(std::get<Update>(decodeMessage(encodeMessage(update)))));
    }

    std::optional<ProgramFollower> m_follower;
    Simulated* m_running = nullptr;
    std::set<int> m_inCall;
    std::int64_t m_step = 0;
};

std::vector<Simulated> randomThreads(Random& random) {
    std::vector<Simulated> threads;
    const int count = 1 + static_cast<int>(random() % 5);
    std::vector priorities{10, 20, 30, 40, 50};
    std::ranges::shuffle(priorities, random);
    for (int i = 0; i < count; ++i) {
        const int period = 10 + static_cast<int>(random() % 200);
        threads.push_back({"thread" + std::to_string(i), priorities.at(i), period, 1,
                           std::max(period * 9 / 10 / count, 1)});
    }
    return threads;
}

Run simulated(std::vector<Simulated> threads, const TypedSettings& settings = {},
              const std::string& deadline = {}) {
    Random random(1);
    Simulation simulation(std::move(threads), settings, deadline);
    simulation.runFor(20'050, random);
    simulation.finish();
    return simulation.run;
}

} // namespace

TEST_CASE("each job has the response time that the scheduler gave it, within the estimate") {
    Random random(24);
    for (int round = 0; round < 25; ++round) {
        Simulation simulation(randomThreads(random));
        simulation.runFor(12'000, random);
        const Run& run = simulation.run;
        const std::vector<Simulated> truth = simulation.threads;
        simulation.finish();
        bool hasMiss = false;
        for (const Simulated& thread : truth) {
            const ThreadProfile& profile = simulation.profileOf(thread);
            const Moments& response = run.series.at(profile.series).tally.moments;
            const std::int64_t periodNs = thread.period * stepNs;
            const auto unfinished =
                static_cast<std::int64_t>(response.samples - thread.responsesNs.size());
            REQUIRE(profile.periodNs == periodNs);
            REQUIRE((unfinished == 0 || unfinished == 1)); // a late job at the end counts too
            REQUIRE(
                profile.misses - unfinished ==
                std::ranges::count_if(thread.responsesNs, [&](auto ns) { return ns > periodNs; }));
            REQUIRE((unfinished == 1 || response.sum == tallyOf(thread.responsesNs).moments.sum));
            REQUIRE(run.series.at(profile.series + 1).tally.moments.maxNs <=
                    thread.mostWork * stepNs);
            double partsNs = 0;
            for (const PartTotal& part : profile.parts) {
                partsNs += static_cast<double>(part.totalNs);
            }
            REQUIRE(partsNs == response.sum.toDouble());
            REQUIRE(std::ranges::count(run.spikes, profile.series, &Spike::series) > 0);
            hasMiss = hasMiss || profile.misses > 0;
        }
        REQUIRE(verdictOf(run) == (hasMiss ? Verdict::Missed : Verdict::Met));
        REQUIRE((!hasMiss || !findingsOfProgram(run).empty()));
    }
}

TEST_CASE("the estimate is the textbook's worst case when every job takes its longest time") {
    // Liu and Layland's critical instant comes when all three are released together.
    const Run run =
        simulated({{"a", 10, 70, 30, 30}, {"b", 20, 120, 30, 30}, {"c", 30, 200, 50, 50}});
    const auto estimates = estimateResponses(run);
    REQUIRE(estimates.size() == 1);
    CHECK(estimates[0].threads.at(0).worstNs == 3'000'000);
    CHECK(estimates[0].threads.at(1).worstNs == 6'000'000);
    CHECK(estimates[0].threads.at(2).worstNs == 20'000'000);
    CHECK(estimates[0].better.empty());
    CHECK(findingsOfProgram(run).empty());

    const Run overloaded = simulated({{"a", 10, 100, 1, 90}, {"b", 20, 200, 1, 60}});
    CHECK_FALSE(estimateResponses(overloaded).at(0).threads.at(1).worstNs);
}

TEST_CASE("a deadline is given for all threads, for one by name, or for one period") {
    const std::vector<Simulated> threads{{"fast", 10, 10, 2, 2}, {"slow", 20, 100, 20, 20}};
    CHECK(verdictOf(simulated(threads)) == Verdict::Met);
    CHECK(verdictOf(simulated(threads, {}, "500us")) == Verdict::Missed);
    CHECK(verdictOf(simulated(threads, {{"deadlines", "slow=3ms"}}, "500us")) == Verdict::Met);
    CHECK(verdictOf(simulated(threads, {{"only_period", "1ms"}}, "500us")) == Verdict::Met);
    const Run tight = simulated(threads, {{"deadlines", " fast = 150 us "}});
    CHECK_THAT(verdictSentence(tight), has("fast missed its 150 µs deadline"));
    CHECK(judgementOf(tight).maxNs == 200'000);
    CHECK(gapIdsOf(simulated(threads, {{"deadlines", "fsat=150us"}})) ==
          std::vector<std::string>{"task-not-found"});
    CHECK(gapIdsOf(simulated(threads, {{"only_period", "3ms"}}, "1us")) ==
          std::vector<std::string>{"task-not-found"});
    for (const char* wrong : {"fast", "=1ms", "fast=", "fast=soon"}) {
        CHECK_THROWS_AS(simulated(threads, {{"deadlines", wrong}}), Failure);
    }
}

TEST_CASE("no job is made of events from both sides of a loss") {
    Random random(2);
    Simulation simulation({{"control", 10, 10, 5, 5}, {"slow", 20, 100, 20, 20}});
    for (int round = 0; round < 10; ++round) {
        simulation.runFor(6003, random);
        simulation.lose(777);
    }
    simulation.runFor(2000, random);
    simulation.finish();
    const ThreadProfile& control = simulation.profileOf(simulation.threads[0]);
    const Moments& response = simulation.run.series.at(control.series).tally.moments;
    CHECK(response.maxNs == 500'000);
    CHECK(response.minNs == 500'000);
    CHECK(response.samples < simulation.threads[0].responsesNs.size() - 700);
    CHECK(findingsOfProgram(simulation.run).empty());
}

TEST_CASE("a followed program is the same when stored, thinned, replayed or archived") {
    const Scratch scratch;
    Random random(5);
    Simulation simulation({{"<b>\"fast\"", 30, 10, 1, 4}, {"slow", 20, 2000, 1, 30}});
    simulation.runFor(60'000, random);
    simulation.finish();
    const Run& live = simulation.run;
    REQUIRE(simulation.updates.front().slices.size() < live.series.size());
    REQUIRE(findingsOfProgram(live).at(0).kind == ProgramFinding::Kind::PriorityOrder);
    const auto essenceOf = [](const Run& run) {
        const Json json = Json::parse(runJson(run));
        return Json{json["threads"], json["findings"], json["estimates"],
                    json["series"],  json["verdict"],  json["spikes"].size()};
    };

    Stores store(scratch.path("runs.db"));
    const std::int64_t id = store.createRun(simulation.fresh);
    for (const Update& update : simulation.updates) {
        store.append(id, {&update, 1});
    }
    CHECK(essenceOf(store.loadRun(id)) == essenceOf(live));
    CHECK(store.loadRun(id).spikes == live.spikes);
    CHECK(store.listRuns().at(0).verdict == Verdict::Missed);

    Update merged = simulation.updates.front();
    std::for_each(simulation.updates.begin() + 1, simulation.updates.end(),
                  [&](const Update& next) { merged.absorb(next); });
    Run thinned = simulation.fresh;
    thinned.apply(merged);
    CHECK(essenceOf(thinned) == essenceOf(live));

    Run replayed = live;
    replayed.state = RunState::Running;
    replayed.startOver(simulation.updates);
    for (const Update& update : simulation.updates) {
        replayed.apply(update);
    }
    CHECK(essenceOf(replayed) == essenceOf(live));

    const WholeRun whole = store.loadWhole(id);
    CHECK(essenceOf(imported(archiveOf({&whole, 1}))) == essenceOf(live));
    CHECK(verdictOf(imported(runJson(live))) == Verdict::Missed);
    CHECK_THAT(perfettoTraceOf({&live, 1}), has("\"deadline\"") && has("wake-up"));
}
