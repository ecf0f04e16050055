// The loads: their parameters, and the unit of the rate that each one achieves.
#include "agent/protocol/catalog.h"
#include "agent/protocol/describe.h"
#include "agent/protocol/failure.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;
using namespace describe;

Activity describedLoad(const char* name, const char* label, const char* unit, const char* help,
                       std::vector<Parameter> parameters,
                       void (*check)(const Settings&) = nullptr) {
    return {name, label, help, std::move(parameters), check, {}, unit};
}

Parameter loadCpus() {
    return cpuList("housekeeping",
                   "The CPUs that the load may use, such as 0,2-3. By default it stays off those "
                   "that are isolated or that the tuning has freed, as other programs do.");
}

Parameter workerCount() {
    return unset("one per CPU",
                 number("workers", "Workers", 0, 0, maxCpus,
                        "The number of processes. They are dealt out to the CPUs in turn."));
}

Parameter busyPercent() {
    return number("percent", "Busy, %", 100, 1, 100,
                  "The share of the time that a worker works. It sleeps for the rest.");
}

Parameter sizeInMib(const char* help) {
    return unset("to suit the target", number("size", "Size, MiB", 0, 0, 1 << 20, help));
}

Activity cpuLoad() {
    return describedLoad("cpu", "CPU", "% CPU",
                         "Keeps CPUs busy with arithmetic at ordinary priority. It often lowers "
                         "latency, because a busy CPU never has to wake from sleep.",
                         {loadCpus(), workerCount(), busyPercent()});
}

Activity schedulerLoad() {
    return describedLoad(
        "scheduler", "Scheduler", "msg/s",
        "Groups of processes pass short messages through sockets, like hackbench. "
        "It keeps the kernel busy, which is where latency comes from.",
        {loadCpus(),
         unset("one per CPU", number("groups", "Groups", 0, 0, 32,
                                     "The number of independent groups of senders and receivers: "
                                     "by default one for each of the load's CPUs, from 2 to 32.")),
         number("pairs", "Pairs", 10, 1, 20,
                "The senders in a group, and as many receivers. Every sender "
                "writes to every receiver.")});
}

Activity processLoad() {
    return describedLoad(
        "process", "Process", "tasks/s", "Creates processes and threads that end at once.",
        {loadCpus(), workerCount(), busyPercent(),
         choice("kind", "Kind", {"both", "processes", "threads"}, "What to create.")});
}

Activity memoryLoad() {
    return describedLoad(
        "memory", "Memory", "B/s",
        "Maps memory, touches every page and unmaps it. Work on page tables is among the longest "
        "that a kernel does without being preempted.",
        {loadCpus(), workerCount(), busyPercent(),
         sizeInMib(
             "The MiB that each worker maps: by default 64, or less where all together would "
             "take over a sixth of the memory. More than half of what is available is refused."),
         flag("fork", "Fork while it is mapped", true,
              "Has the kernel copy the page tables too, as it does when a large program starts "
              "another.")});
}

Activity cacheLoad() {
    return describedLoad(
        "cache", "Cache", "B/s",
        "Writes all over a buffer larger than the last cache, so that the test finds its own code "
        "and data gone. It reaches across CPUs, isolated ones too.",
        {loadCpus(), workerCount(), busyPercent(),
         sizeInMib("Each worker's buffer in MiB: by default twice the largest cache, within a "
                   "sixth of the memory. More than half of what is available is refused.")});
}

Activity diskLoad() {
    return describedLoad(
        "disk", "Disk", "B/s",
        "Writes a scratch file, syncs it and reads it back. The file has no name, so it is gone "
        "however the run ends. Long runs wear flash memory.",
        {loadCpus(), busyPercent(),
         line("folder", "Folder", "one on a disk",
              "Where the file goes. By default the first of /var/tmp, the home folder and /tmp "
              "that is on a disk."),
         sizeInMib("The file's size in MiB: by default 64, or a sixth of the disk if that "
                   "is less. More than half of the free space is refused."),
         number("block", "Block, KiB", 64, 4, 1024, "The KiB written between two syncs.")});
}

