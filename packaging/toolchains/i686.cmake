set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_CXX_COMPILER i686-linux-gnu-g++)
# Position-independent code, exact unwind tables and padded data would make this agent the largest by far.
# A frame pointer makes both the code and the tables shorter.
set(CMAKE_CXX_FLAGS_INIT "-fno-pie -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -malign-data=abi")
