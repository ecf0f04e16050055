#include "core/util/log.h"

#include "agent/common/util/text.h"

#include <QTime>
#include <cstdio>
#include <deque>
#include <mutex>

namespace latlab {
namespace {

struct Log {
    std::mutex mutex;
    std::deque<std::string> lines;
    bool verbose = false;
    QtMessageHandler previous = nullptr;
};

/// It is never destroyed, since Qt and other threads may still log while the program exits.
Log& theLog() {
    static auto* const log = new Log;
    return *log;
}

void takeMessage(QtMsgType type, const QMessageLogContext& context, const QString& message) {
    constexpr std::size_t maxLines = 10'000;
    Log& log = theLog();
    const std::string category = context.category != nullptr ? context.category : "default";
    std::string line = QTime::currentTime().toString(Qt::ISODateWithMs).toStdString() + ' ' +
                       category + ": " + printable(message.toStdString()) + '\n';
    if (log.verbose) {
        std::fputs(line.c_str(), stderr);
    } else if (!category.starts_with("latlab.") && log.previous != nullptr) {
        log.previous(type, context, message);
    }
    const std::scoped_lock lock(log.mutex);
    log.lines.push_back(std::move(line));
    if (log.lines.size() > maxLines) {
        log.lines.pop_front();
    }
}

} // namespace

Q_LOGGING_CATEGORY(appLog, "latlab.app")
Q_LOGGING_CATEGORY(linkLog, "latlab.link")
Q_LOGGING_CATEGORY(sshLog, "latlab.ssh")
Q_LOGGING_CATEGORY(agentLog, "latlab.agent")
Q_LOGGING_CATEGORY(runLog, "latlab.run")
Q_LOGGING_CATEGORY(storeLog, "latlab.store")

void logInfo(const QLoggingCategory& (*category)(), std::string_view text) {
    qCInfo(category, "%s", printable(text).c_str());
}

void startLog(bool verbose) {
    theLog().verbose = verbose;
    theLog().previous = qInstallMessageHandler(takeMessage);
}

bool isLogVerbose() {
    return theLog().verbose;
}

std::string logText() {
    const std::scoped_lock lock(theLog().mutex);
    return join({theLog().lines.begin(), theLog().lines.end()}, "");
}

} // namespace latlab
