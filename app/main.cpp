// latlab: the window, or a subcommand that needs no display.
#include "agent/protocol/text.h"
#include "app/cli/commands.h"
#include "app/window/main_window.h"

#include <QApplication>
#include <QLoggingCategory>
#include <csignal>
#include <iostream>

namespace {

using namespace latlab;
using cli::Options;

int openWindow(const Options& options, char** argv) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw usageFailure("no-display", "There is no display to open the window on.",
                           "Use a desktop session, or try: latlab run --duration 10s");
    }
    int argc = 1;
    const QApplication application(argc, argv);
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
int exportOffscreen(const Options& options, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_STYLE_OVERRIDE"}) {
        qunsetenv(name); // a desktop's theme may need its display
    }
    if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) { // as under cron, which Qt would remark on
        QLoggingCategory::setFilterRules("default.warning=false");
    }
    QApplication::setDesktopSettingsAware(false);
    int argc = 1;
    const QApplication application(argc, argv);
    return options.command == Options::Command::Experiment ? cli::experimentCommand(options)
                                                           : cli::exportRunsCommand(options);
}

int dispatch(const Options& options, char** argv) {
    if (options.command == Options::Command::Window) {
        return openWindow(options, argv);
    }
    if (options.command == Options::Command::ExportRuns ||
        (options.command == Options::Command::Experiment && !options.output.empty())) {
        return exportOffscreen(options, argv);
    }
    int argc = 1;
    const QCoreApplication application(argc, argv);
    switch (options.command) {
    case Options::Command::Run:
        return cli::runCommand(options);
    case Options::Command::Attach:
    case Options::Command::Stop:
        return cli::attachCommand(options);
    case Options::Command::Runs:
        return cli::runsCommand(options);
    case Options::Command::Show:
        return cli::showCommand(options);
    case Options::Command::Compare:
        return cli::compareCommand(options);
    case Options::Command::Import:
        return cli::importCommand(options);
    case Options::Command::Check:
        return cli::checkCommand(options);
    case Options::Command::Apply:
        return cli::applyCommand(options);
    case Options::Command::Undo:
        return cli::undoCommand(options);
    case Options::Command::Export:
        return cli::exportCommand(options);
    case Options::Command::Experiment:
    case Options::Command::Find:
        return cli::experimentCommand(options);
    default:
        return cli::status::done;
    }
}

} // namespace

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN); // a closed link is an error to report
    std::signal(SIGXFSZ, SIG_IGN); // and so is a file size limit
    // Known before parsing, so that a usage error is JSON too.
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
