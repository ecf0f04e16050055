# Builds latlab-agent-ARCH for each other architecture whose cross compiler is installed. The usual
# ones go into bin. The rarer ones are built only for the packages.
include(ExternalProject)

add_custom_target(agents)
add_custom_target(more_agents)
add_dependencies(agents latlab-agent)

# Adds the agent to the target `group`, and its file to the list named `files`.
function(latlab_cross_agent name group files folder)
    set(toolchain "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/toolchains/${name}.cmake")
    set(host "${CMAKE_SYSTEM_PROCESSOR}")
    include("${toolchain}") # its variables stay inside this function
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL host)
        return()
    endif()
    string(COMPARE EQUAL ${group} more_agents is_rare)
    find_program(LATLAB_COMPILER_${name} "${CMAKE_CXX_COMPILER}")
    if(NOT LATLAB_COMPILER_${name})
        if(NOT is_rare)
            message(WARNING "There will be no agent for ${name} boards: ${CMAKE_CXX_COMPILER} is missing.")
        endif()
        return()
    endif()
    file(MAKE_DIRECTORY "${folder}")
    ExternalProject_Add(agent_${name}
        SOURCE_DIR "${PROJECT_SOURCE_DIR}/agent"
        PREFIX "${PROJECT_BINARY_DIR}/cross/${name}"
        CMAKE_ARGS
            "-DCMAKE_TOOLCHAIN_FILE=${toolchain}"
            "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}"
            "-DLATLAB_WERROR=${LATLAB_WERROR}"
        BUILD_ALWAYS ON
        EXCLUDE_FROM_ALL ${is_rare}
        INSTALL_COMMAND "${CMAKE_COMMAND}" -E copy_if_different <BINARY_DIR>/bin/latlab-agent
            "${folder}/latlab-agent-${name}")
    add_dependencies(${group} agent_${name})
    set(${files} ${${files}} "${folder}/latlab-agent-${name}" PARENT_SCOPE)
endfunction()

foreach(name x86_64 aarch64 armhf)
    latlab_cross_agent(${name} agents LATLAB_AGENTS "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
foreach(name i686 armel riscv64)
    latlab_cross_agent(${name} more_agents LATLAB_MORE_AGENTS "${PROJECT_BINARY_DIR}/cross")
endforeach()
