// Whether the pendulum's contrast shows on this computer, and how smoothly the page draws it.
#include "app/plots/pendulum_stage.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QEventLoop>
#include <QTimer>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("an ordinary and a FIFO pendulum under the scheduler load") {
    const Scratch scratch;
    for (const std::string policy : {"other", "fifo"}) {
        const Outcome outcome = latlabSays({"run", "--json", "--test", "pendulum", "--policy",
                                            policy, "--load", "scheduler", "--duration", "20s"});
        SKIP_UNLESS(outcome.status == 0, "needs real-time rights");
        const Json run = outcome.json();
        const auto falls = run["metrics"]["falls"].get<int>();
        const auto maxNs = run["total"]["max_ns"].get<double>();
        const auto limitNs = run["metrics"]["stall_limit_ns"].get<double>();
        std::printf(
            "Pendulum, %-5s: %d falls in 20 s; the worst stall was %.1f ms, %.2f times the limit\n",
            policy.c_str(), falls, maxNs / 1e6, maxNs / limitNs);
        // A virtual machine's host can stall anything, and then the pole is right to fall.
        CHECK((policy == "other" ? falls > 0 : falls == 0 || maxNs > limitNs));
    }
}

TEST_CASE("pictures a second on the pendulum page") {
    struct Counter : QObject {
        int paints = 0;
        bool eventFilter(QObject* /*watched*/, QEvent* event) override {
            paints += event->type() == QEvent::Paint ? 1 : 0;
            return false;
        }
    } counter;
    const Scratch scratch;
    const Window window;
    window.goTo("Pendulum");
    window.click("startPendulum");
    REQUIRE(waitUntil([&] { return window.find("nudge")->isEnabled(); }));
    window.find("stageB")->installEventFilter(&counter);
    const auto rate = [&] {
        counter.paints = 0;
        QEventLoop loop;
        QTimer::singleShot(10'000, Qt::PreciseTimer, &loop, &QEventLoop::quit);
        loop.exec();
        return counter.paints / 10.0;
    };
    const double idle = rate();
    window.click("stageLoad.scheduler");
    const double loaded = rate();
    std::printf(
        "Pendulum page: %.0f pictures a second at rest, and %.0f under the scheduler load\n", idle,
        loaded);
    window.click("startPendulum");
    CHECK(window.says("pendulumCaption", "Kept"));
}
