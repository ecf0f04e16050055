#include "tests/support/farm.h"

#include "core/store/database_thread.h"
#include "tests/support/stores.h"

namespace latlab::test {

RemoteBoard::RemoteBoard(const Scratch& scratch, Nanoseconds timeout)
    : server(scratch), target{.name = "board",
                              .address = "tester@127.0.0.1:" + std::to_string(proxy.port()),
                              .identityFile = server.authorizedKey("key"),
                              .timeout = timeout} {
    server.makeKnown(proxy.port());
    Stores(defaultDatabasePath()).saveTarget(target);
}

std::list<SshServer> saveFarm(const Scratch& scratch, int count) {
    std::list<SshServer> servers;
    Stores store(defaultDatabasePath());
    for (int i = 1; i <= count; ++i) {
        const std::string name = "board-" + std::to_string(100 + i).substr(1);
        const SshServer& server = servers.emplace_back(scratch, "", name);
        server.makeKnown(server.port());
        Target target = server.target(server.authorizedKey(name + ".key"));
        target.timeout = std::chrono::minutes(1); // they all share this computer
        store.saveTarget(target);
    }
    store.savePreset(presetOf(
        "Gentle",
        makeRunRequest("timer", {{"policy", "other"}, {"threads", "1"}, {"mlockall", "off"}}, {},
                       "", "")));
    return servers;
}

std::unique_ptr<FaultProxy> saveDeadBoard(const std::string& name) {
    auto proxy = std::make_unique<FaultProxy>(0);
    proxy->setUnplugged(true);
    Stores(defaultDatabasePath())
        .saveTarget({.name = name,
                     .address = "tester@127.0.0.1:" + std::to_string(proxy->port()),
                     .timeout = std::chrono::hours(1)});
    return proxy;
}

} // namespace latlab::test
