// Output of related tools that holds no latencies, or none that make a run. Much of it could be
// mistaken for a table of numbers.
#include "core/import/format.h"

namespace latlab {
namespace {

using Unreadable = Registered<UnreadableFormat>;

const Unreadable kernelTrace({"a kernel trace", R"(^# tracer: \w)",
                              "Import a summary of it, such as rtla's or hwlatdetect's."});
const Unreadable perfSched({"a report of perf sched",
                            R"(Runtime ms\W+Switches|wait time\W+sch delay)",
                            "Record wake-ups with the lab's wakeup test."});
const Unreadable hackbench({"output of hackbench", R"(^Running in (process|threaded) mode with)",
                            "It is a load, and measures no latency."});
const Unreadable piStress({"output of pi_stress",
                           "Starting PI Stress Test|Total inversion performed",
                           "It measures no latency."});
const Unreadable queuelat({"output of queuelat",
                           R"(^\[\d+ - \d+\] = \d+|Target CPU is|^Min loop time)",
                           "Save its samples as CSV."});
const Unreadable rtMigrate({"output of rt-migrate-test", R"(^Iter:(\s+\d+)+\s*$|^Parent pid: \d)",
                            "Save its samples as CSV."});
const Unreadable rtaiPreempt({"output of RTAI's preempt test", R"(RTH\|.*jit fast)",
                              "Import the output of RTAI's latency test."});
const Unreadable xenomaiSwitchTest({"output of Xenomai's switchtest", R"(RTH\|.*ctx switches)",
                                    "It counts context switches, and measures no latency."});
const Unreadable rtlaAnalysis({"rtla's analysis of one wake-up", "hit stop tracing",
                               "Include the table that rtla prints above it."});
const Unreadable ping({"output of ping", R"(^\d+ bytes from .* time=)",
                       "Save the round trips as CSV, or use the lab's external test."});

} // namespace
} // namespace latlab
