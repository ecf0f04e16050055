find_package(CLI11 REQUIRED)
find_package(GIF REQUIRED)

# The window spends its time in Qt, so more optimisation here would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

set(window_libraries Qt6::DBus Qt6::Widgets Qt6::PrintSupport Qt6::Svg QCustomPlot)
latlab_precompiled(app_headers ${LATLAB_STANDARD_HEADERS} <filesystem> <thread> <QtWidgets> <qcustomplot.h>)
target_link_libraries(app_headers PRIVATE ${window_libraries})

function(app_layer folder)
    latlab_layer(app/${folder} ${ARGN})
    latlab_batch(${layer} 0)
    set_target_properties(${layer} PROPERTIES AUTOMOC ON)
    target_precompile_headers(${layer} REUSE_FROM app_headers)
endfunction()

app_layer(widgets USES core/session LIBRARIES ${window_libraries})
app_layer(forms USES app/widgets)
app_layer(plots USES app/widgets core/plans core/pendulum)
app_layer(figures USES app/plots LIBRARIES GIF::GIF)
app_layer(views USES app/figures)

# No page can use another.
file(GLOB pages RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS pages/*)
foreach(page ${pages})
    app_layer(${page} USES app/forms app/views core/learn)
endforeach()
list(TRANSFORM pages PREPEND app/)

app_layer(shell USES ${pages})
app_layer(cli USES app/figures LIBRARIES CLI11::CLI11)

# As objects, so that the linker cannot drop them.
file(GLOB manual CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../README.md ../CHANGELOG.md ../LICENSE.md ../docs/*)
list(TRANSFORM manual REPLACE ".+" "<file alias=\"\\0\">${PROJECT_SOURCE_DIR}/\\0</file>\n")
string(JOIN "" manual ${manual})
file(CONFIGURE OUTPUT manual.qrc CONTENT "<RCC><qresource prefix=\"/manual\">\n${manual}</qresource></RCC>\n")
qt_add_resources(resources ../resources/resources.qrc "${CMAKE_CURRENT_BINARY_DIR}/manual.qrc")
add_library(app_resources OBJECT ${resources})
target_link_libraries(app_widgets INTERFACE $<TARGET_OBJECTS:app_resources>)

add_executable(latlab main.cpp)
latlab_target(latlab)
target_precompile_headers(latlab REUSE_FROM app_headers)
target_link_libraries(latlab PRIVATE app_cli app_shell latlab_core)
add_dependencies(latlab latlab-agent)
