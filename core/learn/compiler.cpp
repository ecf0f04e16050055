#include "core/learn/compiler.h"

#include "agent/common/util/abi.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "core/learn/lesson_files.h"
#include "core/util/resources.h"
#include "core/util/save_file.h"
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <map>
#include <sys/resource.h>

namespace latlab {
namespace {

constexpr std::size_t maxDiagnostics = 20;

Failure noCompiler(const std::string& abi, const std::string& message) {
    const std::map<std::string, std::string> architectures{
        {"x86_64-linux-gnu", "amd64"},    {"aarch64-linux-gnu", "arm64"},
        {"arm-linux-gnueabihf", "armhf"}, {"arm-linux-gnueabi", "armel"},
        {"i686-linux-gnu", "i386"},       {"riscv64-linux-gnu", "riscv64"}};
    if (!architectures.contains(abi)) {
        return usageFailure("no-compiler",
                            "The lab knows no compiler for the target's architecture.",
                            "Use a practice board for the exercises.");
    }
    const std::string packages = abi == ownAbi
                                     ? "gcc libc6-dev"
                                     : "gcc-" + join(split(abi, '_'), "-") + " libc6-dev-" +
                                           architectures.at(abi) + "-cross";
    return usageFailure(
        "no-compiler", message,
        "Install it on this computer. On Debian or Ubuntu: sudo apt install " + packages +
            (abi == ownAbi ? ". On Fedora: sudo dnf install gcc glibc-static" : ""));
}

QString compilerFor(const std::string& abi) {
    const bool isPlainName = abi.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
                             std::string::npos; // the target says it
    for (const std::string& name :
         {isPlainName ? abi + "-gcc" : "", std::string(abi == ownAbi ? "cc" : "")}) {
        if (QString path = QStandardPaths::findExecutable(QString::fromStdString(name));
            !path.isEmpty()) {
            return path;
        }
    }
    throw noCompiler(abi,
                     "This step needs a C compiler for the target, and this computer has none.");
}

std::vector<Diagnostic> diagnosticsIn(const std::string& messages) {
    static const QRegularExpression located(
        R"(^(\S+?):(\d+):(?:\d+:)? (?:fatal )?(error|warning): (.*))");
    static const QRegularExpression unlinked("undefined reference to .*");
    std::vector<Diagnostic> diagnostics;
    for (const QString& line : QString::fromStdString(messages).split('\n')) {
        if (const auto parts = located.match(line); parts.hasMatch()) {
            const bool isOwn = parts.captured(1) == "program.c";
            diagnostics.push_back(
                {isOwn ? parts.captured(2).toInt() : 0, parts.captured(3) == "error",
                 printable((isOwn ? parts.captured(4) : line).toStdString(), 300)});
        } else if (const auto missing = unlinked.match(line); missing.hasMatch()) {
            diagnostics.push_back({0, true, printable(missing.captured().toStdString(), 300)});
        }
    }
    std::ranges::stable_partition(diagnostics, &Diagnostic::isError);
    diagnostics.resize(std::min(diagnostics.size(), maxDiagnostics));
    return diagnostics;
}

} // namespace

std::string exerciseHeader() {
    return resourceText("lessons/lab.h");
}

Compiled compileFor(const Facts& facts, const std::string& source) {
    const std::string abi = fact(facts, "abi");
    const QTemporaryDir folder;
    if (!folder.isValid()) {
        throw brokenFailure("cannot-compile", "There is no temporary folder to compile in.",
                            "Set TMPDIR to one.");
    }
    saveFile(folder.filePath("program.c").toStdString(), source);
    saveFile(folder.filePath("lab.h").toStdString(), exerciseHeader());
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("LC_ALL", "C");
    QProcess compiler;
    compiler.setProcessEnvironment(environment);
    compiler.setWorkingDirectory(folder.path());
    compiler.setStandardInputFile(QProcess::nullDevice());
    compiler.setStandardErrorFile(folder.filePath("messages"));
    compiler.setChildProcessModifier(
        [] { // they also hold for the programs that the compiler starts
            for (const auto& [resource, most] :
                 {std::pair<decltype(RLIMIT_CPU), rlim_t>(RLIMIT_CPU, 30),
                  {RLIMIT_DATA, 1U << 30U},
                  {RLIMIT_FSIZE, 16U << 20U}}) {
                const rlimit limit{most, most};
                setrlimit(resource, &limit);
            }
        });
    compiler.start(compilerFor(abi),
                   {"-std=gnu11", "-D_GNU_SOURCE", "-O1", "-Wall",
                    "-Werror=implicit-function-declaration", "-fdiagnostics-color=never", "-static",
                    "-s", "-pthread", "program.c", "-lm", "-o", "program"});
    if (!compiler.waitForFinished(30'000)) {
        throw brokenFailure("cannot-compile", "The compiler did not finish within 30 s.",
                            "Look at the program's #include lines.");
    }
    const std::string messages = boundedFile(folder.filePath("messages").toStdString(), 16 << 10);
    if (contains(messages, "cannot find -lc") || contains(messages, "cannot find crt1.o") ||
        contains(messages, "errno.h: No such file")) {
        throw noCompiler(abi, "The C compiler has no static C library for the target.");
    }
    Compiled compiled{{}, diagnosticsIn(messages)};
    if (compiler.exitStatus() == QProcess::NormalExit && compiler.exitCode() == 0) {
        compiled.executable = boundedFile(folder.filePath("program").toStdString(),
                                          2560); // a request has up to 4 MiB
    } else if (std::ranges::none_of(compiled.diagnostics, &Diagnostic::isError)) {
        compiled.diagnostics.push_back(
            {0, true, "The compiler failed: " + printable(messages, 300)});
    }
    return compiled;
}

} // namespace latlab
