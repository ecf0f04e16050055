#include "core/checks/evidence.h"

#include "core/checks/interrupts.h"

#include <QByteArray>
#include <algorithm>
#include <array>
#include <numeric>

namespace latlab {
namespace {

/// "eth0" also names the queues "eth0-TxRx-0" and so on.
bool answersTo(const Irq& irq, const std::string& wanted) {
    return std::to_string(irq.number) == wanted ||
           std::ranges::any_of(split(irq.name, ','), [&](const std::string& part) {
               const std::string_view handler = trimmed(part);
               return handler == wanted || handler.starts_with(wanted + '-');
           });
}

std::map<int, std::uint64_t> countsBetween(const InterruptRow* before, const InterruptRow& now,
                                           const CpuList& cpus) {
    std::map<int, std::uint64_t> counts;
    for (std::size_t i = 0; i < now.counts.size(); ++i) {
        const bool known = before != nullptr && before->counts.size() == now.counts.size();
        if (const auto count = countSince(known ? before->counts[i] : 0, now.counts[i])) {
            counts[cpus[i]] = count;
        }
    }
    return counts;
}

} // namespace

std::string Irq::label() const {
    return "IRQ " + std::to_string(number) + (name.empty() ? "" : " (" + printable(name, 40) + ')');
}

double Irq::rateOn(const CpuList& cpus) const {
    double sum = 0;
    for (const auto& [cpu, rate] : perSecond) {
        sum += std::ranges::binary_search(cpus, cpu) ? rate : 0;
    }
    return sum;
}

/// A device on a platform bus lists no interrupts, but its handler has its name.
bool Irq::serves(const LoopDevice& device) const {
    const auto answers = [this](const std::string& wanted) { return answersTo(*this, wanted); };
    return !name.empty() &&
           std::ranges::any_of(device.irqs.empty() ? device.parts : device.irqs, answers);
}

bool Irq::isLocalTimer() const {
    constexpr std::array names{
        "arch_timer",     "twd",         "gt",          "MCT",           "gp_timer",
        "local_timer",    "riscv-timer", "clint-timer", "csky_mp_timer", "i.MX Timer Tick",
        "Hyper-V stimer0"};
    return std::ranges::count(names, name) > 0 || name.starts_with("mct_tick") ||
           (name.starts_with("tegra") && contains(name, "_timer")) ||
           contains(name, "per_cpu_tick") || contains(name, "per-cpu-tick");
}

std::optional<int> irqOfThread(const ThreadFacts& thread) {
    const auto number =
        thread.servesIrq() ? parseInteger(split(thread.name.substr(4), '-').front()) : std::nullopt;
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Evidence::Evidence(const Snapshot& snapshot, Intent asked)
    : snapshot(snapshot), intent(std::move(asked)),
      online(cpusIn(cpuFolder + std::string("online"))),
      isolated(cpusIn(cpuFolder + std::string("isolated"))),
      shielded(cpusInList(fact("cpus_shielded")).value_or(CpuList())) {
    chooseCpus();
    findWork();
    readInterrupts();
    markKeptIrqs();
    readConfig();
}

void Evidence::findSlowCores() {
    slowCores = common(cpusIn("/sys/devices/cpu_atom/cpus"), online); // Intel's list of them
    const auto capacity = [&](int cpu) { return number(cpuFile(cpu, "cpu_capacity")); };
    const std::int64_t highest = capacity(std::ranges::max(online, {}, capacity)).value_or(0);
    for (const int cpu : online) {
        if (capacity(cpu).value_or(highest) < highest / 10 * 8) {
            slowCores = together(slowCores, {cpu});
        }
    }
}

CpuList Evidence::cpusOfProgram() const {
    std::map<bool, CpuList> byRealTime;
    for (const ThreadFacts& thread : snapshot.threads) {
        if (isWatched(thread)) {
            CpuList& cpus = byRealTime[thread.isRealTime()];
            cpus = together(cpus, cpusOf(thread));
        }
    }
    const CpuList cpus = byRealTime.empty() ? CpuList() : byRealTime.rbegin()->second;
    return within(inherited, cpus) ? CpuList() : cpus; // then it is not pinned
}

void Evidence::findWork() {
    for (const ThreadFacts& thread : snapshot.threads) {
        if (isWatched(thread) && thread.isRealTime()) {
            work.push_back({&thread, thread.rank(), cpusOf(thread)});
        }
    }
    std::ranges::stable_sort(work, {}, &ProtectedWork::priority);
    if (work.empty()) {
        work.push_back({nullptr, intent.priority, intent.cpus});
    } else if (!intent.priorityIsGiven) {
        intent.priority = std::clamp(work.back().priority, 1, 99);
    }
}

void Evidence::chooseCpus() {
    if (online.empty()) {
        online = cpusInList(fact("cpus_usable")).value_or(CpuList());
    }
    if (online.empty()) {
        throw targetFailure("no-cpus", "The target does not report which CPUs it has.",
                            "Mount /sys and /proc there.");
    }
    const auto first = std::ranges::find(snapshot.threads, 1, &ThreadFacts::tid);
    inherited = first == snapshot.threads.end() ? online : cpusOf(*first);
    findSlowCores();
    CpuList tuned;
    for (const ChangeRecord& record : snapshot.journal) {
        if (record.holds() && !record.change.forCpus.empty()) {
            tuned = cpusInList(record.change.forCpus).value_or(CpuList());
        }
    }
    // Choose the last core, since the first has the most work that cannot be moved.
    const CpuList fast = without(online, together(slowCores, {online.front()}));
    const int last = fast.empty() ? online.back() : fast.back();
    const char* plain = slowCores.empty() ? plainSuggestion
                        : fast.empty()    ? "an efficiency core"
                                          : "the last performance core";
    for (const auto& [cpus, reason] :
         {std::pair(shielded, "shielded"),
          {tuned, "as tuned"},
          {isolated, "isolated"},
          {without(online, inherited), "kept free"},
          {cpusOfProgram(), "as your program is pinned"},
          {intent.advice && !overlap(intent.advice->cpus, slowCores) ? intent.advice->cpus
                                                                     : CpuList(),
           "as last time"},
          {cpusIn(cpuFile(last, "topology/thread_siblings_list")), plain},
          {CpuList{last}, plain}}) {
        if (suggested.empty() && within(cpus, online) && (cpus != online || online.size() == 1)) {
            suggested = cpus;
            suggestionReason = reason;
        }
    }
    requireOnline(intent.cpus, online);
    intent.cpus = intent.cpus.empty() ? suggested : intent.cpus;
    others = without(online, intent.cpus);
}

void Evidence::readInterrupts() {
    const InterruptTable now = parseInterrupts(peek("/proc/interrupts").value_or(""));
    const InterruptTable before =
        parseInterrupts(latlab::fact(snapshot.earlier, "/proc/interrupts"));
    ratesKnown = !now.cpus.empty() && before.cpus == now.cpus && snapshot.windowNs > 0;
    std::map<std::string, const InterruptRow*> earlierRows;
    for (const InterruptRow& row : before.rows) {
        earlierRows[row.label] = &row;
    }
    std::map<int, Irq> byNumber;
    for (const InterruptRow& row : now.rows) {
        Irq irq{row.number.value_or(-1), row.name};
        if (ratesKnown) {
            for (const auto& [cpu, count] : countsBetween(earlierRows[row.label], row, now.cpus)) {
                irq.perSecond[cpu] = perSecond(static_cast<double>(count));
            }
        }
        if (row.number) {
            byNumber[irq.number] = std::move(irq);
        } else if (row.label == "NMI") {
            nmiTotal = std::accumulate(row.counts.begin(), row.counts.end(), std::uint64_t{0});
            nmiPerSecond = irq.rateOn(intent.cpus);
        }
    }
    for (const std::string& path : paths("/proc/irq/", "/smp_affinity_list")) {
        const std::string digits = split(path, '/').at(3);
        if (const auto number = parseInteger(digits);
            number && *number >= 0 && *number < INT32_MAX) {
            Irq& irq = byNumber[static_cast<int>(*number)];
            irq.number = static_cast<int>(*number);
            irq.mask = cpusIn(path);
            irq.effective = cpusIn("/proc/irq/" + digits + "/effective_affinity_list");
            if (const auto answer = peek("/proc/irq/" + digits + "/movable")) {
                irq.movable = answer == "1";
            }
        }
    }
    for (auto& [number, irq] : byNumber) {
        irqs.push_back(std::move(irq));
    }
}

void Evidence::markKeptIrqs() {
    std::vector<std::string> wanted = intent.keptIrqs;
    for (const std::string& name : wanted) {
        if (std::ranges::none_of(irqs, [&](const Irq& irq) { return answersTo(irq, name); })) {
            std::vector<std::string> names;
            for (const Irq& irq : irqs) {
                if (!irq.name.empty() && std::ranges::count(names, irq.name) == 0) {
                    names.push_back(irq.name);
                }
            }
            throw usageFailure("no-such-irq",
                               "The target has no interrupt named " + inQuotes(name) + ".",
                               "Give a number, or one of: " + listText(names, 20) + ".");
        }
    }
    for (const ChangeRecord& record : snapshot.journal) { // keep an earlier tuning's choice
        if (record.change.kind == Change::Kind::Irq && record.holds() && record.change.needed) {
            wanted.push_back(record.change.subject);
        }
    }
    for (Irq& irq : irqs) {
        irq.kept =
            std::ranges::any_of(wanted, [&](const auto& name) { return answersTo(irq, name); }) ||
            std::ranges::any_of(snapshot.devices,
                                [&](const LoopDevice& device) { return irq.serves(device); });
    }
}

void Evidence::readConfig() {
    const std::string release = fact("kernel_release");
    configProblem = "The kernel's configuration is in neither /proc/config.gz nor /boot/config-" +
                    release + ".";
    for (const std::string& path :
         {std::string("/proc/config.gz"), "/boot/config-" + release,
          "/lib/modules/" + release + "/config", "/lib/modules/" + release + "/build/.config"}) {
        try {
            if (const auto text = peek(path)) {
                config.emplace(path.ends_with(".gz")
                                   ? QByteArray::fromHex(text->c_str()).toStdString()
                                   : *text,
                               path);
                return;
            }
        } catch (const Failure& failure) {
            configProblem = failure.message;
        }
        if (snapshot.unreadable.contains(path)) {
            configProblem = path + " cannot be read: " + snapshot.unreadable.at(path) + ".";
        }
    }
}

std::optional<std::string> Evidence::read(Finding& finding, const std::string& path) const {
    auto text = peek(path);
    if (text) {
        finding.cite(path);
        text = printable(*text, 1000);
    }
    return text;
}

std::optional<std::int64_t> Evidence::readNumber(Finding& finding, const std::string& path) const {
    return parseInteger(read(finding, path).value_or(""));
}

std::optional<std::string> Evidence::peek(const std::string& path) const {
    const auto found = snapshot.files.find(path);
    return found == snapshot.files.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> Evidence::number(const std::string& path) const {
    return parseInteger(peek(path).value_or(""));
}

CpuList Evidence::cpusIn(const std::string& path) const {
    return cpusInList(peek(path).value_or("")).value_or(CpuList());
}

std::string Evidence::fact(const std::string& name) const {
    return latlab::fact(snapshot.facts, name);
}

std::vector<std::string> Evidence::paths(const std::string& start, const std::string& end) const {
    std::vector<std::string> found;
    for (auto file = snapshot.files.lower_bound(start);
         file != snapshot.files.end() && file->first.starts_with(start); ++file) {
        if (file->first.ends_with(end)) {
            found.push_back(file->first);
        }
    }
    return found;
}

void Evidence::explainAbsence(Finding& finding, const std::string& path,
                              const std::string& meaning) const {
    finding.cite(path);
    const bool inSys = path.starts_with("/sys/");
    if (const auto reason = snapshot.unreadable.find(path); reason != snapshot.unreadable.end()) {
        finding.is(Status::Unknown, "It cannot be read: " + reason->second + ".",
                   fact("uid") == "0" ? "" : "Connect with root access, or pass --sudo.");
    } else if (const auto text = peek(path)) {
        finding.is(Status::Unknown,
                   "It reads " + inQuotes(*text) + ", which is not a valid value.");
    } else if (!peek(inSys ? cpuFolder + std::string("online") : "/proc/cmdline")) {
        finding.is(Status::Unknown, inSys ? "/sys is not mounted." : "/proc is not mounted.");
    } else {
        finding.is(meaning.empty() ? Status::Unknown : Status::NotApplicable,
                   meaning.empty() ? "The kernel has no " + path + "." : meaning);
    }
}

bool Evidence::hasNothingToIsolate(Finding& finding) const {
    if (others.empty()) {
        finding.cite(cpuFolder + std::string("online"));
        finding.is(Status::NotApplicable,
                   online.size() == 1 ? "There is only one CPU."
                                      : "Every CPU is chosen for real-time work, so none is left "
                                        "to move other work to.");
    }
    return others.empty();
}

bool Evidence::cannotSeeThreads(Finding& finding) const {
    finding.cite("/proc/*/task/*");
    const bool hidden = std::ranges::none_of(snapshot.threads, &ThreadFacts::kernel);
    if (hidden) {
        finding.is(Status::Unknown,
                   "The system's other threads are hidden, by a container or by /proc's hidepid.",
                   "Run the check as root, outside any container.");
    }
    return hidden;
}

std::vector<std::string> Evidence::logLines(std::string_view part) const {
    std::vector<std::string> lines;
    for (const std::string& line : split(peek("/dev/kmsg").value_or(""), '\n')) {
        if (contains(line, part)) {
            const auto time = line.find("] ");
            lines.push_back(printable(line.substr(time < 24 ? time + 2 : 0), 160));
        }
    }
    return lines;
}

bool Evidence::isTuned(const std::string& path) const {
    return std::ranges::any_of(snapshot.journal, [&](const ChangeRecord& record) {
        return record.holds() && record.change.subject == path;
    });
}

bool Evidence::kernelIsAtLeast(int major, int minor) const {
    return releaseIsAtLeast(fact("kernel_release"), major, minor);
}

const CpuList& Evidence::cpusOf(const ThreadFacts& thread) const {
    const auto [entry, added] = m_cpuLists.try_emplace(thread.cpus);
    if (added) {
        entry->second = common(cpusInList(thread.cpus).value_or(online), online);
    }
    return entry->second;
}

double Evidence::perSecond(double count) const {
    return count * 1e9 / static_cast<double>(std::max<std::int64_t>(snapshot.windowNs, 1'000'000));
}

bool Evidence::isWatched(const ThreadFacts& thread) const {
    return snapshot.watchedPid != 0 && thread.pid == snapshot.watchedPid;
}

const ProtectedWork* Evidence::workDelayedBy(const ThreadFacts& thread) const {
    if (!thread.isRealTime() || isWatched(thread)) {
        return nullptr;
    }
    const auto found = std::ranges::find_if(work, [&](const ProtectedWork& one) {
        return thread.rank() >= one.priority && overlap(cpusOf(thread), one.cpus);
    });
    return found == work.end() ? nullptr : &*found;
}

std::string Evidence::bootWord(const std::string& parameter) const {
    std::string found;
    for (const std::string& word : wordsOf(fact("cmdline"))) {
        found = split(word, '=').front() == parameter ? printable(word, 80) : found;
    }
    return found;
}

std::string Evidence::programFile(const char* name) const {
    return "/proc/" + std::to_string(snapshot.watchedPid) + '/' + name;
}

std::string cpuFile(int cpu, const std::string& name) {
    return cpuFolder + ("cpu" + std::to_string(cpu)) + '/' + name;
}

void requireOnline(const CpuList& cpus, const CpuList& online) {
    if (const CpuList unknown = without(cpus, online); !unknown.empty()) {
        throw usageFailure("no-such-cpu", "The target has no online " + cpusText(unknown) + ".",
                           "Choose from " + cpusText(online) + ".");
    }
}

} // namespace latlab
