// How long a check takes, and how long a huge machine keeps the window from answering.
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QCoreApplication>
#include <QTimer>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a full check of the two-CPU board") {
    const Scratch scratch;
    const Board board;
    const auto check = [&] { REQUIRE(board.latlab({"check"}).json().contains("checks")); };
    const double first = millisecondsOf(check);
    const double later = medianMs(5, [&] { return millisecondsOf(check); });
    const double bare = medianMs(5, [&] { return millisecondsOf([&] { board.shell("true"); }); });
    std::printf("latlab check: %.0f ms, %.1f times a bare ssh command; %.0f ms with the upload\n",
                later, later / bare, first);
}

TEST_CASE("the checklist of a huge machine") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, hugeSnapshot());
    const Window window;
    QElapsedTimer sinceTick;
    qint64 longestMs = 0;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout,
                     [&] { longestMs = std::max(longestMs, sinceTick.restart()); });
    sinceTick.start();
    tick.start(1);
    const double ms = millisecondsOf([&] {
        window.goTo("Checklist");
        REQUIRE(window.says("check", "Check again"));
    });
    for (const char* tab : {"Priority", "Affinity", "Threads", "Summary"}) {
        window.clickTab(tab);
        QCoreApplication::processEvents();
    }
    window.click("reviewAll");
    QCoreApplication::processEvents();
    std::printf("256 CPUs, 2,000 IRQs, 10,000 threads: checked in %.0f ms; the window's longest "
                "pause was %lld ms\n",
                ms, longestMs);
}
