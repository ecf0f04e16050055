#include "agent/loads/load_parameters.h"

namespace latlab::describe {

Parameter loadCpus() {
    return cpuList("housekeeping",
                   "The CPUs that the load may use, such as 0,2-3. By default it stays off those "
                   "that are isolated or that the tuning has freed, as other programs do.");
}

Parameter workerCount() {
    return tried(
        {"1", "4"},
        unset("one per CPU",
              number(key::workers, "Workers", 0, 0, maxCpus,
                     "The number of processes. They are assigned to the CPUs round-robin.")));
}

Parameter busyPercent() {
    return tried({"50"},
                 number(key::percent, "Busy, %", 100, 1, 100,
                        "The fraction of the time that a worker works. It sleeps for the rest."));
}

Parameter sizeInMib(const char* help) {
    return tried({"8", "32", "128"},
                 unset("to suit the target", number(key::size, "Size, MiB", 0, 0, 1 << 20, help)));
}

} // namespace latlab::describe
