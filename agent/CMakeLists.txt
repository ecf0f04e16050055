cmake_minimum_required(VERSION 3.22)
project(LatlabAgent LANGUAGES CXX)
include(project.cmake)

# nlohmann-json is only headers, so a cross build can use the host's. They are copied, because the
# host's whole include folder would shadow the cross compiler's own.
find_path(LATLAB_JSON_DIR nlohmann/json.hpp PATHS /usr/include /usr/local/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(COPY "${LATLAB_JSON_DIR}/nlohmann" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}/include")
find_package(Threads REQUIRED)

function(agent_options target level)
    target_compile_options(${target} PRIVATE
        -ffunction-sections -fdata-sections -fno-math-errno $<$<CONFIG:Release>:${level}>
        $<$<CONFIG:None>:-O1>)
endfunction()

latlab_precompiled(agent_headers ${LATLAB_STANDARD_HEADERS})
agent_options(agent_headers -Os)

# What runs for every sample is built FOR_SPEED, and the rest for size, to keep the file small.
function(agent_layer folder)
    cmake_parse_arguments(arg FOR_SPEED "" "" ${ARGN})
    latlab_layer(agent/${folder} ${arg_UNPARSED_ARGUMENTS})
    latlab_batch(${layer} 0)
    if(arg_FOR_SPEED)
        agent_options(${layer} -O2)
        # Packing two subtractions into a vector takes more instructions than it saves.
        target_compile_options(${layer} PRIVATE -fno-tree-slp-vectorize)
    else()
        agent_options(${layer} -Os)
        target_precompile_headers(${layer} REUSE_FROM agent_headers)
    endif()
endfunction()

agent_layer(common/util FOR_SPEED)
agent_layer(common/stats FOR_SPEED USES agent/common/util)
agent_layer(common/physics FOR_SPEED)
agent_layer(common/catalog USES agent/common/util)
agent_layer(common/wire USES agent/common/catalog agent/common/physics agent/common/stats)
target_include_directories(agent_common_wire SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/include")
agent_layer(common/verdict USES agent/common/wire)

agent_layer(system USES agent/common/wire)
agent_layer(trace FOR_SPEED USES agent/system)
agent_layer(measure FOR_SPEED USES agent/trace agent/common/verdict)
agent_layer(record FOR_SPEED USES agent/measure)
agent_layer(jobs FOR_SPEED USES agent/measure)
agent_layer(pair USES agent/measure)
agent_layer(probe USES agent/measure)
agent_layer(tests FOR_SPEED SELF_REGISTERING USES agent/record agent/jobs agent/pair agent/probe)
agent_layer(loads SELF_REGISTERING USES agent/pair)
agent_layer(spikes USES agent/measure)
agent_layer(survey USES agent/trace)
agent_layer(tune USES agent/system)
agent_layer(run USES agent/tests agent/loads agent/spikes agent/survey agent/tune)
agent_layer(standalone USES agent/run)
agent_layer(monitor USES agent/standalone)

add_executable(latlab-agent main.cpp old_arm_atomics.cpp)
latlab_target(latlab-agent)
agent_options(latlab-agent -Os)
target_link_libraries(latlab-agent PRIVATE agent_monitor Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR MATCHES riscv) # before GCC 13, atomics of one byte are calls
    target_link_libraries(latlab-agent PRIVATE atomic)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm") # a 64-bit kernel may have pages of 16 or 64 KiB
    target_link_options(latlab-agent PRIVATE -Wl,-z,max-page-size=0x10000)
endif()
if(NOT LATLAB_SANITIZE) # a sanitizer is a shared library
    target_link_options(latlab-agent PRIVATE -static -s -Wl,--gc-sections
        # The default message for an uncaught exception would link in a demangler.
        -Wl,--defsym=_ZN9__gnu_cxx27__verbose_terminate_handlerEv=abort)
endif()
