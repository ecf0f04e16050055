cmake_minimum_required(VERSION 3.22)
project(LatencyLab LANGUAGES C CXX)
include(agent/project.cmake)

set(LATLAB_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize. They leave out the application")
option(LATLAB_TESTS "Build the tests" ON)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # or each layer would wait for the one below it to be linked
if(LATLAB_SANITIZE)
    add_compile_options(-fsanitize=${LATLAB_SANITIZE} -fno-sanitize-recover=all -g1
        -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${LATLAB_SANITIZE})
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core DBus Widgets PrintSupport SerialPort Svg)

add_subdirectory(agent)
add_subdirectory(core)
if(NOT LATLAB_SANITIZE)
    include(packaging/cross_agents.cmake)
    include(packaging/find_qcustomplot.cmake)
    add_subdirectory(app)
    add_executable(probe-example agent/probe/example.c)
    latlab_c_target(probe-example)
    include(packaging/install.cmake)
endif()
if(LATLAB_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
