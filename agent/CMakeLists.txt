cmake_minimum_required(VERSION 3.22)
project(LatlabAgent LANGUAGES CXX)
include(project.cmake)

# nlohmann-json is only headers, so a cross build can use the host's. They are copied, because the
# host's whole include folder would shadow the cross compiler's own.
find_path(LATLAB_JSON_DIR nlohmann/json.hpp PATHS /usr/include /usr/local/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(COPY "${LATLAB_JSON_DIR}/nlohmann" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}/include")
find_package(Threads REQUIRED)

# What runs for every sample is built for speed, and the rest for size, to keep the file small.
add_library(latlab_protocol_loops OBJECT
    protocol/balancer.cpp
    protocol/cart_pole.cpp
    protocol/kernel_text.cpp
    protocol/line_buffer.cpp
    protocol/tally.cpp
    protocol/text.cpp)

add_library(latlab_protocol STATIC
    $<TARGET_OBJECTS:latlab_protocol_loops>
    protocol/availability.cpp
    protocol/catalog.cpp
    protocol/catalog_loads.cpp
    protocol/catalog_outside.cpp
    protocol/catalog_tests.cpp
    protocol/catalog_tracing.cpp
    protocol/common_parameters.cpp
    protocol/evidence.cpp
    protocol/json.cpp
    protocol/messages.cpp
    protocol/parameters.cpp
    protocol/run_file.cpp
    protocol/spike.cpp
    protocol/spike_json.cpp
    protocol/tuning_json.cpp
    protocol/typed_plan.cpp
    protocol/units.cpp
    protocol/verdict.cpp
    protocol/wire_messages.cpp
    protocol/wire_requests.cpp)
target_compile_options(latlab_protocol PRIVATE $<$<CONFIG:Release>:-Os>)
target_include_directories(latlab_protocol SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/include")
if(NOT PROJECT_IS_TOP_LEVEL) # the lab links it too
    set_target_properties(latlab_protocol latlab_protocol_loops PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

add_library(latlab_agent_loops OBJECT
    measure/counters.cpp
    measure/hardware.cpp
    measure/inversion.cpp
    measure/irq.cpp
    measure/jitter.cpp
    measure/metronome.cpp
    measure/noise.cpp
    measure/page_fault.cpp
    measure/pendulum.cpp
    measure/spike_notes.cpp
    measure/switch.cpp
    measure/timer.cpp
    measure/traced.cpp
    measure/wakeup.cpp
    record/sections.cpp
    record/wakeup_events.cpp
    record/wakeup_matcher.cpp
    trace/records.cpp)
target_link_libraries(latlab_agent_loops PUBLIC latlab_protocol)
# Packing two subtractions into a vector takes more instructions than it saves.
target_compile_options(latlab_agent_loops PRIVATE -fno-tree-slp-vectorize)

add_library(latlab_agent_parts STATIC
    $<TARGET_OBJECTS:latlab_agent_loops>
    alone/lone_run.cpp
    alone/plan_options.cpp
    alone/result_file.cpp
    alone/run_totals.cpp
    load/cache.cpp
    load/command.cpp
    load/cpu.cpp
    load/crew.cpp
    load/disk.cpp
    load/interrupts.cpp
    load/load_set.cpp
    load/memory.cpp
    load/network.cpp
    load/process.cpp
    load/scheduler.cpp
    load/stall.cpp
    measure/measuring_thread.cpp
    measure/pendulum_steering.cpp
    measure/test_plan.cpp
    measure/thread_plan.cpp
    measure/worker.cpp
    monitor/exposition.cpp
    monitor/monitor.cpp
    monitor/monitor_options.cpp
    pair/answer_ledger.cpp
    pair/device.cpp
    pair/ends.cpp
    pair/external.cpp
    pair/gpio_line.cpp
    pair/rtp.cpp
    pair/serial_line.cpp
    pair/stream.cpp
    pair/udp_end.cpp
    probe/probe.cpp
    probe/probe_finder.cpp
    probe/probe_news.cpp
    probe/probe_reader.cpp
    record/named_tasks.cpp
    record/ready_tasks.cpp
    record/task_choice.cpp
    run/busy_lock.cpp
    run/conditions.cpp
    run/connection.cpp
    run/cpu_watch.cpp
    run/errand.cpp
    run/line_stream.cpp
    run/measurement.cpp
    run/replay.cpp
    run/reporter.cpp
    run/run_record.cpp
    run/state_folder.cpp
    run/supervisor.cpp
    run/update_log.cpp
    spikes/counter_witness.cpp
    spikes/event_decoder.cpp
    spikes/excerpt.cpp
    spikes/spike_watch.cpp
    spikes/trace_witness.cpp
    survey/program.cpp
    survey/sources.cpp
    survey/survey.cpp
    survey/trials.cpp
    system/clock.cpp
    system/cpus.cpp
    system/cpusets.cpp
    system/descendants.cpp
    system/facts.cpp
    system/files.cpp
    system/limit_advice.cpp
    system/login.cpp
    system/mounts.cpp
    system/periodic_rtc.cpp
    system/process.cpp
    system/residency.cpp
    system/scheduling.cpp
    system/threads.cpp
    trace/instance.cpp
    trace/ring.cpp
    trace/symbols.cpp
    trace/trace_pipe.cpp
    trace/tracing.cpp
    tune/affinities.cpp
    tune/file_knob.cpp
    tune/free_cpus_knob.cpp
    tune/held_trials.cpp
    tune/irq_knob.cpp
    tune/journal.cpp
    tune/knobs.cpp
    tune/shield_knob.cpp
    tune/thread_knobs.cpp
    tune/tuner.cpp)
target_link_libraries(latlab_agent_parts PUBLIC latlab_protocol Threads::Threads)
target_compile_options(latlab_agent_parts PRIVATE $<$<CONFIG:Release>:-Os>)

add_executable(latlab-agent main.cpp system/old_arm_atomics.cpp)
target_link_libraries(latlab-agent PRIVATE latlab_agent_parts)
if(CMAKE_SYSTEM_PROCESSOR MATCHES riscv) # before GCC 13, atomics of one byte are calls
    target_link_libraries(latlab-agent PRIVATE atomic)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm") # a 64-bit kernel may have pages of 16 or 64 KiB
    target_link_options(latlab-agent PRIVATE -Wl,-z,max-page-size=0x10000)
endif()
if(NOT LATLAB_SANITIZE) # a sanitizer is a shared library
    target_link_options(latlab-agent PRIVATE -static -s -Wl,--gc-sections
        # The usual last words of an uncaught exception would bring in a demangler.
        -Wl,--defsym=_ZN9__gnu_cxx27__verbose_terminate_handlerEv=abort)
endif()

foreach(target latlab_protocol latlab_protocol_loops latlab_agent_loops latlab_agent_parts latlab-agent)
    latlab_target(${target})
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections -fno-math-errno)
endforeach()
