// Seeded faults between the desktop and a board, during detached runs over real SSH.
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

class Ordeal {
public:
    explicit Ordeal(unsigned seed) : m_random(seed) {}

    /// One run with faults from its start to its end. Returns those that hit a working link.
    int endure(int loops) {
        const Outcome started =
            latlabSays({"run", "--detach", "--json", "--target", "board", "--policy", "other",
                        "--loops", std::to_string(loops), "--set", "threads=2"});
        CAPTURE(started.errors);
        REQUIRE(started.status == 0);
        m_id = started.json()["id"];
        const auto plant = std::chrono::milliseconds(1200 + m_random() % 300);
        int faults = 0;
        for (; awaitUpdates(); ++faults) {
            strike(m_faults++ % 4);
            if (faults == 0) { // while the desktop is away
                holdWorker(m_scratch.processes("latlab-worker").at(0), plant);
            }
            while (m_random() % 3 == 0) { // and again, while it is getting back
                idleFor(std::chrono::milliseconds(m_random() % 400));
                strike(m_random() % 4);
            }
        }
        if (!waitUntil([&] { return follow().state != RunState::Running; })) {
            m_desktop->signal(SIGKILL);
            FAIL("The run's end did not arrive. The desktop's log:\n"
                 << m_desktop->finish().errors);
        }
        m_desktop.reset();
        judge(loops, plant);
        return faults;
    }

private:
    /// Starts the desktop's program again if it has gone, and returns what is stored.
    Run follow() {
        if (!m_desktop || !m_desktop->isRunning()) {
            m_desktop.emplace(Words{built("latlab"), "attach", std::to_string(m_id), "--verbose"});
        }
        return m_store.loadRun(m_id, Stores::Detail::Statistics);
    }

    /// False once the test on the board is over.
    bool awaitUpdates() {
        const auto isOver = [&] { return m_scratch.processes("latlab-worker").empty(); };
        for (int step = 0; step < 2; ++step) { // the first may have come before the last fault
            const std::int64_t cursor = follow().cursor;
            REQUIRE(waitUntil([&] { return follow().cursor > cursor || isOver(); }));
        }
        idleFor(std::chrono::milliseconds(m_random() % 500));
        return !isOver();
    }

    void strike(std::size_t kind) {
        if (kind == 0) {
            m_board.proxy.cut(m_random() % 600);
        } else if (kind == 1) {
            m_board.proxy.silence();
        } else if (kind == 2) {
            m_desktop.reset(); // by SIGKILL
        } else {
            m_board.server.stop();
            m_board.server.start();
        }
    }

    void judge(int loops, Nanoseconds plant) {
        const Run run = m_store.loadRun(m_id);
        CAPTURE(m_id, run.failure ? run.failure->message : "");
        REQUIRE(run.state == RunState::Finished);
        const std::vector<Tally> slices = m_store.loadTallies(m_id, {0, INT64_MAX});
        for (std::size_t i = 0; i < 2; ++i) {
            const Tally& tally = run.series.at(i).tally;
            CHECK(tally.moments.samples == static_cast<std::uint64_t>(loops));
            CHECK(tally.histogram.count() == tally.moments.samples);
            CHECK(slices[i].histogram == tally.histogram);
            CHECK(tally.moments.maxNs >= (plant - 2ms).count());
            CHECK(std::ranges::max(run.series[i].timeline, {}, &TimelinePoint::maxNs).maxNs ==
                  tally.moments.maxNs);
        }
    }

    Scratch m_scratch;
    RemoteBoard m_board{m_scratch, 2s};
    Stores m_store{defaultDatabasePath()};
    Random m_random;
    std::optional<Process> m_desktop;
    std::int64_t m_id = 0;
    std::size_t m_faults = 0;
};

} // namespace

TEST_CASE("a detached run keeps every sample once through faults of each kind") {
    Ordeal ordeal(1);
    for (int faults = 0; faults < 4;) {
        faults += ordeal.endure(9000);
    }
}

TEST_CASE("detached runs keep every sample once through a hundred faults", "[long]") {
    Ordeal ordeal(2);
    int faults = 0;
    int runs = 0;
    for (; faults < 100; ++runs) {
        faults += ordeal.endure(25'000);
    }
    std::printf("%d faults on a working link, in %d runs\n", faults, runs);
}
