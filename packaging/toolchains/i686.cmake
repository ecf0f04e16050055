set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_CXX_COMPILER i686-linux-gnu-g++)
# Position-independent code and exact unwind tables would take this agent past 2 MB.
set(CMAKE_CXX_FLAGS_INIT "-fno-pie -fno-asynchronous-unwind-tables")
