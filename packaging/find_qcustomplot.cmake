# Defines the target QCustomPlot. Distributions give its build for Qt 6 different names, and only
# Debian's has a CMake package.
add_library(QCustomPlot INTERFACE)
find_package(QCustomPlotQt6 QUIET)
if(QCustomPlotQt6_FOUND)
    target_link_libraries(QCustomPlot INTERFACE QCustomPlotQt6::QCustomPlotQt6)
    return()
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_search_module(QCUSTOMPLOT QUIET qcustomplot-qt6 qcustomplot6 QCustomPlotQt6)
endif()
# A library without 6 in its name is usually built for Qt 5. Set QCUSTOMPLOT_LIBRARY if yours is not.
find_library(QCUSTOMPLOT_LIBRARY NAMES ${QCUSTOMPLOT_LIBRARIES} QCustomPlotQt6 qcustomplot-qt6 qcustomplot6
    HINTS ${QCUSTOMPLOT_LIBRARY_DIRS} REQUIRED)
find_path(QCUSTOMPLOT_HEADERS qcustomplot.h HINTS ${QCUSTOMPLOT_INCLUDE_DIRS}
    PATH_SUFFIXES qt6 qcustomplot-qt6 qcustomplot REQUIRED)
target_link_libraries(QCustomPlot INTERFACE "${QCUSTOMPLOT_LIBRARY}")
target_include_directories(QCustomPlot SYSTEM INTERFACE "${QCUSTOMPLOT_HEADERS}")
