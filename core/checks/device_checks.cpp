// The devices in the loop: which they are, and where their interrupts and their receive work run.
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"

namespace latlab {
namespace {

std::string irqsOfDevice(const Evidence& evidence, const LoopDevice& device) {
    std::vector<std::string> texts;
    for (const Irq& irq : evidence.irqs) {
        if (irq.serves(device)) {
            const auto thread =
                std::ranges::find(evidence.snapshot.threads, irq.number, irqOfThread);
            texts.push_back(irq.label() + (irq.mask.empty() ? "" : " on " + cpusText(irq.mask)) +
                            (thread == evidence.snapshot.threads.end()
                                 ? ""
                                 : " at priority " + std::to_string(thread->priority)));
        }
    }
    return texts.empty() ? "no interrupt of its own" : listText(texts, 3);
}

bool isNearLoop(const Evidence& evidence, const Irq& irq) {
    const auto thread = std::ranges::find(evidence.snapshot.threads, irq.number, irqOfThread);
    return within(irq.mask, evidence.intent.cpus) &&
           (thread == evidence.snapshot.threads.end() ||
            thread->priority > std::min(evidence.intent.priority, 98));
}

void checkDevices(const Evidence& evidence, Finding& finding) {
    bool isAway = false;
    finding.status = Status::Pass;
    finding.cite("/sys/devices");
    for (const LoopDevice& device : evidence.snapshot.devices) {
        if (!device.isPresent) {
            finding.also("The target has no interface, device file or reachable host " +
                         inQuotes(device.name) + '.');
            advise(finding, "Plug the device in, or correct its name.");
            continue;
        }
        finding.also(device.name + (device.reason == "named" ? "" : " (" + device.reason + ')') +
                     " has " + irqsOfDevice(evidence, device) + '.');
        isAway = isAway || std::ranges::any_of(evidence.irqs, [&](const Irq& irq) {
                     return irq.serves(device) && !isNearLoop(evidence, irq);
                 });
    }
    if (isAway && evidence.online.size() > 1) {
        advise(finding, "Their interrupts belong on your CPUs, above your priority. Apply the fix "
                        "for interrupt affinity, in the step Affinity.");
    }
}

const RegisteredCheck devicesCheck(
    "devices", "Devices in the loop", CheckStep::Devices, 10, 40, checkDevices,
    "A loop that waits for a device also waits for its card, its bus and its interrupt. The lab "
    "checks the devices that you name, or else those that your program has open.");

/// "napi/eth0-8193", which the kernel may cut short.
bool isPollerOf(const ThreadFacts& thread, const LoopDevice& card) {
    return thread.kernel && thread.name.starts_with(("napi/" + card.name + '-').substr(0, 15));
}

void judgeReceiveWork(const Evidence& evidence, const LoopDevice& card, Finding& finding) {
    bool hasThread = false;
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        const auto irq =
            std::ranges::find(evidence.irqs, irqOfThread(thread).value_or(-1), &Irq::number);
        hasThread = hasThread || (irq != evidence.irqs.end() && irq->serves(card));
        if (!isPollerOf(thread, card)) {
            continue;
        }
        hasThread = true;
        finding.also(card.name + " receives in the thread " + threadText(thread) + ", on " +
                     cpusText(evidence.cpusOf(thread)) + '.');
        if (!within(evidence.cpusOf(thread), evidence.intent.cpus)) {
            finding.offer(affinityChange(thread, evidence.intent.cpus));
        }
        if (thread.priority <= evidence.intent.priority && thread.priority < 99) {
            finding.offer(
                scheduleChange(thread, "fifo", std::min(evidence.intent.priority + 4, 99)));
        }
    }
    for (const std::string& path :
         evidence.paths("/sys/class/net/" + card.name + "/queues/", "/rps_cpus")) {
        const CpuList cpus =
            cpusInMask(evidence.read(finding, path).value_or("")).value_or(CpuList());
        if (!without(cpus, evidence.intent.cpus).empty()) {
            finding.also("RPS hands packets of " + card.name + " to " + cpusText(cpus) + '.');
            finding.offerWrite(path, "0");
        }
    }
    if (!hasThread) {
        finding.also(card.name + " receives in a softirq. Under heavy traffic, that work moves to "
                                 "ksoftirqd, which has no real-time priority.");
        advise(finding, "Give its interrupt a thread: use PREEMPT_RT, or boot with threadirqs.");
    } else if (!contains(finding.found, card.name + " receives")) {
        finding.also(card.name + " receives in its interrupt's thread, at that thread's priority.");
    }
}

void checkReceiveWork(const Evidence& evidence, Finding& finding) {
    finding.status = Status::Pass;
    for (const LoopDevice& card : evidence.snapshot.devices) {
        if (card.isNetwork &&
            std::ranges::any_of(evidence.irqs, [&](const Irq& irq) { return irq.serves(card); })) {
            if (evidence.cannotSeeThreads(finding)) {
                return;
            }
            judgeReceiveWork(evidence, card, finding);
        }
    }
    if (!finding.changes.empty()) {
        advise(finding, "Keep the receive work on your CPUs, above your priority.");
    }
}

const RegisteredCheck receiveWorkCheck(
    "net-receive", "Receive work", CheckStep::Devices, 20, 66, checkReceiveWork,
    "After the interrupt, the kernel still has to carry the packet to your socket. If that work "
    "has a low priority or another CPU, the loop waits for it.",
    {.canChange = true, .forCpus = true});

} // namespace
} // namespace latlab
