#include "tests/support/process.h"

#include "agent/common/util/text.h"
#include "tests/support/scratch.h"

#include <QCoreApplication>
#include <csignal>
#include <filesystem>
#include <sys/prctl.h>

namespace latlab::test {

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Json Outcome::json() const {
    if (!Json::accept(output)) {
        throw std::runtime_error("the output is not one JSON document: " + output + errors);
    }
    return Json::parse(output);
}

Process::Process(const Words& command) {
    QStringList words;
    for (const std::string& word : command) {
        words << QString::fromStdString(word);
    }
    m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
    m_process.start(words.front(), words.mid(1));
    if (!m_process.waitForStarted()) {
        throw std::runtime_error("cannot start " + command.front());
    }
}

Process::~Process() {
    m_process.kill();
    m_process.waitForFinished();
}

void Process::signal(int number) const {
    if (m_process.processId() > 0) {
        kill(static_cast<pid_t>(m_process.processId()), number);
    }
}

void Process::write(const std::string& bytes) {
    m_process.write(QByteArray::fromStdString(bytes));
    m_process.waitForBytesWritten();
}

void Process::gather() {
    m_outcome.output += m_process.readAllStandardOutput().toStdString();
    m_outcome.errors += m_process.readAllStandardError().toStdString();
}

bool Process::prints(const std::string& text) {
    const auto printed = [&] {
        gather();
        return contains(m_outcome.output, text) || contains(m_outcome.errors, text);
    };
    return waitUntil([&] { return printed() || m_process.state() == QProcess::NotRunning; },
                     std::chrono::minutes(3)) &&
           printed();
}

const std::string& Process::output() {
    m_process.waitForReadyRead(0);
    gather();
    return m_outcome.output;
}

Outcome Process::finish() {
    if (!waitUntil([this] { return m_process.state() == QProcess::NotRunning; },
                   std::chrono::minutes(5))) {
        throw std::runtime_error(m_process.program().toStdString() + " did not end");
    }
    gather();
    m_outcome.status = m_process.exitStatus() == QProcess::NormalExit ? m_process.exitCode() : -1;
    return m_outcome;
}

Outcome execute(const Words& command) {
    return Process(command).finish();
}

std::string built(const std::string& name) {
    return QCoreApplication::applicationDirPath().toStdString() + '/' + name;
}

Outcome latlabSays(const Words& arguments) {
    return execute(Words{built("latlab")} + arguments);
}

Json awaitSamples(int samples) {
    Json runs;
    if (!waitUntil([&] {
            runs = latlabSays({"runs", "--json"}).json();
            return !runs.empty() && runs.at(0)["total"]["samples"] >= samples;
        })) {
        throw std::runtime_error("no run gathered samples: " + runs.dump());
    }
    return runs[0];
}

void holdWorker(int pid, std::chrono::milliseconds time) {
    const std::string tasks = "/proc/" + std::to_string(pid) + "/task";
    const auto isHeld = [&] {
        return std::ranges::all_of(
            std::filesystem::directory_iterator(tasks),
            [](const auto& task) { return contains(readFile(task.path() / "stat"), ") T "); });
    };
    kill(pid, SIGSTOP);
    const bool held = waitUntil(isHeld);
    idleFor(time);
    kill(pid, SIGCONT);
    if (!held) {
        throw std::runtime_error("the worker did not stop");
    }
}

Json findingIn(const Json& document, const std::string& id) {
    for (const Json& finding : document.at("checks")) {
        if (finding["id"] == id) {
            return finding;
        }
    }
    throw std::runtime_error("there is no finding " + id);
}

std::string warningIn(const Json& run, const std::string& id) {
    for (const Json& warning : run.at("warnings")) {
        if (warning.at("id") == id) {
            return warning.at("message");
        }
    }
    return {};
}

} // namespace latlab::test
