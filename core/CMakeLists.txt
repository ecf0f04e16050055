find_package(libssh 0.10 REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(ZLIB REQUIRED)

qt_wrap_cpp(moc_sources
    lab/checklist.h
    lab/connection.h
    lab/effect_trial.h
    lab/run_controller.h
    lab/target_book.h
    store/library.h)
qt_add_resources(resource_sources ../resources/core.qrc)

add_library(latlab_core STATIC
    ${moc_sources}
    ${resource_sources}
    analysis/conditions.cpp
    analysis/effect.cpp
    analysis/figures.cpp
    analysis/rebin.cpp
    analysis/test_figures.cpp
    analysis/timeline.cpp
    analysis/verdict.cpp
    checks/check_texts.cpp
    checks/clock_checks.cpp
    checks/config_checks.cpp
    checks/cpu_roles.cpp
    checks/evidence.cpp
    checks/finding.cpp
    checks/hardware_checks.cpp
    checks/interrupt_checks.cpp
    checks/interrupts.cpp
    checks/isolation_checks.cpp
    checks/kernel_checks.cpp
    checks/kernel_config.cpp
    checks/ladder.cpp
    checks/memory_checks.cpp
    checks/priority_checks.cpp
    checks/process_checks.cpp
    checks/report.cpp
    checks/target_facts.cpp
    formats/change_text.cpp
    formats/cyclictest_line.cpp
    formats/report_json.cpp
    formats/run_json.cpp
    formats/run_line.cpp
    formats/run_text.cpp
    formats/tuning_export.cpp
    lab/agent_call.cpp
    lab/checklist.cpp
    lab/connection.cpp
    lab/effect_trial.cpp
    lab/presets.cpp
    lab/run.cpp
    lab/run_controller.cpp
    lab/run_request.cpp
    lab/run_survey.cpp
    lab/target_book.cpp
    lab/udp_traffic.cpp
    link/agent_files.cpp
    link/agent_install.cpp
    link/agent_link.cpp
    link/channel.cpp
    link/child_process.cpp
    link/dial.cpp
    link/host_keys.cpp
    link/key_agent_socket.cpp
    link/ssh_channel.cpp
    link/ssh_config.cpp
    link/ssh_login.cpp
    link/ssh_session.cpp
    link/target.cpp
    store/database.cpp
    store/library.cpp
    store/run_locks.cpp
    store/schema.cpp
    store/slice_rows.cpp
    store/store_checks.cpp
    store/store_presets.cpp
    store/store_reading.cpp
    store/store_targets.cpp
    store/store_writing.cpp
    store/tally_blob.cpp)
latlab_target(latlab_core)
target_link_libraries(latlab_core
    PUBLIC latlab_protocol Qt6::Core
    PRIVATE ssh SQLiteCpp SQLite::SQLite3 ZLIB::ZLIB)
