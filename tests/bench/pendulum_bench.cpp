// Whether the pendulum's contrast shows in each scene, and how smoothly the page draws it.
#include "app/plots/pendulum_stage.h"
#include "core/model/practice_spec.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QEventLoop>
#include <QTimer>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("falls in each scene, ten times on a board with two CPUs") {
    const Scratch scratch;
    Lab lab(PracticeSpec{.counted = false}.target());
    REQUIRE(lab.connect() == "ready");
    const auto falls = [&](TypedSettings settings) {
        settings.insert({{"twin", "on"}, {"duration", "25s"}});
        lab.startTest("pendulum", settings);
        const Metrics metrics = lab.finish().metrics;
        return std::pair(static_cast<int>(metrics.at("falls_a")),
                         static_cast<int>(metrics.at("falls_b")));
    };
    for (const auto& [scene, setting, off] : {std::tuple("priority", "policy", "other"),
                                              {"memory", "mlockall", "off"},
                                              {"affinity", "pinned", "off"}}) {
        int shown = 0;
        std::printf("%-9s A:B", scene);
        for (int round = 0; round < 10; ++round) {
            const auto [a, b] = falls({{"scene", scene}});
            shown += b > a ? 1 : 0;
            std::printf(" %d:%d", a, b);
        }
        const auto [a, b] = falls({{"scene", scene}, {setting, off}});
        std::printf("; B fell more in %d of 10; with %s=%s for both, %d:%d\n", shown, setting, off,
                    a, b);
        std::fflush(stdout);
        CHECK(shown >= 9);
        CHECK(3 * std::abs(a - b) <= std::max(a, b));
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
    window.click("scene.inversion");
    window.click("startPendulum");
    window.find("nudge");
    window.find("stageB")->installEventFilter(&counter);
    const auto rate = [&] {
        counter.paints = 0;
        QEventLoop loop;
        QTimer::singleShot(10'000, Qt::PreciseTimer, &loop, &QEventLoop::quit);
        loop.exec();
        return counter.paints / 10.0;
    };
    const double idle = rate();
    window.click("scene.priority");
    window.find("pendulumStall");
    const double loaded = rate();
    std::printf(
        "Pendulum page: %.0f pictures a second without a load, and %.0f under the scheduler load\n",
        idle, loaded);
    window.click("startPendulum");
    CHECK(window.says("pendulumHint", "Saved"));
}
