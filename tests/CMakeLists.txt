find_package(Catch2 REQUIRED)
find_package(SQLiteCpp REQUIRED)
include(Catch)

add_library(latlab_test_support STATIC
    support/board.cpp
    support/catch_runner.cpp
    support/farm.cpp
    support/fault_proxy.cpp
    support/files.cpp
    support/lab.cpp
    support/made_up_system.cpp
    support/planting.cpp
    support/process.cpp
    support/relay.cpp
    support/samples.cpp
    support/scratch.cpp
    support/simulation.cpp
    support/ssh_server.cpp)
latlab_target(latlab_test_support)
target_compile_definitions(latlab_test_support PUBLIC LATLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(latlab_test_support PUBLIC latlab_core latlab_agent_parts Catch2::Catch2 crypt)
target_compile_options(latlab_test_support PUBLIC -O0) # tests wait far more than they compute

function(latlab_test_program name)
    add_executable(${name} ${ARGN})
    latlab_target(${name})
    target_link_libraries(${name} PRIVATE latlab_test_support)
endfunction()

set(test_properties TIMEOUT 600 SKIP_REGULAR_EXPRESSION SKIPPED:)

if(LATLAB_SANITIZE STREQUAL thread)
    latlab_test_program(thread_tests support/console_main.cpp support/sanitizer_test.cpp
        core/threads_system_test.cpp)
    add_dependencies(thread_tests latlab-agent)
    return()
endif()

latlab_test_program(unit_tests
    support/console_main.cpp
    agent/files_test.cpp
    agent/long_run_test.cpp
    agent/pair_test.cpp
    agent/pendulum_test.cpp
    agent/probe_test.cpp
    agent/recording_test.cpp
    agent/tally_test.cpp
    agent/thread_plan_test.cpp
    agent/trace_test.cpp
    agent/units_test.cpp
    agent/wire_test.cpp
    core/analysis_test.cpp
    core/checks_test.cpp
    core/comparison_test.cpp
    core/conditions_test.cpp
    core/experiment_test.cpp
    core/export_test.cpp
    core/history_test.cpp
    core/import_formats_test.cpp
    core/import_property_test.cpp
    core/import_tables_test.cpp
    core/import_test.cpp
    core/kernel_files_test.cpp
    core/lesson_test.cpp
    core/lines_test.cpp
    core/lone_run_test.cpp
    core/program_checks_test.cpp
    core/real_boards_test.cpp
    core/request_test.cpp
    core/spikes_test.cpp
    core/store_test.cpp
    core/tuning_test.cpp
    core/verdict_test.cpp)
target_link_libraries(unit_tests PRIVATE SQLiteCpp)
catch_discover_tests(unit_tests PROPERTIES ${test_properties})
if(LATLAB_SANITIZE)
    return()
endif()

latlab_test_program(system_tests
    support/console_main.cpp
    agent/external_system_test.cpp
    agent/loads_system_test.cpp
    agent/monitor_system_test.cpp
    agent/pendulum_system_test.cpp
    agent/probe_system_test.cpp
    agent/spikes_system_test.cpp
    agent/stream_system_test.cpp
    agent/tests_system_test.cpp
    agent/timer_system_test.cpp
    agent/tuner_system_test.cpp
    app/check_system_test.cpp
    app/cli_system_test.cpp
    app/desktop_system_test.cpp
    app/detach_system_test.cpp
    app/experiment_system_test.cpp
    app/faults_system_test.cpp
    app/no_ssh_system_test.cpp
    app/release_system_test.cpp
    app/results_system_test.cpp
    app/storage_system_test.cpp
    app/survival_system_test.cpp
    app/verdict_system_test.cpp
    board/board_state.cpp
    board/board_test.cpp
    board/check_board_test.cpp
    board/course_board_test.cpp
    board/detach_board_test.cpp
    board/experiment_board_test.cpp
    board/loads_board_test.cpp
    board/manual_board_test.cpp
    board/matrix_board_test.cpp
    board/outside_board_test.cpp
    board/spikes_board_test.cpp
    board/tests_board_test.cpp
    board/tuning_board_test.cpp
    board/verdict_board_test.cpp
    core/ssh_agent_system_test.cpp
    core/ssh_config_system_test.cpp
    core/ssh_login_system_test.cpp
    core/threads_system_test.cpp)
catch_discover_tests(system_tests TEST_SPEC "~[long]" PROPERTIES ${test_properties})
catch_discover_tests(system_tests TEST_SPEC "[long]" PROPERTIES ${test_properties} LABELS long)

find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(QCustomPlotQt6 REQUIRED)
latlab_test_program(window_tests
    support/window.cpp
    support/window_main.cpp
    app/checklist_window_test.cpp
    app/connection_window_test.cpp
    app/conventions_window_test.cpp
    app/experiment_window_test.cpp
    app/measure_window_test.cpp
    app/outside_window_test.cpp
    app/overview_window_test.cpp
    app/runs_window_test.cpp
    app/spikes_window_test.cpp
    app/teaching_window_test.cpp
    app/tests_window_test.cpp)
catch_discover_tests(window_tests TEST_SPEC "~[long]" PROPERTIES ${test_properties})
catch_discover_tests(window_tests TEST_SPEC "[long]" PROPERTIES ${test_properties} LABELS long)

latlab_test_program(benchmarks
    support/window.cpp
    support/window_main.cpp
    bench/agent_bench.cpp
    bench/checklist_bench.cpp
    bench/cyclictest_bench.cpp
    bench/experiment_bench.cpp
    bench/growth_bench.cpp
    bench/long_runs_bench.cpp
    bench/pendulum_bench.cpp
    bench/probe_bench.cpp
    bench/runs_bench.cpp
    bench/spikes_bench.cpp
    bench/window_bench.cpp)

foreach(name window_tests benchmarks)
    target_link_libraries(${name} PRIVATE latlab_window Qt6::Test)
endforeach()

add_executable(replay_agent bench/replay_agent.cpp)
add_executable(agent_with_symbols ../agent/main.cpp)
foreach(name replay_agent agent_with_symbols)
    latlab_target(${name})
    target_link_libraries(${name} PRIVATE latlab_agent_parts)
endforeach()

foreach(name probed stall subject)
    add_executable(${name} board/${name}.cpp)
    latlab_target(${name})
    target_link_options(${name} PRIVATE -static)
endforeach()

# Only the build with ThreadSanitizer links this. Here it is kept compiling and linted.
add_library(sanitizer_test OBJECT support/sanitizer_test.cpp)
latlab_target(sanitizer_test)
target_link_libraries(sanitizer_test PRIVATE latlab_test_support)

# tests/fuzz/run links these with libFuzzer. Here they are only kept compiling and linted.
foreach(name import messages)
    add_library(${name}_fuzz OBJECT fuzz/${name}_fuzz.cpp)
    latlab_target(${name}_fuzz)
endforeach()
