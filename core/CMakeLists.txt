find_package(libssh 0.10 REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

latlab_precompiled(core_headers ${LATLAB_STANDARD_HEADERS} <filesystem> <mutex> <thread>
    <nlohmann/json.hpp> <QCoreApplication> <QDateTime> <QFile> <QPointer> <QRegularExpression> <QTimer>)
target_link_libraries(core_headers PRIVATE agent_common_wire Qt6::Core)

# A layer that works through many samples, lines or rows is built FOR_SPEED. The others are
# optimised less, which shortens the build.
function(core_layer folder)
    cmake_parse_arguments(arg FOR_SPEED "" "" ${ARGN})
    latlab_layer(core/${folder} ${arg_UNPARSED_ARGUMENTS})
    if(NOT arg_FOR_SPEED)
        target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
    latlab_batch(${layer} 8)
    set_target_properties(${layer} PROPERTIES AUTOMOC ON)
    target_precompile_headers(${layer} REUSE_FROM core_headers)
endfunction()

core_layer(util FOR_SPEED USES agent/common/util LIBRARIES Qt6::Core ZLIB::ZLIB)
qt_add_resources(resources ../resources/core.qrc ../resources/lessons.qrc)
target_sources(core_util PRIVATE ${resources})
core_layer(yaml USES core/util LIBRARIES yaml-cpp)
core_layer(model FOR_SPEED USES core/util agent/common/verdict)
core_layer(analysis FOR_SPEED USES core/model)
core_layer(spikes USES core/model)
core_layer(checks SELF_REGISTERING USES core/analysis)
core_layer(text USES core/checks core/spikes)
core_layer(import FOR_SPEED USES core/analysis LIBRARIES "${CSV_LIBRARY}")
core_layer(import/formats FOR_SPEED SELF_REGISTERING USES core/import core/text)
core_layer(export USES core/text core/import core/yaml)
core_layer(store FOR_SPEED USES core/analysis LIBRARIES SQLiteCpp SQLite::SQLite3)
core_layer(link USES core/model LIBRARIES ssh)
target_link_libraries(core_link PRIVATE Qt6::SerialPort)
core_layer(practice USES core/store)
core_layer(session USES core/link core/practice core/text)
core_layer(experiment USES core/session core/export)
core_layer(plans USES core/experiment)
core_layer(pendulum USES core/session)
core_layer(learn USES core/pendulum core/export)

# What a program links to have all of core. The tests and the loads are there for their descriptions;
# a link gives core no sight of their headers.
add_library(latlab_core INTERFACE)
target_link_libraries(latlab_core INTERFACE core_plans core_learn core_import_formats
    $<LINK_ONLY:agent_tests> $<LINK_ONLY:agent_loads>)
