// The commands that the README and docs/ show, typed into a shell with a board at hand.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

#include <QDir>
#include <QRegularExpression>

using namespace latlab;
using namespace latlab::test;

namespace {

/// The shell blocks of a page, with times cut to a second and CPUs to the board's two.
std::vector<std::string> shellBlocks(const QString& text) {
    std::vector<std::string> blocks;
    for (const auto& match : QRegularExpression("(?sm)^```sh\n(.*?)```").globalMatch(text)) {
        QString block = match.captured(1);
        for (const auto& [shown, typed] :
             {std::pair(R"(\\\n)", ""),
              {R"(--duration \S+)", "--duration 1s"},
              {"latlab run(?!.*--duration)", "latlab run --duration 1s"},
              {"motion,1234", "motion,1"},
              {"board (--test (external|stream))",
               R"(board --peer root@box \1)"}, // it is behind NAT
              {"-D1h", "-D1"},
              {"192.168.1.10", "10.0.2.2"},
              {"(cpus[ =]|CPU )(2-)?3", R"(\11)"},
              {"(scene=memory.*)--duration 1s", R"(\1--duration 25s)"},
              {"latlab experiment(?! --(show|resume))", "latlab experiment --rounds 4"},
              {"latlab (experiment|tune find)(?!.*--(duration|show|resume))",
               R"(latlab \1 --duration 1s)"},
              {R"((tune find.*?)( --budget \S+)?\n)", "\\1 --budget 1min\n"},
              {"tune guide(?! --show)", "tune guide --duration 100ms"},
              {R"(worst-load(.*) --budget \S+)",
               "worst-load\\1 --budget 30s --duration 100ms --without network"},
              {"tune apply", "tune apply --yes"}}) {
            block.replace(QRegularExpression(shown), typed);
        }
        blocks.push_back(block.toStdString());
    }
    return blocks;
}

/// What a page takes for granted.
std::string premiseOf(const QString& page) {
    const std::string runs =
        "for run in $(seq $RUNS); do $REAL run --loops 50 --set keep_samples=all; done";
    const std::map<QString, std::string> premises{
        {"README.md", "ssh board cyclictest -q -l200 -h400 >cyclictest.txt"},
        {"docs/experiments.md", "for i in 1 2; do $REAL experiment --vary priority=80,81 --rounds "
                                "4 --duration 100ms; done"},
        {"docs/export.md", "RUNS=9; " + runs},
        {"docs/figures.md", "RUNS=16; " + runs + "; $REAL export 1 2 3 4 5 6 -o kernels.latfig"},
        {"docs/application.md",
         R"(ssh board 'mkdir -p /opt; cp $(which cyclictest) /tmp/motion; /tmp/motion -q -p80 -D8 >/dev/null & echo "exec cyclictest -q -p80" >/opt/motion; chmod +x /opt/motion')"},
        {"docs/import.md", "mkdir -p results; ssh board cyclictest -q -l200 -h400 >results/a.txt"},
        {"docs/long-runs.md", "RUNS=6; " + runs},
        {"docs/plans.md",
         "echo '{name: A, steps: [{name: B, loops: 50, deadline: 9s}]}' >sign-off.yaml"},
        {"docs/recording.md", "ssh board 'cp /bin/busybox /tmp/sleep; mkdir -p /tmp/m; cp $(which "
                              "cyclictest) /tmp/motion; /tmp/motion -q -p80 -D20 >/dev/null &'"},
        {"docs/tuning.md",
         "ssh board 'cp $(which cyclictest) /tmp/myloop; /tmp/myloop -q -D20 >/dev/null &'; "
         "cp /bin/sleep myloop; ./myloop 60 >/dev/null 2>&1 & trap \"kill $!\" EXIT"}};
    return premises.contains(page) ? premises.at(page) : ":";
}

/// Commands that need hardware which the board lacks, and what their refusal must name.
bool isExpectedRefusal(std::string_view command, const std::string& errors) {
    return (contains(command, "link=gpio") && contains(errors, "/dev/gpiochip0")) ||
           (contains(command, "governor=") && contains(errors, "governor"));
}

/// "board" and "box" lead to the board. latlab notes each call's status.
void furnish(const Scratch& scratch, const Board& board) {
    const std::string address = board.target().address;
    const std::string config = scratch.write(
        ".ssh/config", "Host board box\nHostName 127.0.0.1\nUser root\nIdentityFile " +
                           board.target().identityFile + "\nPort " +
                           address.substr(address.rfind(':') + 1) + '\n');
    scratch.script("build/bin/ssh", "exec /usr/bin/ssh -F " + config +
                                        " -oNoHostAuthenticationForLocalhost=yes \"$@\"");
    scratch.script("build/bin/latlab", "$REAL \"$@\"; s=$?; echo \"$s $*\" >>$HOME/calls; exit $s");
    scratch.script("build/bin/probe-example", "exec " + built("probe-example") + " \"$@\"");
    for (const std::string name : {"adb", "docker"}) { // all that the lab wants of them is a shell
        scratch.script("build/bin/" + name, "exec ssh board sh");
    }
    scratch.script("build/bin/stress-ng", "exec sleep 60");
    REQUIRE(
        latlabSays({"run", "--target", "board", "--accept-new-host-key", "--loops", "1"}).status ==
        0);
}

void typeIn(const Scratch& scratch, const Board& board, const QString& page,
            const std::string& block) {
    scratch.write("calls", "");
    const Outcome outcome = execute(
        {"env", "REAL=" + built("latlab"), "BOARD=board", "KEY_FILE=" + board.target().identityFile,
         "COMMIT=abc123", "XDG_DATA_HOME=" + scratch.path(page.toStdString()), "sh", "-c",
         "cd; PATH=$HOME/build/bin:$PATH; exec </dev/null; " + premiseOf(page) + '\n' + block});
    const std::string noted = readFile(scratch.path("calls"));
    const auto calls = split(trimmed(noted), '\n');
    INFO(outcome.errors);
    CHECK(std::ssize(calls) ==
          QString::fromStdString(block).count(QRegularExpression("latlab [a-z]")));
    for (const auto& call : calls) {
        INFO(call);
        // Status 1 is a verdict on the board.
        CHECK((call.starts_with("0 ") || call.starts_with("1 ") ||
               isExpectedRefusal(call, outcome.errors)));
    }
}

/// Takes the text of each page by its path.
void typeAll(const std::map<QString, QString>& pages) {
    const Scratch scratch;
    const Board board({"--kernel", "plain"});
    furnish(scratch, board);
    int typed = 0;
    for (const auto& [page, text] : pages) {
        for (const std::string& block : shellBlocks(text)) {
            INFO(page.toStdString() + ":\n" + block);
            if (block.starts_with("packaging/bootstrap") || page == "docs/installing.md" ||
                block.starts_with("cmake") || contains(block, "systemctl")) {
                continue; // they install: see packaging/check-*, and the monitor's tests
            }
            ++typed;
            if (block.starts_with("latlab-agent")) { // at the board's own console
                board.shell("cat >/bin/latlab-agent; chmod +x /bin/latlab-agent",
                            built("latlab-agent"));
                scratch.write("console.txt", board.shell(block));
                // The file has its deadline, which an emulated board may well miss.
                const int status = latlabSays({"import", scratch.path("console.txt")}).status;
                CHECK((status == 0 || status == 1));
            } else {
                typeIn(scratch, board, page, block);
            }
        }
    }
    CHECK(typed > 10);
}

} // namespace

TEST_CASE("the commands that the manual shows work", "[long]") {
    QStringList paths{"README.md"};
    for (const QString& name : QDir(LATLAB_SOURCE_DIR "/docs").entryList({"*.md"})) {
        paths.append("docs/" + name);
    }
    std::map<QString, QString> pages;
    for (const QString& path : paths) {
        pages[path] = QString::fromStdString(readFile(LATLAB_SOURCE_DIR "/" + path.toStdString()));
    }
    typeAll(pages);
}

TEST_CASE("the commands that the manual of release 0.1 showed still work", "[long]") {
    std::map<QString, QString> pages;
    for (const QString& page :
         QString::fromStdString(dataFile("release-0.1/commands.md")).split("\n## ").mid(1)) {
        pages[page.section('\n', 0, 0)] = page;
    }
    typeAll(pages);
}
