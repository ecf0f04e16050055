// Typed keys for settings. These are the ones that several files use. A key that only one test or
// load uses is declared in that one's file.
#pragma once

#include "agent/common/util/units.h"

#include <cstdint>

namespace latlab {

template <typename T> struct Key {
    const char* name;

    operator std::string_view() const { return name; }
};

namespace key {

// Settings that the user can give to a test or a load.
inline constexpr Key<std::string> address{"address"};
inline constexpr Key<std::string> allowMisses{"allow_misses"};
inline constexpr Key<Nanoseconds> onlyPeriod{"only_period"};
inline constexpr Key<std::string> baud{"baud"};
inline constexpr Key<std::int64_t> bytes{"bytes"};
inline constexpr Key<std::string> clock{"clock"};
inline constexpr Key<std::string> cpus{"cpus"};
inline constexpr Key<Nanoseconds> delay{"delay"};
inline constexpr Key<std::string> device{"device"};
inline constexpr Key<std::string> direction{"direction"};
inline constexpr Key<Nanoseconds> distance{"distance"};
inline constexpr Key<bool> dmaLatency{"dma_latency"};
inline constexpr Key<Nanoseconds> duration{"duration"};
inline constexpr Key<bool> explain{"explain"};
inline constexpr Key<Nanoseconds> explainAbove{"explain_above"};
inline constexpr Key<bool> explainFunctions{"explain_functions"};
inline constexpr Key<bool> explainStacks{"explain_stacks"};
inline constexpr Key<bool> explainStop{"explain_stop"};
inline constexpr Key<bool> fallback{"fallback"};
inline constexpr Key<std::string> folder{"folder"};
inline constexpr Key<Nanoseconds> hold{"hold"};
inline constexpr Key<bool> inherit{"inherit"};
inline constexpr Key<Nanoseconds> interval{"interval"};
inline constexpr Key<std::string> keepSamples{"keep_samples"};
inline constexpr Key<std::string> kind{"kind"};
inline constexpr Key<std::string> launch{"launch"};
inline constexpr Key<std::string> link{"link"};
inline constexpr Key<std::string> listen{"listen"};
inline constexpr Key<bool> loopback{"loopback"};
inline constexpr Key<std::int64_t> loops{"loops"};
inline constexpr Key<bool> mlockall{"mlockall"};
inline constexpr Key<bool> ordinary{"ordinary"};
inline constexpr Key<std::string> peer{"peer"};
inline constexpr Key<std::string> peerCpu{"peer_cpu"};
inline constexpr Key<std::int64_t> percent{"percent"};
inline constexpr Key<Nanoseconds> period{"period"};
inline constexpr Key<bool> pinned{"pinned"};
inline constexpr Key<std::int64_t> pole{"pole"};
inline constexpr Key<std::string> policy{"policy"};
inline constexpr Key<std::int64_t> port{"port"};
inline constexpr Key<std::int64_t> priority{"priority"};
inline constexpr Key<bool> prioritySpread{"priority_spread"};
inline constexpr Key<std::int64_t> rate{"rate"};
inline constexpr Key<std::string> run{"run"};
inline constexpr Key<Nanoseconds> runtime{"runtime"};
inline constexpr Key<std::string> scene{"scene"};
inline constexpr Key<bool> sections{"sections"};
inline constexpr Key<bool> sensors{"sensors"};
inline constexpr Key<std::int64_t> size{"size"};
inline constexpr Key<std::string> sleep{"sleep"};
inline constexpr Key<std::string> source{"source"};
inline constexpr Key<std::int64_t> streams{"streams"};
inline constexpr Key<std::string> tasks{"tasks"};
inline constexpr Key<std::int64_t> threads{"threads"};
inline constexpr Key<Nanoseconds> threshold{"threshold"};
inline constexpr Key<Nanoseconds> timeout{"timeout"};
inline constexpr Key<Nanoseconds> trim{"trim"};
inline constexpr Key<bool> twin{"twin"};
inline constexpr Key<Nanoseconds> width{"width"};
inline constexpr Key<Nanoseconds> window{"window"};
inline constexpr Key<Nanoseconds> work{"work"};
inline constexpr Key<std::int64_t> workers{"workers"};

// Settings that only the agent sets, in events and among the effective settings.
inline constexpr Key<Nanoseconds> deadline{"deadline"};
inline constexpr Key<std::string> executable{"executable"};
inline constexpr Key<std::string> explainedBy{"explained_by"};
inline constexpr Key<Nanoseconds> latency{"latency"};
inline constexpr Key<std::string> ranOn{"ran_on"};
inline constexpr Key<bool> silent{"silent"};
inline constexpr Key<Nanoseconds> stall{"stall"};
inline constexpr Key<Nanoseconds> stallEnd{"stall_end"};
inline constexpr Key<std::int64_t> tid{"tid"};
inline constexpr Key<std::int64_t> token{"token"};

} // namespace key

} // namespace latlab
