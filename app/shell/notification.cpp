#include "app/shell/notification.h"

#include "app/widgets/widgets.h"
#include "core/analysis/verdict.h"
#include "core/util/mailbox.h"

#include <QDBusConnection>
#include <QDBusMessage>

namespace latlab::app {

void notifyOfMiss(const Run& run) {
    const QString service = "org.freedesktop.Notifications";
    auto message = QDBusMessage::createMethodCall(service, "/org/freedesktop/Notifications",
                                                  service, "Notify");
    // By the specification the summary is plain text, and the body is markup.
    const QString body = qs(run.name + ". " + verdictWithMaximum(run)).toHtmlEscaped();
    message << "Latency Lab" << 0U << "dialog-warning"
            << qs(targetLabel(run) + " missed its deadline") << body << QStringList()
            << QVariantMap() << -1;
    runInBackground([message] {
        QDBusConnection::sessionBus().call(message, QDBus::Block, 2000);
        return [] {};
    });
}

} // namespace latlab::app
