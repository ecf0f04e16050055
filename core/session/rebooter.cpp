#include "core/session/rebooter.h"

#include "agent/common/util/text.h"
#include "core/model/target_facts.h"
#include "core/session/agent_call.h"
#include "core/util/channel.h"
#include "core/util/lists.h"

#include <csignal>

namespace latlab {
namespace {

std::string ownBootId() {
    QFile file("/proc/sys/kernel/random/boot_id");
    return file.open(QIODevice::ReadOnly) ? file.readAll().trimmed().toStdString() : "";
}

} // namespace

Rebooter::Rebooter(Connection& connection, RebootPlan plan, std::vector<BootChoice> choices)
    : m_connection(connection), m_plan(std::move(plan)), m_choices(std::move(choices)) {
    const std::string bootId = fact(connection.facts(), "boot_id");
    if (connection.target().isLocal() || bootId.empty() || ownBootId().empty() ||
        bootId == ownBootId()) {
        throw usageFailure("own-computer",
                           "The lab never reboots the computer that it runs on, and " +
                               displayName(connection.target().name) +
                               " has no boot id of its own.",
                           "Use a board, or a practice board.");
    }
    if (m_plan.home.commandLine.ends_with("…")) {
        throw targetFailure("no-kexec",
                            "The target's command line is too long for the lab to repeat.", "");
    }
    for (const BootChoice& choice : m_choices) {
        if (connection.target().isPractice()) {
            std::ignore = practiceFor(choice);
        }
    }
    m_isAway = !mismatchWith({}).empty();
    if (m_isAway && std::ranges::none_of(m_choices, [this](const BootChoice& choice) {
            return mismatchWith(choice).empty();
        })) {
        throw targetFailure("target-changed",
                            "The target has changed since the experiment began: it " +
                                mismatchWith({}) + '.',
                            "Boot it as it was, or start a new experiment.");
    }
    m_limit.setSingleShot(true);
    m_retry.setSingleShot(true);
    connect(&m_retry, &QTimer::timeout, this, &Rebooter::reconnect);
    connect(&m_limit, &QTimer::timeout, this, [this] {
        m_isOutOfReach = m_plan.command.empty() && !m_connection.target().isPractice();
        finish(brokenFailure("board-not-back",
                             m_connection.target().name + " did not come back within " +
                                 exactTime(m_plan.timeout) + ". " + m_lastAnswer,
                             "The results so far are kept. Its boot loader is unchanged, so a "
                             "power cycle boots it as usual."));
    });
    connect(&connection, &Connection::changed, this, &Rebooter::followConnection,
            Qt::QueuedConnection);
    connect(&m_command, &QProcess::finished, this, &Rebooter::followCommand);
}

Rebooter::~Rebooter() {
    m_command.disconnect(this);
}

PracticeSpec Rebooter::practiceFor(const BootChoice& choice) const {
    PracticeSpec spec = practiceAt(m_connection.target().address).value();
    BootState state = m_plan.home;
    if (!choice.kernel.empty()) {
        spec.kernel = std::ranges::find(practiceKernels, choice.kernel, &PracticeKernel::id);
        if (spec.kernel == practiceKernels.end()) {
            throw usageFailure("bad-factor",
                               "A practice board has no kernel " + inQuotes(choice.kernel) + '.',
                               "Choose from: none, voluntary, full, rt.");
        }
        state = state.with({std::string("-preempt ") + spec.kernel->bootWords});
    }
    spec.commandLine = state.with(choice).commandLine;
    return spec;
}

std::string Rebooter::mismatchWith(const BootChoice& choice) const {
    const BootState found = BootState::of(m_connection.facts());
    if (!m_connection.target().isPractice()) {
        return bootMismatch(found, m_plan.home.with(choice), m_choices);
    }
    const PracticeSpec spec = practiceFor(choice);
    const bool isRealTime = kernelType(m_connection.facts()) == "PREEMPT_RT";
    return isRealTime != (spec.kernel == &practiceKernels.back())
               ? "runs the kernel " + inQuotes(found.release)
           : trimmed(found.commandLine) != trimmed(spec.commandLine)
               ? "has the command line " + inQuotes(found.commandLine)
               : "";
}

Boot Rebooter::requestFor(const BootChoice& choice, bool now) const {
    const BootState state = m_plan.home.with(choice);
    return m_plan.command.empty() && !m_connection.target().isPractice()
               ? Boot{ownBootId(), state.release, state.commandLine, now}
               : Boot{ownBootId()};
}

void Rebooter::check(std::size_t position, const Done& done, const OnFailure& failed) {
    const bool isLast = position == m_choices.size(); // the way back must work too
    callAgent(
        m_connection, this, requestFor(isLast ? BootChoice() : m_choices[position], false),
        [=, this](const Reply& /*loaded*/) { isLast ? done() : check(position + 1, done, failed); },
        failed);
}

void Rebooter::boot(const BootChoice& choice, Done done, OnFailure failed) {
    m_choice = choice;
    m_done = std::move(done);
    m_failed = std::move(failed);
    m_oldBootId = fact(m_connection.facts(), "boot_id");
    m_lastAnswer.clear();
    const bool isPractice = m_connection.target().isPractice();
    const auto begin = [this, isPractice] {
        if (!isBusy()) {
            return;
        }
        m_isAway = true;
        m_limit.start(std::chrono::ceil<std::chrono::milliseconds>(m_plan.timeout));
        if (isPractice) {
            m_isWaiting = true;
            m_connection.reopen(practiceFor(m_choice));
        } else if (m_plan.command.empty()) {
            m_retry.start(std::chrono::seconds(6)); // the shutdown takes that long
        } else {
            runCommand();
        }
    };
    if (m_connection.state() != Connection::State::Ready &&
        (isPractice || !m_plan.command.empty())) {
        return begin();
    }
    const bool wasReady = m_connection.state() == Connection::State::Ready;
    callAgent(
        m_connection, this, requestFor(choice, true), [begin](const Reply& /*loaded*/) { begin(); },
        [this, begin, wasReady](const Failure& failure) { // the shutdown can overtake the reply
            wasReady&& m_connection.state() == Connection::State::Failed ? begin()
                                                                         : finish(failure);
        });
}

void Rebooter::runCommand() {
    m_connection.close();
    const BootState state = m_plan.home.with(m_choice);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : {std::pair("LATLAB_TARGET", m_connection.target().name),
                                      {"LATLAB_PARAMETERS", m_choice.parameters},
                                      {"LATLAB_CMDLINE", state.commandLine},
                                      {"LATLAB_KERNEL", state.release}}) {
        environment.insert(name, QString::fromStdString(value));
    }
    m_command.setProcessEnvironment(environment);
    m_command.setChildProcessModifier([] { // Ctrl-C must not stop it between off and on
        setsid();
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
    });
    // What the command leaves running may go on writing, which a closed pipe would kill.
    m_output.open();
    m_command.setProcessChannelMode(QProcess::MergedChannels);
    m_command.setStandardInputFile(QProcess::nullDevice());
    m_command.setStandardOutputFile(m_output.fileName());
    m_lastAnswer = "The reboot command has not ended.";
    m_command.start("/bin/sh", {"-c", QString::fromStdString(m_plan.command)});
}

