# Shared by the whole project and by a build of the agent alone: the version, the language, the
# warnings and the layers.
include_guard()

set(LATLAB_VERSION 0.1.0)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(LATLAB_WERROR "Treat compiler warnings as errors" OFF)

find_program(LATLAB_CCACHE ccache)
if(LATLAB_CCACHE) # without this sloppiness, it caches nothing that uses a precompiled header
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${LATLAB_CCACHE}")
endif()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH LATLAB_ROOT)

function(latlab_target target)
    target_compile_definitions(${target} PRIVATE
        LATLAB_VERSION="${LATLAB_VERSION}" _FILE_OFFSET_BITS=64 _TIME_BITS=64)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
        -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2
        # GCC 12 reports impossible overlaps inside std::string (its bug 105329).
        $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-psabi>
        $<$<BOOL:${LATLAB_WERROR}>:-Werror>)
endfunction()

# Compiles a target's files several at a time, which instantiates each template once for all of
# them. Their file-local names must therefore differ.
function(latlab_batch target size)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${size})
endfunction()

# Makes a library of all sources in a folder, named like core_model for core/model.
#
# It can include only its own headers and those of the layers that it USES, directly or through
# them: its include path is a folder in the build tree that holds a link to its own folder and
# nothing else. A layer can use only those declared before it, so there can be no cycle.
#
# With SELF_REGISTERING, its files add themselves to a list before main, and no other code names
# them. The linker would leave such files in an archive, so they are linked as objects.
function(latlab_layer folder)
    cmake_parse_arguments(arg SELF_REGISTERING "" "USES;LIBRARIES" ${ARGN})
    string(REPLACE / _ name ${folder})
    file(GLOB sources CONFIGURE_DEPENDS "${LATLAB_ROOT}/${folder}/*.cpp")
    if(arg_SELF_REGISTERING)
        add_library(${name} OBJECT ${sources})
        target_link_libraries(${name} INTERFACE $<TARGET_OBJECTS:${name}>)
    else()
        add_library(${name} STATIC ${sources})
    endif()
    latlab_target(${name})

    set(view "${CMAKE_BINARY_DIR}/layers/${name}")
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY "${view}/${parent}")
    file(CREATE_LINK "${LATLAB_ROOT}/${folder}" "${view}/${folder}" SYMBOLIC)
    target_include_directories(${name} PUBLIC "${view}")

    foreach(used ${arg_USES})
        string(REPLACE / _ lower ${used})
        if(NOT TARGET ${lower})
            message(FATAL_ERROR "${folder} cannot use ${used}, which is not a layer below it.")
        endif()
        target_link_libraries(${name} PUBLIC ${lower})
    endforeach()
    target_link_libraries(${name} PUBLIC ${arg_LIBRARIES})
    set(layer ${name} PARENT_SCOPE)
endfunction()

# A target that only precompiles these headers, for others that have the same options.
function(latlab_precompiled name)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
    add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
    latlab_target(${name})
    target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

set(LATLAB_STANDARD_HEADERS <algorithm> <array> <atomic> <chrono> <cmath> <deque> <functional> <map>
    <memory> <optional> <set> <span> <string> <variant> <vector>)

# The probe's header promises plain C99.
function(latlab_c_target target)
    set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion
        $<$<BOOL:${LATLAB_WERROR}>:-Werror>)
endfunction()
