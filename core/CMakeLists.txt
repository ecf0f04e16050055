find_package(libssh 0.10 REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

qt_wrap_cpp(moc_sources
    experiment/experimenter.h
    lab/checklist.h
    lab/connection.h
    lab/fleet.h
    lab/run_controller.h
    lab/target_book.h
    learn/step_trial.h
    learn/tutor.h
    store/library.h)
qt_add_resources(resource_sources ../resources/core.qrc ../resources/lessons.qrc)

add_library(latlab_core STATIC
    ${moc_sources}
    ${resource_sources}
    analysis/claim.cpp
    analysis/comparison.cpp
    analysis/conditions.cpp
    analysis/differences.cpp
    analysis/figures.cpp
    analysis/rebin.cpp
    analysis/references.cpp
    analysis/stretch.cpp
    analysis/tail.cpp
    analysis/test_figures.cpp
    analysis/timeline.cpp
    analysis/verdict.cpp
    checks/check_texts.cpp
    checks/clock_checks.cpp
    checks/config_checks.cpp
    checks/cpu_roles.cpp
    checks/cpuset_check.cpp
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
    checks/program_limit_checks.cpp
    checks/report.cpp
    checks/target_facts.cpp
    checks/thermal_checks.cpp
    experiment/estimate.cpp
    experiment/experiment.cpp
    experiment/experiment_text.cpp
    experiment/experimenter.cpp
    experiment/plan.cpp
    experiment/plan_checks.cpp
    experiment/results.cpp
    experiment/rig.cpp
    experiment/search.cpp
    experiment/switches.cpp
    export/csv.cpp
    export/cyclictest_data.cpp
    export/experiment_data.cpp
    export/export_format.cpp
    export/html_page.cpp
    export/json_data.cpp
    export/junit.cpp
    export/perfetto.cpp
    export/report_html.cpp
    export/worksheet.cpp
    formats/archive.cpp
    formats/caption.cpp
    formats/change_text.cpp
    formats/comparison_text.cpp
    formats/cyclictest_line.cpp
    formats/cyclictest_options.cpp
    formats/report_json.cpp
    formats/run_json.cpp
    formats/run_line.cpp
    formats/run_text.cpp
    formats/tuning_export.cpp
    import/draft.cpp
    import/fields.cpp
    import/import.cpp
    import/import_request.cpp
    import/job.cpp
    import/json_format.cpp
    import/lines.cpp
    import/sample_runs.cpp
    import/source.cpp
    import/table.cpp
    import/table_decimals.cpp
    import/table_roles.cpp
    import/table_rows.cpp
    import/table_series.cpp
    import/table_shape.cpp
    import/table_titles.cpp
    lab/agent_call.cpp
    lab/checklist.cpp
    lab/connection.cpp
    lab/detaching.cpp
    lab/fleet.cpp
    lab/history.cpp
    lab/mailbox.cpp
    lab/pairing.cpp
    lab/presets.cpp
    lab/run.cpp
    lab/run_controller.cpp
    lab/run_findings.cpp
    lab/run_labels.cpp
    lab/run_list.cpp
    lab/run_pair.cpp
    lab/run_reattaching.cpp
    lab/run_request.cpp
    lab/run_storing.cpp
    lab/run_survey.cpp
    lab/standing.cpp
    lab/target_book.cpp
    lab/udp_traffic.cpp
    learn/course.cpp
    learn/formula.cpp
    learn/judging.cpp
    learn/lesson.cpp
    learn/lesson_reading.cpp
    learn/progress.cpp
    learn/step_trial.cpp
    learn/tutor.cpp
    learn/yaml_entry.cpp
    link/agent_files.cpp
    link/agent_install.cpp
    link/agent_link.cpp
    link/channel.cpp
    link/child_process.cpp
    link/dial.cpp
    link/host_keys.cpp
    link/key_agent.cpp
    link/ssh_channel.cpp
    link/ssh_config.cpp
    link/ssh_keys.cpp
    link/ssh_login.cpp
    link/ssh_session.cpp
    link/ssh_transport.cpp
    link/target.cpp
    link/via_transport.cpp
    pendulum/demonstration.cpp
    pendulum/film.cpp
    pendulum/playhead.cpp
    pendulum/show.cpp
    practice/board_shelf.cpp
    practice/practice_board.cpp
    practice/practice_spec.cpp
    practice/tethered.cpp
    spikes/explanation.cpp
    spikes/lanes.cpp
    spikes/moments.cpp
    spikes/spike_text.cpp
    spikes/stack.cpp
    store/database.cpp
    store/journal_mode.cpp
    store/library.cpp
    store/open_guard.cpp
    store/reading_rows.cpp
    store/run_locks.cpp
    store/schema.cpp
    store/slice_rows.cpp
    store/store_checks.cpp
    store/store_detached.cpp
    store/store_experiments.cpp
    store/store_history.cpp
    store/store_lessons.cpp
    store/store_list.cpp
    store/store_presets.cpp
    store/store_reading.cpp
    store/store_spikes.cpp
    store/store_targets.cpp
    store/store_writing.cpp
    store/tally_blob.cpp)
latlab_target(latlab_core)
target_link_libraries(latlab_core
    PUBLIC latlab_protocol Qt6::Core
    PRIVATE ssh SQLiteCpp SQLite::SQLite3 yaml-cpp ZLIB::ZLIB "${CSV_LIBRARY}")

# A format registers itself, and no other code names it. The linker would leave it in an archive, so
# the formats are linked as objects.
file(GLOB format_sources CONFIGURE_DEPENDS import/formats/*.cpp)
add_library(latlab_formats OBJECT ${format_sources})
latlab_target(latlab_formats)
target_link_libraries(latlab_formats PRIVATE latlab_protocol Qt6::Core ZLIB::ZLIB)
target_link_libraries(latlab_core INTERFACE $<TARGET_OBJECTS:latlab_formats>)
add_dependencies(latlab_core latlab_formats)
