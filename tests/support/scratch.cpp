#include "tests/support/scratch.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"

#include <QCoreApplication>
#include <QFile>
#include <arpa/inet.h>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace latlab::test {

namespace fs = std::filesystem;

Scratch::Scratch() : m_folder("/tmp/latlab-test-XXXXXX") {
    if (geteuid() == 0) { // some tests drop to an ordinary user
        fs::permissions(path(""), fs::perms::all | fs::perms::sticky_bit);
    }
    setenv("HOME", path("").c_str(), 1);
    setenv("XDG_CONFIG_HOME", path(".config").c_str(), 1);
    setenv("XDG_DATA_HOME", path("data").c_str(), 1);
    setenv("LATLAB_STATE_DIR", path("state").c_str(), 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", ("unix:path=" + path("bus")).c_str(), 1);
}

Scratch::~Scratch() {
    for (const int supervisor : processes("latlab-run")) {
        kill(supervisor, SIGKILL);
    }
}

std::string Scratch::path(const std::string& name) const {
    return m_folder.path().toStdString() + (name.empty() ? "" : '/' + name);
}

std::string Scratch::write(const std::string& name, const std::string& contents) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
}

std::string Scratch::script(const std::string& name, const std::string& body) const {
    fs::permissions(write(name, "#!/bin/sh\n" + body + '\n'), static_cast<fs::perms>(0755));
    return path(name);
}

std::vector<int> Scratch::processes(const std::string& name) const {
    std::vector<int> found;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        const auto pid = parseInteger(entry.path().filename().string());
        if (pid && readFile(entry.path() / "comm") == name + '\n' &&
            contains(readFile(entry.path() / "environ"), "LATLAB_STATE_DIR=" + path(""))) {
            found.push_back(static_cast<int>(*pid));
        }
    }
    return found;
}

bool Scratch::runEnds() const {
    return waitUntil([this] {
        return processes("latlab-run").empty() && processes("latlab-worker").empty() &&
               processes("latlab-load").empty();
    });
}

std::string readFile(const std::string& path) {
    QFile file(QString::fromStdString(path));
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "";
}

long statField(int pid, int number) {
    const std::string stat = readFile("/proc/" + std::to_string(pid) + "/stat");
    return std::stol(split(stat.substr(stat.rfind(')') + 2), ' ').at(number - 3));
}

bool waitUntil(const std::function<bool()>& condition, std::chrono::seconds limit) {
    const auto end = std::chrono::steady_clock::now() + limit;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > end) {
            return false;
        }
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
    return true;
}

void idleFor(std::chrono::milliseconds time) {
    const auto end = std::chrono::steady_clock::now() + time;
    while (!waitUntil([&] { return std::chrono::steady_clock::now() >= end; })) {
    }
}

int freePort() {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
        throw std::runtime_error("no loopback port is free");
    }
    return ntohs(address.sin_port);
}

} // namespace latlab::test
