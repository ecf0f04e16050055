#include "core/util/log.h"
#include "tests/support/catch_runner.h"

#include <QApplication>

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("LATLAB_TEST_PLATFORM", "offscreen").toUtf8());
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
        if (!message.startsWith(
                "This plugin does not support")) { // the offscreen one, for each window
            std::fprintf(stderr, "%s\n", qPrintable(message));
        }
    });
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    QApplication::setStyle("Fusion");
    latlab::startLog(false);
    return latlab::test::runTests(argc, argv);
}
