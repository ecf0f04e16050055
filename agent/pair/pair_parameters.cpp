#include "agent/pair/pair_parameters.h"

namespace latlab::describe {

Parameter peerChoice(const char* help) {
    Parameter peer = line(key::peer, "Peer", "this computer", help);
    peer.offers = Parameter::Offers::Targets;
    return prominent(peer);
}

Parameter oneCpu(const char* help) {
    Parameter cpu = prominent(cpuList("the first", help));
    cpu.label = "CPU";
    return cpu;
}

Parameter plantedDelay(const char* help) {
    return unset("none", span(key::delay, "Injected delay", 0ns, 0ns, 500ms, help));
}

Parameter baudChoice(const char* help) {
    return choice(key::baud, "Baud",
                  {"115200", "9600", "19200", "38400", "57600", "230400", "460800", "921600",
                   "1000000", "2000000", "3000000"},
                  help);
}

Parameters pairBasics() {
    Parameter peerCpu = cpuList(
        "the last", "The CPU of the peer's thread, which requests SCHED_FIFO at priority 90.");
    peerCpu.name = key::peerCpu.name;
    peerCpu.label = "Peer's CPU";
    return Parameters{
               onlyOver({"udp"},
                        line(key::address, "Address", "the one used for SSH",
                             "The target's address on the network to be measured. The target "
                             "listens only on that address, and only during the run.")),
               onlyOver({"udp"}, unset("any free one", number(key::port, "Port", 0, 0, 65535,
                                                              "The target's UDP port. Choose one "
                                                              "if a firewall or NAT needs it."))),
               onlyOver({"udp"}, line(key::listen, "Listen on", "that address",
                                      "Behind NAT: the target's own address, to which the other "
                                      "one and the port are forwarded.")),
               peerCpu} +
           threadBasics();
}

} // namespace latlab::describe
