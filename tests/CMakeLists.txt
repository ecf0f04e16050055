find_package(Catch2 REQUIRED)
find_package(SQLiteCpp REQUIRED)
include(Catch)

# The tests see all layers. They wait far more than they compute, so they are not optimised.
add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(test_options INTERFACE LATLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_options INTERFACE -O0)
target_link_libraries(test_options INTERFACE $<LINK_ONLY:latlab_core> $<LINK_ONLY:agent_monitor>
    Qt6::Core SQLiteCpp Catch2::Catch2 crypt)

latlab_precompiled(test_headers ${LATLAB_STANDARD_HEADERS} <filesystem> <fstream> <random> <thread>
    <nlohmann/json.hpp> <QCoreApplication> <QProcess> <QTimer> support/catch.h)
target_link_libraries(test_headers PRIVATE test_options)

function(test_code name headers)
    latlab_target(${name})
    latlab_batch(${name} 12)
    target_link_libraries(${name} PUBLIC test_options)
    target_precompile_headers(${name} REUSE_FROM ${headers})
endfunction()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support EXCLUDE REGEX "(_main|_test|window)\\.cpp$")
add_library(test_support STATIC ${support})
test_code(test_support test_headers)
set_source_files_properties(support/catch_runner.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON) # it has Catch2's own code

function(test_program name headers)
    add_executable(${name} ${ARGN})
    test_code(${name} ${headers})
    target_link_libraries(${name} PRIVATE test_support)
endfunction()

# The end of a file's name tells which program it belongs to.
file(GLOB_RECURSE system_files CONFIGURE_DEPENDS *_system_test.cpp *_board_test.cpp)
file(GLOB_RECURSE window_files CONFIGURE_DEPENDS *_window_test.cpp)
file(GLOB_RECURSE unit_files CONFIGURE_DEPENDS agent/*_test.cpp core/*_test.cpp)
list(REMOVE_ITEM unit_files ${system_files})
file(GLOB bench_files CONFIGURE_DEPENDS bench/*_bench.cpp)

set(test_properties TIMEOUT 600 SKIP_REGULAR_EXPRESSION SKIPPED:)

if(LATLAB_SANITIZE STREQUAL thread)
    test_program(thread_tests test_headers support/console_main.cpp support/sanitizer_test.cpp
        core/session/threads_system_test.cpp)
    add_dependencies(thread_tests latlab-agent)
    return()
endif()

test_program(unit_tests test_headers support/console_main.cpp ${unit_files})
catch_discover_tests(unit_tests PROPERTIES ${test_properties})
if(LATLAB_SANITIZE)
    return()
endif()

test_program(system_tests test_headers support/console_main.cpp board/board_state.cpp ${system_files})

find_package(Qt6 REQUIRED COMPONENTS Test)
add_library(window_support STATIC support/window.cpp support/window_main.cpp)
target_link_libraries(window_support PUBLIC test_support $<LINK_ONLY:app_shell> Qt6::Test Qt6::Widgets
    Qt6::DBus Qt6::PrintSupport Qt6::Svg QCustomPlot)
latlab_target(window_support)
latlab_batch(window_support 0)
target_precompile_headers(window_support PRIVATE ${LATLAB_STANDARD_HEADERS} <filesystem>
    <nlohmann/json.hpp> <QtWidgets> <QTest> <qcustomplot.h> support/catch.h)

test_program(window_tests window_support ${window_files})
test_program(benchmarks window_support ${bench_files})
foreach(name window_tests benchmarks)
    target_link_libraries(${name} PRIVATE window_support)
endforeach()

foreach(name system_tests window_tests)
    catch_discover_tests(${name} TEST_SPEC "~[long]" PROPERTIES ${test_properties})
    catch_discover_tests(${name} TEST_SPEC "[long]" PROPERTIES ${test_properties} LABELS long)
endforeach()

add_executable(replay_agent bench/replay_agent.cpp)
add_executable(agent_with_symbols ../agent/main.cpp)
foreach(name replay_agent agent_with_symbols)
    latlab_target(${name})
    target_link_libraries(${name} PRIVATE agent_monitor)
endforeach()

foreach(name faulty probed slow_wire stall subject)
    add_executable(${name} board/${name}.cpp)
    latlab_target(${name})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_options(${name} PRIVATE -static)
endforeach()

# Other builds link these: one with ThreadSanitizer, and tests/fuzz/run with libFuzzer. Here they are
# only kept compiling and linted.
add_library(other_tests OBJECT support/sanitizer_test.cpp fuzz/import_fuzz.cpp fuzz/messages_fuzz.cpp)
test_code(other_tests test_headers)
set_target_properties(other_tests PROPERTIES UNITY_BUILD OFF)
