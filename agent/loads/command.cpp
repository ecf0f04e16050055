// The command load runs the user's own command.
#include "agent/system/command.h"
#include "agent/common/util/text.h"
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/system/descendants.h"
#include "agent/system/process.h"

#include <fcntl.h>
#include <sys/resource.h>

namespace latlab::agent {
namespace {

using namespace describe;

std::int64_t cpuTimeBelowNs() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::int64_t ns = (std::int64_t{usage.ru_utime.tv_sec} + usage.ru_stime.tv_sec) * nsPerSecond +
                      (std::int64_t{usage.ru_utime.tv_usec} + usage.ru_stime.tv_usec) * 1000;
    for (const Descendant& process : descendants()) {
        ns += process.cpuNs;
    }
    return ns;
}

LoadJob prepareCommand(const LoadOrder& order) {
    auto [reading, writing] = makePipe();
    fcntl(reading.get(), F_SETFL, O_NONBLOCK);
    LoadJob job{[&order, output = writing.get()](Gauge& gauge) {
        const auto execute = [&] { executeShell(order.settings.get(key::run)); };
        const int status = keepCommand(execute, output, [&] {
            gauge.done = std::max(gauge.done.load(), static_cast<std::uint64_t>(cpuTimeBelowNs()));
        });
        gauge.setError("The command " + describeExit(status) + ".");
    }};
    job.unitsPerCount = percentPerCpuNs;
    job.handed = std::move(writing);
    job.output = std::move(reading);
    return job;
}

void checkCommand(const Settings& settings) {
    if (settings.get(key::run).empty()) {
        throw settingFailure("There is no command to run.",
                             "Put one in the load's setting run, such as: stress-ng --vm 2");
    }
}

LoadDescription describeCommandLoad() {
    return {
        {"command",
         "Command",
         "Your own command on the target, such as stress-ng, iperf3 or one that exercises USB or "
         "graphics. Its output is kept, and all that it starts is ended with it.",
         {loadCpus(), line(key::run, "Run", "a shell command",
                           "Runs under /bin/sh in the home folder, with the agent's privileges. "
                           "Inside --load it comes last, and takes the rest of the text.")},
         checkCommand},
        "% CPU",
        {.runsCommand = true}};
}

const RegisteredLoad commandLoad(100, describeCommandLoad(), prepareCommand);

} // namespace
} // namespace latlab::agent
