# What the whole project and a lone agent build share: the version, the language and the warnings.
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

# Nearly all of the compiler's time goes into library headers, so the files of a folder are compiled
# several at a time. Their file-local names must therefore differ.
function(latlab_unify target)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^[a-z_]+/[a-z_]+\\.cpp$")
    foreach(source ${sources})
        cmake_path(GET source PARENT_PATH folder)
        math(EXPR count_${folder} "0${count_${folder}} + 1")
        math(EXPR batch "(${count_${folder}} - 1) / 10")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(latlab_target target)
    latlab_unify(${target})
    cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
    target_include_directories(${target} PRIVATE "${root}")
    target_compile_definitions(${target} PRIVATE
        LATLAB_VERSION="${LATLAB_VERSION}" _FILE_OFFSET_BITS=64 _TIME_BITS=64)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
        -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2
        # GCC 12 reports impossible overlaps inside std::string (its bug 105329).
        $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-psabi>
        $<$<BOOL:${LATLAB_WERROR}>:-Werror>)
endfunction()

# The probe's header promises plain C99.
function(latlab_c_target target)
    set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion
        $<$<BOOL:${LATLAB_WERROR}>:-Werror>)
endfunction()
