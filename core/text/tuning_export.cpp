#include "core/text/tuning_export.h"

#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"
#include "core/util/resources.h"

#include <QDir>
#include <QSaveFile>

namespace latlab {
namespace {

/// The name of the interrupt's first handler, or its number while it has none.
std::string irqWord(const std::string& name, const std::string& number) {
    return shellWord(name.empty() ? number : split(name, ',').front());
}

std::string threadLine(const Report& report, const Change& change, const std::string& command) {
    const bool shared =
        std::ranges::count(report.snapshot->threads, change.name, &ThreadFacts::name) > 1;
    return (shared ? "# Several threads have this name, and this would change them all: " : "") +
           ("each_thread " + shellWord(change.name) + ' ' + command);
}

std::string scheduleLine(const Report& report, const Change& change) {
    const auto [policy, priority] = chrtArguments(change.value);
    const auto number = irqOfThread({.name = change.name, .kernel = true});
    const auto irq = std::ranges::find(report.irqs, number.value_or(-1), &Irq::number);
    return irq != report.irqs.end()
               ? "schedule_irq " + irqWord(irq->name, std::to_string(irq->number)) + ' ' + policy +
                     ' ' + priority
               : threadLine(report, change, "chrt " + policy + " -p " + priority);
}

/// Numbers of interrupts and threads change from boot to boot, so the script goes by names.
std::string scriptLine(const Report& report, const Change& change) {
    const std::string value = shellWord(change.value);
    const auto outside = [&](const CpuList& cpus) {
        return shellWord(formatCpuList(without(report.online, cpus)));
    };
    switch (change.kind) {
    case Change::Kind::Shield:
        return "shield " + value + ' ' + outside(cpusInList(change.value).value_or(CpuList()));
    case Change::Kind::FreeCpus:
        return "free_cpus " + value;
    case Change::Kind::Irq:
        return change.needed ? "keep_irq " + irqWord(change.name, change.subject) + ' ' + value
                             : "move_irqs " + formatCpuList(report.intent.cpus) + ' ' +
                                   outside(report.intent.cpus);
    case Change::Kind::Schedule:
        return scheduleLine(report, change);
    case Change::Kind::ThreadCpus:
        return threadLine(report, change, "pin " + value);
    case Change::Kind::Network:
        return "set_card " + commandFor(change);
    case Change::Kind::File:
        break;
    }
    return "set_file " + shellWord(change.subject) + ' ' + value;
}

std::string scriptFor(const Report& report, std::vector<Change> changes,
                      const std::string& opening) {
    std::ranges::stable_partition(
        changes, [](const Change& change) { // or move_irqs would undo them
            return !change.needed && change.kind != Change::Kind::Schedule;
        });
    std::string text = resourceText("tuning/functions.sh") + "\n# The tuning of " +
                       fact(report.snapshot->facts, "hostname") + ", kernel " +
                       fact(report.snapshot->facts, "kernel_release") + ", for real-time work on " +
                       cpusText(report.intent.cpus) + ".\n" + opening;
    std::string heading;
    for (const Change& change : changes) {
        const std::string line = scriptLine(report, change) + '\n';
        if (!contains(text, '\n' + line)) {
            if (const CheckText check = textOfCheck(change.check); check.title != heading) {
                text += "\n# " + (heading = check.title) + '\n' +
                        (check.risk.empty() ? "" : "# Risk: " + check.risk + '\n');
            }
            text += line;
        }
    }
    return text + "\nfinish\n";
}

/// tuned expands ${...} and %(...) in a profile, so only plain words go there.
bool fitsProfile(const Change& change) {
    return change.kind == Change::Kind::File && shellWord(change.subject) == change.subject &&
           shellWord(change.value) == change.value &&
           (change.subject.starts_with("/proc/sys/") || change.subject.starts_with("/sys/")) &&
           !contains(change.subject, ":"); // which would end the key
}

std::string profileFor(const std::vector<Change>& changes, const std::string& commandLine) {
    std::string sysctl;
    std::string sysfs;
    for (const Change& change : changes) {
        if (fitsProfile(change) && change.subject.starts_with("/sys/")) {
            sysfs += change.subject + '=' + change.value + '\n';
        } else if (fitsProfile(change)) {
            sysctl += join(split(change.subject.substr(std::strlen("/proc/sys/")), '/'), ".") +
                      '=' + change.value + '\n';
        }
    }
    return std::string("# Copy this and script.sh to /etc/tuned/latlab (/etc/tuned/profiles/latlab "
                       "from tuned 2.23), then:\n#   tuned-adm profile latlab\n"
                       "[main]\nsummary=Real-time tuning from Latency Lab\n") +
           (sysctl.empty() ? "" : "\n[sysctl]\n" + sysctl) +
           (sysfs.empty() ? "" : "\n[sysfs]\n" + sysfs) +
           "\n[script]\nscript=${i:PROFILE_DIR}/script.sh\n" +
           (commandLine.empty() ? ""
                                : "\n# Uncomment these to let tuned edit the boot loader.\n"
                                  "#[bootloader]\n#cmdline=" +
                                      commandLine + '\n');
}

std::string cString(const std::string& text) {
    std::string quoted = "\"";
    for (const char c : text) {
        quoted += c == '"' || c == '\\' || c == '?' ? std::string{'\\', c} : std::string{c};
    }
    return quoted + '"';
}

std::string snippetFor(const Report& report, const std::vector<Change>& changes) {
    const Facts& facts = report.snapshot->facts;
    const bool shields = std::ranges::count(changes, Change::Kind::Shield, &Change::kind) > 0 ||
                         !fact(facts, "cpus_shielded").empty();
    const std::string mount =
        facts.contains("cpuset_mount") ? fact(facts, "cpuset_mount") : ownCpusetMount;
    const bool old = fact(facts, "cpuset_version") == "1" ||
                     !releaseIsAtLeast(fact(facts, "kernel_release"), 6, 1);
    const std::string shield = mount + '/' + shieldName;
    const std::string leave =
        old ? ""
            : "\n    /* Only threads of a process in the top cgroup can join the shield. */\n"
              "    if (access(" +
                  cString(shield) + ", F_OK) == 0)\n        join_group(" +
                  cString(mount + "/cgroup.procs") + ");\n";
    const std::string enter = "\n    /* Joins the shield, if there is one. */\n    join_group(" +
                              cString(shield + (old ? "/tasks" : "/cgroup.threads")) + ");\n";
    return QString::fromStdString(resourceText("tuning/realtime_thread.c.in"))
        .replace("@PRIORITY@", QString::number(report.intent.priority))
        .replace("@CPU@", QString::number(report.intent.cpus.front()))
        .replace("@CPUS@", formatCpuList(report.intent.cpus).c_str())
        .replace("@JOIN_GROUP@", shields ? resourceText("tuning/join_group.c.in").c_str() : "")
        .replace("@LEAVE_GROUP@", shields ? leave.c_str() : "")
        .replace("@JOIN_SHIELD@", shields ? enter.c_str() : "")
        .toStdString();
}

Failure exportFailure(const QString& path, const QString& problem) {
    return usageFailure("cannot-export",
                        "Cannot write " + inQuotes(path.toStdString()) + ": " +
                            problem.toStdString() + ".",
                        "Choose another folder.");
}

} // namespace

std::vector<Change> lastOfEach(const std::vector<Change>& changes) {
    std::vector<Change> last;
    for (const Change& change : changes) {
        std::erase_if(last, [&](const Change& old) { return old.sameSetting(change); });
        last.push_back(change);
    }
    sortForApplying(last);
    return last;
}

std::vector<Change> appliedChanges(const Report& report, const std::vector<std::string>& checks) {
    return lastOfEach(transformed(report.tuningFor(checks), &ChangeRecord::change));
}

std::vector<Change> chosenTuning(const Report& report, const std::vector<std::string>& checks) {
    std::vector<Change> changes = appliedChanges(report, checks);
    std::ranges::copy(report.changesFor(checks), std::back_inserter(changes));
    return lastOfEach(changes);
}

std::vector<ExportedFile> exportTuning(const Report& report, const std::vector<Change>& changes,
                                       const std::vector<std::string>& checks,
                                       TuningFormat format) {
    report.requireSameCpus(checks);
    const std::string commandLine = join(report.bootParameters(checks), " ");
    std::vector<ExportedFile> files;
    if (format == TuningFormat::Script) {
        files = {{"latlab-tuning.sh", scriptFor(report, lastOfEach(changes), ""), true},
                 {"latlab-tuning.service", resourceText("tuning/latlab-tuning.service")}};
    } else {
        std::vector<Change> rest = changes;
        std::erase_if(rest, fitsProfile);
        files = {{"tuned.conf", profileFor(changes, commandLine)},
                 {"script.sh", scriptFor(report, rest, "[ \"$1\" = start ] || exit 0\n"), true}};
    }
    files.push_back({"kernel-command-line.txt",
                     commandLine.empty()
                         ? "Latency Lab suggests no addition to the kernel's command line.\n"
                         : "Latency Lab suggests adding this to the kernel's command line:\n" +
                               commandLine + '\n'});
    files.push_back({"realtime_thread.c", snippetFor(report, changes)});
    return files;
}

std::string asOneFile(const std::vector<ExportedFile>& files) {
    std::string text = files.front().text;
    for (const ExportedFile& file : std::span(files).subspan(1)) {
        text += "\n# ---- " + file.name + " ----\n";
        for (const std::string& line : split(trimmed(file.text), '\n')) {
            text += line.empty() ? "#\n" : "# " + line + '\n';
        }
    }
    return text;
}

std::string writeExport(const std::vector<ExportedFile>& files, const std::string& folder) {
    const QDir dir(QString::fromStdString(folder));
    if (!dir.mkpath(".")) {
        throw exportFailure(dir.path(), "the folder cannot be created");
    }
    std::vector<std::string> backups;
    for (const ExportedFile& file : files) {
        QFile old(dir.filePath(file.name.c_str()));
        if (old.exists() && !(old.open(QIODevice::ReadOnly) &&
                              old.read(std::ssize(file.text) + 1) == file.text.c_str())) {
            int number = 1;
            while (dir.exists((file.name + ".old" + std::to_string(number)).c_str())) {
                ++number;
            }
            backups.push_back(file.name + ".old" + std::to_string(number));
            if (!old.rename(dir.filePath(backups.back().c_str()))) {
                throw exportFailure(old.fileName(), old.errorString());
            }
        }
        QSaveFile out(dir.filePath(file.name.c_str()));
        if (!out.open(QIODevice::WriteOnly) || out.write(file.text.c_str()) < 0 || !out.commit()) {
            throw exportFailure(out.fileName(), out.errorString());
        }
        if (file.executable) {
            QFile::setPermissions(out.fileName(), QFile::permissions(out.fileName()) |
                                                      QFile::ExeOwner | QFile::ExeGroup |
                                                      QFile::ExeOther);
        }
    }
    return backups.empty() ? "" : "The previous version is kept as " + listText(backups) + ".";
}

std::string saveTuning(const Report& report, const std::vector<Change>& changes,
                       const std::vector<std::string>& checks, TuningFormat format,
                       const std::string& folder) {
    const auto files = exportTuning(report, changes, checks, format);
    const std::string note = writeExport(files, folder);
    return "Wrote " + files.front().name + " and its related files to " + printable(folder) + ". " +
           note + (note.empty() ? "" : " ");
}

} // namespace latlab
