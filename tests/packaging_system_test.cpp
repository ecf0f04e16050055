// The build on systems that differ from Debian.
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome configure(const Scratch& scratch, const std::string& lines, const Words& options) {
    scratch.write("project/CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.21)\nproject(trial CXX)\n" + lines);
    return execute(Words{"env", "PKG_CONFIG_LIBDIR=" + scratch.path("pkgconfig"), "cmake", "-G",
                         "Ninja", "-S", scratch.path("project"), "-B", scratch.path("build")} +
                   options);
}

} // namespace

TEST_CASE("QCustomPlot is found under other names and through pkg-config") {
    const auto [library, header, packageFile] =
        GENERATE(table<std::string, std::string, std::string>(
            {{"usr/lib/libqcustomplot-qt6.so", "usr/include/qcustomplot.h", ""},
             {"usr/lib/libqcustomplot6.so", "usr/include/qt6/qcustomplot.h", ""},
             {"opt/lib/libplots.so", "opt/include/qcustomplot.h", "qcustomplot-qt6.pc"}}));
    CAPTURE(library);
    const Scratch scratch;
    scratch.write(library, "");
    scratch.write(header, "");
    scratch.write("usr/lib/libqcustomplot.so", ""); // for Qt 5
    if (!packageFile.empty()) {
        scratch.write("pkgconfig/" + packageFile,
                      "Name: Plots\nDescription: Plots\nVersion: 2.1\nLibs: -L" +
                          scratch.path("opt/lib") + " -lplots\nCflags: -I" +
                          scratch.path("opt/include") + '\n');
    }
    const Outcome outcome = configure(
        scratch,
        "include(" LATLAB_SOURCE_DIR "/packaging/find_qcustomplot.cmake)\n"
        "get_target_property(libraries QCustomPlot INTERFACE_LINK_LIBRARIES)\n"
        "get_target_property(headers QCustomPlot INTERFACE_INCLUDE_DIRECTORIES)\n"
        "message(\"${libraries} ${headers}/qcustomplot.h\")\n",
        {"-DCMAKE_FIND_ROOT_PATH=" + scratch.path(""), "-DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY",
         "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.errors, has(scratch.path(library) + ' ' + scratch.path(header)));
}

TEST_CASE("without a cross compiler, the build names the missing agent and goes on") {
    const Scratch scratch;
    const Outcome outcome =
        configure(scratch,
                  "add_custom_target(latlab-agent)\n"
                  "set(CMAKE_FIND_ROOT_PATH \"${PROJECT_SOURCE_DIR}\")\n"
                  "set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)\n"
                  "include(" LATLAB_SOURCE_DIR "/packaging/cross_agents.cmake)\n",
                  {});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.errors, has("no agent for armhf boards"));
    CHECK(execute({"cmake", "--build", scratch.path("build"), "--target", "agents"}).status == 0);
}
