// What the desktop and the shell know of latlab: its man page, its completions and its files.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("bash completes commands and options and their values") {
    const auto [line, expected] = GENERATE(table<std::string, std::string>(
        {{"ex", "export experiment"},
         {"tune u", "undo"},
         {"run --de", "--deadline --detach"},
         {"run --json --test p", "process-switch page-fault pendulum probe ping"},
         {"run --load c", "cpu cache command"},
         {"run --test stream --set str", "streams="},
         {"run --policy d", "deadline"},
         {"tune export --format t", "tuned"},
         {"--db run sh", "show"},
         {"import ''", ""}}));
    const std::string script =
        "source " LATLAB_SOURCE_DIR "/packaging/completion/latlab.bash; COMP_WORDS=(latlab " +
        line +
        R"sh(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _latlab "$0" "${COMP_WORDS[-1]}"; echo "${COMPREPLY[*]}")sh";
    CHECK(trimmed(execute({"bash", "-c", script, built("latlab")}).output) == expected);
}

TEST_CASE("the man page has every command and the tests' settings") {
    const std::string page = latlabSays({"--man-page"}).output;
    for (const std::string& command : split(trimmed(latlabSays({"--complete", ""}).output), '\n')) {
        CHECK_THAT(page, has(".SS latlab " + command + '\n'));
    }
    CHECK_THAT(page, has(".SS latlab tune apply") && has("\\-\\-via COMMAND") && has("streams=N"));
}

TEST_CASE("a file that the desktop opens is imported into the window") {
    const Scratch scratch;
    const Process window({"env", "QT_QPA_PLATFORM=offscreen", built("latlab"), "--open",
                          dataPath("version-1.latlab")});
    CHECK(waitUntil([] { return !latlabSays({"runs", "--json"}).json().empty(); }));
    CHECK(window.isRunning());
    CHECK_THAT(execute({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM",
                        built("latlab"), "--open"})
                   .errors,
               has("no display"));
}
