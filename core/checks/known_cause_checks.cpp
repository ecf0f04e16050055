// One check for each row of the known causes.
#include "agent/common/catalog/known_causes.h"
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"
#include "core/model/change_text.h"

#include <QString>
#include <set>

namespace latlab {
namespace {

const LoopDevice* loopDeviceWith(const Evidence& evidence, const std::string& part) {
    const std::vector<LoopDevice>& devices = evidence.snapshot.devices;
    const auto found = std::ranges::find_if(devices, [&](const LoopDevice& device) {
        return std::ranges::count(device.parts, part) > 0;
    });
    return found == devices.end() ? nullptr : &*found;
}

/// The folders of the devices that the row is about on this target.
std::set<std::string> foldersFor(const KnownCause& cause, const Evidence& evidence) {
    const std::string pattern = cause.folder;
    const std::size_t star = pattern.find('*');
    std::set<std::string> folders;
    if (star == std::string::npos) {
        folders.insert(pattern);
    } else {
        for (const std::string& path : evidence.paths(pattern.substr(0, star), "")) {
            folders.insert(path.substr(0, path.find('/', star) + 1));
        }
    }
    const bool needsLoop =
        cause.scope == KnownCause::Scope::Loop ||
        (cause.scope == KnownCause::Scope::LoopOrAll && !evidence.snapshot.devices.empty());
    std::erase_if(folders, [&](const std::string& folder) {
        const auto fits = [&](const KnownCause::Condition& condition) {
            const auto text = evidence.peek(folder + condition.file);
            // A fix may be what ended the condition, and its finding is where it is undone.
            return text && (fitsPattern(*text, condition.pattern) ||
                            evidence.isTuned(folder + condition.file));
        };
        return !std::ranges::all_of(cause.conditions, fits) ||
               (needsLoop && loopDeviceWith(evidence, deviceOfFolder(folder)) == nullptr);
    });
    return folders;
}

void noteCause(const KnownCause& cause, const std::string& device, Finding& finding) {
    finding.also(QString(cause.found).replace("%1", QString::fromStdString(device)).toStdString());
    advise(finding, cause.fix);
}

void judgeSettings(const KnownCause& cause, const std::string& folder, const Evidence& evidence,
                   Finding& finding) {
    const std::string device = printable(deviceOfFolder(folder), 60);
    std::vector<std::string> good;
    std::vector<std::string> bad;
    for (const auto& [file, pattern, fix] : cause.settings) {
        const std::string path = folder + file;
        const bool isCard = folder.starts_with(networkPrefix);
        if (const auto value = isCard ? evidence.peek(path) : evidence.read(finding, path)) {
            (fitsPattern(*value, pattern) ? good : bad)
                .push_back(file + (" is " + printable(*value, 20)));
            if (!fitsPattern(*value, pattern) && fix != nullptr) {
                finding.offer({isCard ? Change::Kind::Network : Change::Kind::File, path, fix});
            }
        } else if (evidence.snapshot.unreadable.contains(path) && finding.found.empty()) {
            return evidence.explainAbsence(finding, path, "");
        }
    }
    if (!bad.empty()) {
        noteCause(cause, device, finding);
        finding.also("Its " + fullList(bad) + '.');
    } else if (!good.empty()) {
        finding.also("On " + device + ", " + fullList(good) + '.');
        finding.status = finding.needsWork() ? finding.status : Status::Pass;
    }
}

void judgePresence(const KnownCause& cause, const std::string& folder, const Evidence& evidence,
                   Finding& finding) {
    const std::vector<ThreadFacts>& threads = evidence.snapshot.threads;
    const auto thread =
        std::ranges::find(threads, cause.thread == nullptr ? "" : cause.thread, &ThreadFacts::name);
    if (cause.thread != nullptr && thread == threads.end()) {
        return;
    }
    noteCause(cause, "", finding);
    for (const KnownCause::Condition& condition : cause.conditions) {
        finding.cite(folder + condition.file);
    }
    if (cause.command != nullptr) {
        finding.commands.emplace_back(cause.command);
    }
    if (cause.movesThread) {
        const CpuList& cpus = evidence.cpusOf(*thread);
        finding.also("The thread " + thread->name + " may run on " + cpusText(cpus) + '.');
        if (!overlap(cpus, evidence.intent.cpus)) {
            finding.is(Status::Pass, finding.found);
        } else if (!evidence.others.empty()) {
            finding.offer(affinityChange(*thread, evidence.others));
        }
    }
}

bool isLabsCard(const Evidence& evidence, const Change& change) {
    const LoopDevice* device = loopDeviceWith(evidence, deviceOfFolder(change.subject));
    return device != nullptr && device->carriesLab;
}

void judgeCause(const KnownCause& cause, const Evidence& evidence, Finding& finding) {
    for (const std::string& folder : foldersFor(cause, evidence)) {
        (cause.settings.empty() ? judgePresence : judgeSettings)(cause, folder, evidence, finding);
    }
    finding.sources.emplace_back(cause.reference);
}

void checkCause(const KnownCause& cause, const Evidence& evidence, Finding& finding) {
    judgeCause(cause, evidence, finding);
    if (cause.dropsLink && std::erase_if(finding.changes, [&](const Change& change) {
                               return isLabsCard(evidence, change);
                           }) > 0) {
        finding.fix += std::string(" For the card that the lab came in by, that is the fix ") +
                       ownLinkCheck + '.';
    }
}

const std::vector<RegisteredCheck> knownCauseChecks = [] {
    std::vector<RegisteredCheck> checks;
    for (const KnownCause& cause : knownCauses()) {
        checks.emplace_back(
            cause.id, cause.title, CheckStep::Devices, 100 + static_cast<int>(checks.size()),
            cause.weight,
            [&cause](const Evidence& evidence, Finding& finding) {
                checkCause(cause, evidence, finding);
            },
            cause.why,
            CheckOptions{
                .risk = cause.dropsLink ? "The link goes down for some seconds, now and when this "
                                          "is undone. A machine that is running over it may stop."
                                        : "",
                .canChange = cause.movesThread || std::ranges::any_of(cause.settings,
                                                                      [](const auto& one) {
                                                                          return one.fix != nullptr;
                                                                      }),
                .forCpus = cause.movesThread});
    }
    return checks;
}();

void checkOwnLink(const Evidence& evidence, Finding& finding) {
    std::vector<std::string> titles;
    for (const KnownCause& cause : knownCauses()) {
        Finding own{cause.id};
        judgeCause(cause, evidence, own);
        for (const Change& change : own.changes) {
            if (cause.dropsLink && isLabsCard(evidence, change)) {
                finding.offer(change);
                titles.push_back(subjectText(change));
            }
        }
    }
    finding.cite("SSH_CONNECTION, and the route to it");
    if (!titles.empty()) {
        finding.is(Status::Warn,
                   "The lab came in by a card of the loop. Changing " + fullList(titles) +
                       " drops that link.",
                   "Connect over another link or a console if you can. Otherwise apply this while "
                   "you can reach the board in another way.");
    } else if (std::ranges::count(evidence.snapshot.journal, finding.id,
                                  [](const ChangeRecord& one) { return one.change.check; }) > 0) {
        finding.is(Status::Pass, "The fixes for the lab's own link are applied.");
    }
}

const RegisteredCheck
    ownLinkRegistration(ownLinkCheck, "The lab's own link", CheckStep::Devices, 200, 20,
                        checkOwnLink,
                        "Some fixes make a card negotiate its link again. The lab keeps those for "
                        "its own connection apart, so that you decide on them.",
                        {.risk = "The lab loses its own connection for some seconds. If the link "
                                 "does not come back, you need the board's console."});

} // namespace
} // namespace latlab
