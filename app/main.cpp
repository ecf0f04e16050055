// latlab: the window, or a subcommand that needs no display.
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/shell/main_window.h"
#include "core/session/versions.h"
#include "core/util/log.h"

#include <QApplication>
#include <QDir>
#include <QFontDatabase>
#include <csignal>
#include <iostream>

namespace {

using namespace latlab;
using cli::Options;

/// Figures are set in DejaVu Sans, which a bundle brings with it.
void addBundledFonts() {
    for (const QFileInfo& font : QDir(QApplication::applicationDirPath() + "/../share/latlab/fonts")
                                     .entryInfoList(QDir::Files)) {
        QFontDatabase::addApplicationFont(font.filePath());
    }
}

int openWindow(const Options& options, char** argv) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw usageFailure("no-display", "There is no display to open the window on.",
                           "Use a desktop session, or try: latlab run --duration 10s");
    }
    int argc = 1;
    const QApplication application(argc, argv);
    addBundledFonts();
    QApplication::setApplicationName("Latency Lab");
    QApplication::setDesktopFileName("org.latlab.LatencyLab");
    QApplication::setStyle("Fusion");
    app::MainWindow window(options.database);
    window.restore(app::WindowState::read(app::WindowState::defaultPath()));
    window.show();
    window.importFiles(options.opened);
    const int status = QApplication::exec();
    window.state().write(app::WindowState::defaultPath());
    return status;
}

/// Plots are widgets, which Qt can draw without a display.
int drawOffscreen(const Options& options, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_STYLE_OVERRIDE"}) {
        qunsetenv(name); // a desktop's theme may need its display
    }
    if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) { // Qt would warn, for example under cron
        QLoggingCategory::setFilterRules("default.warning=false");
    }
    QApplication::setDesktopSettingsAware(false);
    int argc = 1;
    const QApplication application(argc, argv);
    addBundledFonts();
    return options.command(options);
}

int dispatch(const Options& options, char** argv) {
    startLog(options.verbose);
    if (options.verbose) {
        logInfo(appLog, versionsText());
    }
    if (!options.command) {
        return openWindow(options, argv);
    }
    if (options.draws) {
        return drawOffscreen(options, argv);
    }
    int argc = 1;
    const QCoreApplication application(argc, argv);
    return options.command(options);
}

} // namespace

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN); // report a closed link as an error instead
    std::signal(SIGXFSZ, SIG_IGN); // the same for a file size limit
    // Look for --json before parsing, so that a usage error is printed as JSON too.
    const bool json = std::count(argv + 1, argv + argc, std::string_view("--json")) > 0;
    try {
        const int status = dispatch(cli::parseOptions(argc, argv), argv);
        if (!std::cout.flush() && errno != EPIPE) {
            throw brokenFailure("output-failed",
                                "Cannot write the output: " + errorText(errno) + ".", "");
        }
        return status;
    } catch (const cli::Interrupted& interrupted) {
        cli::report(targetFailure("cancelled", "Stopped.", ""), json);
        return cli::status::signalBase + interrupted.signal;
    } catch (const Failure& failure) {
        return cli::report(failure, json);
    } catch (const std::exception& error) {
        return cli::report(brokenFailure("internal-error", printable(error.what()), ""), json);
    }
}