Activity networkLoad() {
    return describedLoad(
        "network", "Network", "bit/s",
        "UDP between this computer and the target, as iperf sends it. The target listens on a port "
        "only while the load is on, and neither side sends a stream until the other has answered.",
        {loadCpus(),
         number("rate", "Mbit/s", 100, 1, 10'000, "The payload's Mbit/s in each direction."),
         choice("direction", "Direction", {"in", "out", "both"},
                "in is to the target, and out is from it."),
         number("bytes", "Bytes", 1400, 16, 8192,
                "The size of a datagram. Small ones make more interrupts for the same rate."),
         unset("automatic",
               number("port", "Port", 0, 0, 65535,
                      "The target's UDP port. By default any free one, or the number of its SSH "
                      "port if that is above 1023, as forwarded ports are.")),
         line("address", "Address", "as for SSH",
              "Where this computer sends to, such as another of the target's interfaces."),
         flag("loopback", "Listen on loopback only", false,
              "Keeps the port closed to other machines. It is always so when the target is this "
              "computer.")});
}

Activity interruptsLoad() {
    return describedLoad("interrupts", "Interrupts", "IRQ/s",
                         "A storm of timer interrupts, from processes that sleep for moments.",
                         {loadCpus(), workerCount(),
                          number("rate", "Per second", 20'000, 1, 200'000,
                                 "The timers that each worker sets in a second.")});
}

void checkStall(const Settings& settings) {
    if (settings.number("count") != 1 && settings.time("length") * 2 > settings.time("period")) {
        throw usageFailure("bad-setting", "A stall may take at most half of its period.",
                           "Shorten the length or lengthen the period.");
    }
}

Activity stallLoad() {
    return describedLoad(
        "stall", "Stall", "stalls/s",
        "Holds CPUs for a known time, to calibrate and to teach. A test sees a stall only if it "
        "falls within a sample. It needs real-time rights.",
        {cpuList("the measured", "The CPUs to hold, such as 0,2-3."),
         span("length", "Length", 5ms, 10us, 100ms, "How long a stall lasts."),
         span("period", "Period", 1s, 1ms, 24h, "The time from one stall to the next."),
         unset("no limit",
               number("count", "Count", 0, 0, 1'000'000'000, "How many stalls there are.")),
         span("delay", "Delay", 500ms, 0ns, 24h, "The time before the first stall."),
         choice("kind", "Kind", {"task", "kernel-section", "irqs-off", "handler"},
                "task spins with interrupts on. The others need a practice board's kernel module: "
                "a section with preemption off, one with interrupts off, or a slow interrupt "
                "handler."),
         unset("99, or 50 for a handler",
               number("priority", "Priority", 0, 0, 99,
                      "That of the task, or of the handler's thread if the kernel gives it one."))},
        checkStall);
}

void checkCommand(const Settings& settings) {
    if (settings.text("run").empty()) {
        throw usageFailure("bad-setting", "There is no command to run.",
                           "Put one in the load's setting run, such as: stress-ng --vm 2");
    }
}

Activity commandLoad() {
    return describedLoad(
        "command", "Command", "% CPU",
        "Your own command on the target, such as stress-ng, iperf3 or one that exercises USB or "
        "graphics. Its output is kept, and all that it starts is ended with it.",
        {loadCpus(), line("run", "Run", "a shell command",
                          "Runs under /bin/sh in the home folder, with the agent's rights. Inside "
                          "--load it comes last, and takes the rest of the text.")},
        checkCommand);
}

} // namespace

const std::vector<Activity>& allLoads() {
    static const std::vector<Activity> loads{
        cpuLoad(),  schedulerLoad(), processLoad(),    memoryLoad(), cacheLoad(),
        diskLoad(), networkLoad(),   interruptsLoad(), stallLoad(),  commandLoad()};
    return loads;
}

} // namespace latlab
