// latlab-agent: the part of Latency Lab that runs on the target.
#include "agent/common/util/text.h"
#include "agent/monitor/monitor.h"
#include "agent/run/connection.h"
#include "agent/run/console_relay.h"
#include "agent/standalone/standalone_run.h"
#include "agent/system/clock.h"
#include "agent/system/mounts.h"
#include "agent/system/scheduling.h"

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace {

using namespace latlab;

/// The exit statuses are those of latlab.
int runCommand(std::string_view command, const std::vector<std::string>& words) {
    if (std::ranges::count(words, "--help") > 0) {
        std::fputs(command == "run" ? agent::standaloneRunUsage : agent::monitorUsage, stdout);
        return 0;
    }
    try {
        if (command == "run") {
            return agent::runStandalone(words);
        }
        return static_cast<int>(agent::monitor(agent::parseMonitorOptions(words)));
    } catch (const Failure& failure) {
        std::fprintf(stderr, "latlab-agent: %s\n%s\n", failure.what(), failure.fix.c_str());
        return failure.kind == Failure::Kind::Usage    ? 2
               : failure.kind == Failure::Kind::Target ? 3
                                                       : 4;
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view option = argc > 1 ? argv[1] : "";
    if (option == "--version") {
        std::printf("latlab-agent %s, protocol %d\n", LATLAB_VERSION, protocolVersion);
        return 0;
    }
    const bool isRelay = option == "console" && argc == 4;
    if (argc > 1 && option != "monitor" && option != "run" && !isRelay) {
        std::fputs("usage: latlab-agent [--version]\n"
                   "       latlab-agent run -o FILE [OPTION...]\n"
                   "       latlab-agent monitor --output FILE.prom [OPTION...]\n"
                   "Latency Lab starts this program and talks to it on standard input and output.\n"
                   "It can also work alone: see \"latlab-agent run --help\", and the monitor's.\n",
                   option == "--help" ? stdout : stderr);
        return option == "--help" ? 0 : 2;
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is an error to handle
    std::signal(SIGCHLD, SIG_DFL); // if ignored by our parent, children would leave no status
    // Loads inherit this. Under a real-time parent they would otherwise lock the target up.
    agent::applyScheduling({});
    try {
        agent::mountWhatIsMissing();
        agent::chooseClockCall();
        if (isRelay) {
            agent::relayConsole(std::max<std::int64_t>(parseInteger(argv[2]).value_or(0), 100),
                                parseInteger(argv[3]).value_or(0));
            return 0;
        }
        if (argc > 1) {
            return runCommand(option, {argv + 2, argv + argc});
        }
        agent::serveConnection();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "latlab-agent: %s\n", error.what());
        return 1;
    }
    return 0;
}
