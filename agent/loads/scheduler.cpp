// The scheduler load: in each group, every sender writes short messages to every receiver.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"

#include <algorithm>
#include <array>
#include <sys/socket.h>
#include <sys/wait.h>

namespace latlab::key {
constexpr Key<std::int64_t> pairs{"pairs"};
constexpr Key<std::int64_t> groups{"groups"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

using Payload = std::array<char, 100>; // hackbench's size

void receive(int socket) {
    Payload payload{};
    while (read(socket, payload.data(), payload.size()) > 0) {
    }
}

void sendToAll(const std::vector<Descriptor>& sockets, Gauge& gauge) {
    const Payload payload{};
    for (;; gauge.add(std::ssize(sockets))) {
        for (const Descriptor& socket : sockets) {
            if (write(socket.get(), payload.data(), payload.size()) < 0) {
                return;
            }
        }
    }
}

void forkGroup(std::int64_t pairs, Gauge& gauge) {
    std::vector<Descriptor> toReceivers;
    for (std::int64_t i = 0; i < pairs; ++i) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
            throw loadError("The target cannot make a socket");
        }
        const Descriptor receiving(ends[0]);
        toReceivers.emplace_back(ends[1]);
        forkMember(gauge, [&] { receive(receiving.get()); });
    }
    for (std::int64_t i = 0; i < pairs; ++i) {
        forkMember(gauge, [&] { sendToAll(toReceivers, gauge); });
    }
}

LoadJob prepareScheduler(const LoadOrder& order) {
    const std::int64_t asked = order.settings.get(key::groups);
    const std::int64_t groups =
        asked > 0 ? asked : std::clamp<std::int64_t>(std::ssize(order.cpus), 2, 32);
    const std::int64_t pairs = order.settings.get(key::pairs);
    requireMemoryFor(groups * pairs * 2);
    LoadJob job{[=](Gauge& gauge) {
        for (std::int64_t group = 0; group < groups; ++group) {
            forkGroup(pairs, gauge);
        }
        wait(nullptr);
    }};
    job.isSteady = true;
    job.effective.set(key::groups, groups);
    return job;
}

LoadDescription describeSchedulerLoad() {
    return {
        {"scheduler",
         "Scheduler",
         "Groups of processes pass short messages through sockets, like hackbench. "
         "It keeps the kernel busy, which is where latency comes from.",
         {loadCpus(),
          tried({"1", "4"},
                unset("one per CPU",
                      number(key::groups, "Groups", 0, 0, 32,
                             "The number of independent groups of senders and receivers: "
                             "by default one for each of the load's CPUs, from 2 to 32."))),
          tried({"2", "20"}, number(key::pairs, "Pairs", 10, 1, 20,
                                    "The senders in a group, and as many receivers. Every sender "
                                    "writes to every receiver."))}},
        "msg/s"};
}

const RegisteredLoad schedulerLoad(20, describeSchedulerLoad(), prepareScheduler);

} // namespace
} // namespace latlab::agent