void Rebooter::followCommand() {
    if (!isBusy()) {
        return;
    }
    if (m_command.exitStatus() == QProcess::NormalExit && m_command.exitCode() == 0) {
        m_lastAnswer.clear();
        return reconnect();
    }
    m_output.seek(std::max<qint64>(m_output.size() - 2000, 0));
    finish(targetFailure("reboot-failed",
                         "The reboot command failed with status " +
                             std::to_string(m_command.exitCode()) +
                             lastWords(m_output.readAll().toStdString()) + '.',
                         "It must exit with 0 once it has started the boot."));
}

void Rebooter::reconnect() {
    // A board that is booting can accept a connection and then stay silent.
    if (!m_isWaiting || m_connection.state() != Connection::State::Connecting ||
        m_connection.step() == Step::Reach) {
        m_isWaiting = true;
        m_connection.reopen();
    }
    m_retry.start(std::chrono::seconds(10));
}

void Rebooter::followConnection() {
    const Connection::State state = m_connection.state();
    if (!m_isWaiting || state == Connection::State::Connecting) {
        return;
    }
    if (state == Connection::State::Ready && fact(m_connection.facts(), "boot_id") != m_oldBootId) {
        return verify();
    }
    if (state == Connection::State::Closed || m_connection.wasDeclined() ||
        m_connection.target().isPractice()) {
        return finish(m_connection.failure().value_or(
            brokenFailure("disconnected", "The target was disconnected.", "")));
    }
    m_lastAnswer =
        m_connection.failure() ? m_connection.failure()->message : "It has not rebooted.";
    m_retry.start(std::chrono::seconds(2));
}

void Rebooter::verify() {
    m_isWaiting = false;
    m_limit.stop();
    m_retry.stop();
    m_isAway = !mismatchWith({}).empty();
    if (const std::string mismatch = mismatchWith(m_choice); !mismatch.empty()) {
        return finish(targetFailure(
            "wrong-boot", "After the reboot, the target " + mismatch + '.',
            m_plan.command.empty()
                ? ""
                : "The reboot command must boot $LATLAB_KERNEL with $LATLAB_CMDLINE."));
    }
    const Nanoseconds settling =
        m_connection.target().isPractice() ? Nanoseconds(0) : m_plan.settling;
    QTimer::singleShot(std::chrono::ceil<std::chrono::milliseconds>(settling), this,
                       [this] { finish({}); });
}

void Rebooter::restore(const Done& done, const OnFailure& failed) {
    if (!m_isAway || m_isOutOfReach) {
        return done();
    }
    m_plan.settling = {};
    boot({}, done, failed);
}

void Rebooter::giveUp() {
    m_isOutOfReach = true;
    finish(brokenFailure("board-not-back",
                         "The lab stopped waiting for " + m_connection.target().name + '.',
                         "It may run with other boot parameters until its next reboot."));
}

void Rebooter::finish(const std::optional<Failure>& failure) {
    m_limit.stop();
    m_retry.stop();
    const Done done = std::exchange(m_done, nullptr);
    if (m_command.state() != QProcess::NotRunning) {
        m_command.kill();
        m_command.waitForFinished(1000);
    }
    if (std::exchange(m_isWaiting, false) &&
        m_connection.state() == Connection::State::Connecting) {
        m_connection.close();
    }
    if (done) {
        const OnFailure failed = std::move(m_failed);
        failure ? failed(*failure) : done();
    }
}

} // namespace latlab
