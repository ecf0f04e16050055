// The tests and loads that exist. Each describes itself in its own file under agent/tests or
// agent/loads. Other code asks for its traits, and never compares its name.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/common/util/facts.h"
#include "agent/common/util/failure.h"

#include <optional>

namespace latlab {

/// The fraction of a CPU above which the agent refuses real-time work.
inline constexpr double maxRealTimeFraction = 0.8;
/// The longest time that real-time work may hold a CPU without a pause.
inline constexpr std::int64_t maxBurstNs = 100'000'000;

/// What a test times.
struct TimedPath {
    std::string quantity; ///< Such as "latency".
    std::string from;     ///< Words that follow "from".
    std::vector<std::string> between;
    std::string to;
    std::string otherEnd{}; ///< Words that follow "or to", if a second series ends sooner.
};

/// How a test gets its samples. This decides how to check that it measured for the whole run.
enum class Sampling {
    Periodic,   ///< Each series gets a sample in every cycle.
    Stimulated, ///< Like Periodic, but the peer starts each cycle.
    GapsOnly,   ///< Only a delay above the threshold is a sample.
    Recorded,   ///< The user's tasks give samples on whichever CPUs they wake.
    Probed,     ///< The user's loop gives samples at its own pace.
    Jobs        ///< Each thread of the user's program gets series, and a deadline of its own.
};

/// What the sentence under a result reports beyond the statistics that all tests share.
enum class Summary {
    None,
    Periods,
    HandlerLatency,
    FirmwareInterrupts,
    NoiseFraction,
    MutexWaits,
    PageFaults,
    Falls,
    WorstTask,
    LoopStages,
    LostPackets,
    Findings
};

struct TestTraits {
    Sampling sampling = Sampling::Periodic;
    Summary summary = Summary::None;
    bool isDefault = false;
    bool matchesCyclictest = false;
    bool timesPeriods = false;       ///< Its cycles are timer periods, and overruns count as such.
    bool spins = false;              ///< It polls the clock, so its samples are not cycles.
    bool needsPeer = false;          ///< It takes a second machine.
    bool usesOneCpu = false;         ///< It uses only the first of the chosen CPUs.
    bool canBeExplained = false;     ///< Samples are one task's waits; adds the explain settings.
    bool canBeMonitored = false;     ///< By "latlab-agent monitor".
    bool deadlineCoversWork = false; ///< The deadline applies to the end of the setting "work".
    bool asksDevice = false;         ///< It sends to an address or a port that the user names.
    bool isOneWay =
        false; ///< Its samples are the packets of many streams, and not a loop's cycles.
    bool sendsFrames = false; ///< The window animates them, so each update is urgent.
    /// Why a target with these facts cannot run it. The settings may be empty.
    std::optional<Failure> (*whyUnavailable)(const Facts&, const Settings&) = nullptr;

    /// Whether its samples are the cycles of loops, so that misses can come in a row.
    [[nodiscard]] bool hasCycles() const {
        return !spins && !isOneWay && sampling != Sampling::GapsOnly &&
               sampling != Sampling::Recorded;
    }
};

struct TestDescription : Description {
    TimedPath timed;
    TestTraits traits{};
};

struct LoadTraits {
    bool holdsMeasuredCpus = false; ///< Other loads stay on the housekeeping CPUs by default.
    bool needsDesktop = false;      ///< The lab's computer sends or receives its traffic.
    bool runsCommand = false;       ///< A file from elsewhere must not start this load.
};

struct LoadDescription : Description {
    std::string rateUnit; ///< What its achieved rate counts.
    LoadTraits traits{};
};

/// These are called before main. A lower position comes first in the lists.
void addToCatalog(int position, TestDescription test);
void addToCatalog(int position, LoadDescription load);

const std::vector<TestDescription>& allTests();
const std::vector<LoadDescription>& allLoads();
const TestDescription& defaultTest();

/// These throw a failure that lists the known names.
const TestDescription& findTest(std::string_view name);
const LoadDescription& findLoad(std::string_view name);

/// Null for an unknown name, which a run from a later release may have.
const TestDescription* testNamed(std::string_view name);
const LoadDescription* loadNamed(std::string_view name);

/// The names of the tests that have the trait.
std::vector<std::string> testsWith(bool TestTraits::*trait);

/// An unknown name has the default traits.
TestTraits traitsOfTest(std::string_view name);
LoadTraits traitsOfLoad(std::string_view name);

/// The test name of an imported run whose file does not name its test.
inline constexpr const char* unknownTest = "unknown";

/// The frequency for a period, rounded because an RTC accepts only whole hertz.
std::int64_t hertzOf(Nanoseconds period);

} // namespace latlab
