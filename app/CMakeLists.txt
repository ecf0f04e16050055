find_package(CLI11 REQUIRED)
find_package(QCustomPlotQt6 REQUIRED)

qt_wrap_cpp(moc_sources
    checklist/checklist_page.h
    checklist/intent_bar.h
    pages/command_lines.h
    pages/connection_page.h
    pages/figures_table.h
    pages/load_list.h
    pages/parameter_form.h
    pages/preset_bar.h
    pages/settings_panel.h
    pages/target_form.h
    pages/test_form.h
    plots/latency_plot.h
    plots/time_zoom.h
    pendulum/pendulum_page.h
    pendulum/theatre.h
    spikes/spike_view.h
    window/measuring_page.h
    window/sidebar.h)
file(GLOB manual CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../README.md ../CHANGELOG.md ../LICENSE.md ../docs/*)
list(TRANSFORM manual REPLACE ".+" "<file alias=\"\\0\">${PROJECT_SOURCE_DIR}/\\0</file>\n")
string(JOIN "" manual ${manual})
file(CONFIGURE OUTPUT manual.qrc CONTENT "<RCC><qresource prefix=\"/manual\">\n${manual}</qresource></RCC>\n")
qt_add_resources(resource_sources ../resources/resources.qrc "${CMAKE_CURRENT_BINARY_DIR}/manual.qrc")
# As one file, the generated code costs one reading of Qt's headers.
list(TRANSFORM moc_sources REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE moc_includes)
string(JOIN "" moc_includes ${moc_includes})
file(CONFIGURE OUTPUT all_moc.cpp CONTENT "${moc_includes}")
set_source_files_properties(${moc_sources} PROPERTIES HEADER_FILE_ONLY ON)

# An object library, so that the linker cannot drop the resources.
add_library(latlab_window OBJECT
    ${moc_sources}
    ${resource_sources}
    "${CMAKE_CURRENT_BINARY_DIR}/all_moc.cpp"
    checklist/changes_view.cpp
    checklist/checklist_page.cpp
    checklist/cpu_map.cpp
    checklist/effect_view.cpp
    checklist/finding_card.cpp
    checklist/intent_bar.cpp
    checklist/ladder_view.cpp
    checklist/overview.cpp
    checklist/parts.cpp
    checklist/report_tabs.cpp
    checklist/step_view.cpp
    experiment/effects_chart.cpp
    experiment/experiment_export.cpp
    experiment/experiment_form.cpp
    experiment/experiment_page.cpp
    experiment/experiment_view.cpp
    experiment/factor_list.cpp
    experiment/histogram_grid.cpp
    experiment/result_actions.cpp
    export/drawing.cpp
    export/export_dialog.cpp
    export/export_form.cpp
    export/exporting.cpp
    export/paragraph.cpp
    export/report_pages.cpp
    export/sheet.cpp
    learn/learn_page.cpp
    learn/lesson_view.cpp
    learn/picture.cpp
    learn/result_view.cpp
    learn/step_panel.cpp
    learn/worksheet_file.cpp
    overview/history_plot.cpp
    overview/overview_page.cpp
    overview/targets_table.cpp
    pages/command_lines.cpp
    pages/connection_page.cpp
    pages/fact_list.cpp
    pages/figures_table.cpp
    pages/keep_box.cpp
    pages/load_list.cpp
    pages/measure_page.cpp
    pages/parameter_form.cpp
    pages/practice_form.cpp
    pages/preset_bar.cpp
    pages/run_view.cpp
    pages/settings_panel.cpp
    pages/steps_view.cpp
    pages/target_form.cpp
    pages/test_form.cpp
    pages/test_intro.cpp
    pendulum/pendulum_page.cpp
    pendulum/stage.cpp
    pendulum/strip_chart.cpp
    pendulum/theatre.cpp
    plots/condition_lanes.cpp
    plots/histogram_plot.cpp
    plots/latency_plot.cpp
    plots/run_plot.cpp
    plots/span_picker.cpp
    plots/tail_plot.cpp
    plots/time_zoom.cpp
    plots/timeline_plot.cpp
    runs/compare_view.cpp
    runs/filter_bar.cpp
    runs/import_bar.cpp
    runs/import_preview.cpp
    runs/labels_editor.cpp
    runs/runs_model.cpp
    runs/runs_page.cpp
    runs/runs_table.cpp
    spikes/lane_diagram.cpp
    spikes/spike_marks.cpp
    spikes/spike_view.cpp
    window/banner.cpp
    window/main_window.cpp
    window/manual.cpp
    window/menu_bar.cpp
    window/notification.cpp
    window/questions.cpp
    window/sidebar.cpp
    window/tab_order.cpp
    window/theme.cpp
    window/waiting_bar.cpp
    window/widgets.cpp
    window/window_state.cpp)
latlab_target(latlab_window)
target_link_libraries(latlab_window PUBLIC
    latlab_core Qt6::DBus Qt6::Widgets Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

add_executable(latlab
    main.cpp
    cli/attach_command.cpp
    cli/check_commands.cpp
    cli/experiment_command.cpp
    cli/experiment_session.cpp
    cli/following.cpp
    cli/import_command.cpp
    cli/interrupts.cpp
    cli/options.cpp
    cli/printing.cpp
    cli/report_printing.cpp
    cli/result_commands.cpp
    cli/result_options.cpp
    cli/run_command.cpp
    cli/run_options.cpp
    cli/self_description.cpp
    cli/session.cpp
    cli/terminal.cpp)
latlab_target(latlab)
target_link_libraries(latlab PRIVATE latlab_window CLI11::CLI11)
add_dependencies(latlab latlab-agent)
