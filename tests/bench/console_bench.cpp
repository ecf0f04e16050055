// A board behind a serial console at 115,200 baud: the upload, and how far the live view lags.
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/timing.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the upload and the live view over a console") {
    const Scratch scratch;
    const ConsoleBoard board(scratch);
    Lab lab({"board", board.wire().address("lab"), {}, {}, {}, {}, RootAccess::Sudo},
            {"lab", "lab", "lab", "lab"});
    const auto connect = [&] {
        lab.connection.reopen();
        REQUIRE(waitUntil([&] { return lab.connection.state() != Connection::State::Connecting; },
                          std::chrono::seconds(900)));
        REQUIRE(lab.connection.state() == Connection::State::Ready);
    };
    const double firstMs = millisecondsOf(connect);
    const double againMs = millisecondsOf(connect);
    const auto bytes = static_cast<double>(readFile(built("latlab-agent")).size());
    std::printf("Console: the first connection takes %.0f s, %.2f times the line's time for the "
                "plain %.2f MB; a later one %.1f s\n",
                firstMs / 1000, firstMs / 1000 / (bytes / 11'520), bytes / 1e6, againMs / 1000);

    lab.start({{"threads", "4"}, {"duration", "30s"}});
    // The run began before its reply came, by no more than that reply takes on the line.
    REQUIRE(waitUntil([&] { return lab.controller->run() != nullptr; }));
    QElapsedTimer since;
    since.start();
    std::vector<double> lagsMs;
    REQUIRE(waitUntil([&] {
        lagsMs.push_back(
            static_cast<double>(since.nsecsElapsed() - lab.controller->run()->elapsedNs) / 1e6);
        return lab.controller->run()->state != RunState::Running;
    }));
    std::printf("Four series at 1 kHz are behind by %s ms\n", Spread(lagsMs).text(0).c_str());
}
