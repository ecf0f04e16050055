// The probe's header and its reader, in one process.
#define LATLAB_PROBE_CYCLES 256
#include "agent/probe/latlab_probe.h"
#include "agent/probe/probe_finder.h"
#include "agent/probe/probe_reader.h"
#include "agent/system/clock.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <thread>

using namespace latlab;
using namespace latlab::agent;
using namespace latlab::test;

namespace {

FoundProbe ownProbe(const std::string& name) {
    for (const FoundProbe& found : findProbes()) {
        if (found.pid == getpid() && found.name == name) {
            return found;
        }
    }
    throw std::runtime_error("the probe was not found");
}

struct OpenProbe {
    explicit OpenProbe(std::int64_t periodNs = 0) {
        REQUIRE(latlab_probe_open(&probe, "unit", periodNs) == 0);
    }
    ~OpenProbe() { latlab_probe_close(&probe); }

    void attach(std::int64_t sinceNs = nowNs()) {
        reader = ProbeReader::of(ownProbe("unit").open(), sinceNs);
        REQUIRE(reader);
    }
    void cycle(std::int64_t dueNs = LATLAB_PROBE_NOT_DUE) {
        latlab_probe_begin_ns(&probe, dueNs);
        latlab_probe_end(&probe);
    }
    ProbeReader::Losses read() {
        return reader->read([this](const ProbeReader::Cycle& cycle) { cycles.push_back(cycle); });
    }

    latlab_probe probe{};
    std::unique_ptr<ProbeReader> reader;
    std::vector<ProbeReader::Cycle> cycles;
};

} // namespace

TEST_CASE("a probe's cycles are read once each from the start of the run on") {
    OpenProbe own(1'000'000);
    const std::int64_t dueNs = nowNs() - 50'000'000;
    own.probe.step = own.probe.head->step = UINT32_MAX - 5; // about to wrap
    own.cycle(dueNs - 1'000'000);
    const std::int64_t startNs = nowNs() + 1;
    sleepNs(1000);
    own.cycle(dueNs);
    own.attach(startNs);
    own.cycle(dueNs + 1'000'000);
    own.cycle(dueNs + 5'000'000);
    latlab_probe_end(&own.probe); // without a begin
    const auto losses = own.read();
    CHECK(losses.overwritten + losses.impossible == 0);
    REQUIRE(own.cycles.size() == 3);
    CHECK(own.cycles[0].dueNs == dueNs);
    CHECK(own.cycles[1].missedPeriods == 0);
    CHECK(own.cycles[2].missedPeriods == 3);

    latlab_probe_begin_ns(&own.probe, dueNs + 6'000'000);
    CHECK(own.reader->pending().value().dueNs == dueNs + 6'000'000);
    latlab_probe_close(&own.probe);
    CHECK(own.reader->isClosed());
    CHECK_FALSE(own.reader->pending());
}

TEST_CASE("a loop that moves its due time past a stall does not hide the stall") {
    constexpr std::int64_t periodNs = 1'000'000;
    OpenProbe own(periodNs);
    own.attach();
    own.cycle(nowNs());
    sleepNs(20 * periodNs);
    own.cycle(nowNs());
    own.read();
    REQUIRE(own.cycles.size() == 2);
    CHECK(own.cycles[1].missedPeriods >= 19);
    CHECK(own.cycles[1].dueNs == own.cycles[0].endNs + periodNs);
}

TEST_CASE("a reader that races a writer accounts for every cycle and tears none") {
    OpenProbe own;
    own.attach();
    constexpr std::int64_t count = 300'000;
    std::atomic<bool> done{false};
    std::jthread writer([&] {
        for (std::int64_t i = 0; i < count; ++i) {
            own.cycle(nowNs());
        }
        done = true;
    });
    std::int64_t overwritten = 0;
    std::int64_t impossible = 0;
    for (bool last = false; !last;) {
        last = done;
        const auto losses = own.read();
        overwritten += losses.overwritten;
        impossible += losses.impossible;
    }
    CHECK(impossible == 0);
    CHECK(std::ssize(own.cycles) + overwritten == count);
    CHECK(std::ranges::all_of(own.cycles,
                              [](const auto& cycle) { return cycle.dueNs <= cycle.beginNs; }));
}

TEST_CASE("a due time from the wall clock or still to come is no sample") {
    OpenProbe own;
    own.attach();
    own.cycle(nowNs(CLOCK_REALTIME));
    own.cycle(nowNs() + 60 * nsPerSecond);
    CHECK(own.read().impossible == 2);
    CHECK(own.cycles.empty());
}

TEST_CASE("whatever is written to a probe's memory gives only possible cycles") {
    Random random(GENERATE(range(0, 10)));
    OpenProbe own(1000);
    own.attach(nowNs() - nsPerSecond);
    auto* words = reinterpret_cast<std::int64_t*>(own.probe.head);
    for (int round = 0; round < 300; ++round) {
        for (int change = 0; change < 200; ++change) {
            const std::array<std::int64_t, 5> values{
                static_cast<std::int64_t>(random()), INT64_MIN, INT64_MAX, -1,
                nowNs() - static_cast<std::int64_t>(random() % 1000)};
            words[random() % (latlab_probe_bytes_(256) / 8)] = values.at(random() % 5);
            own.cycle(nowNs());
        }
        own.read();
        CHECK(own.reader->pending().value_or(ProbeReader::Cycle{1}).fromNs() > 0);
    }
    CHECK(!own.cycles.empty());
    CHECK(std::ranges::all_of(own.cycles, [](const auto& cycle) {
        return cycle.fromNs() > 0 && cycle.beginNs <= cycle.endNs && cycle.endNs <= nowNs();
    }));
}

TEST_CASE("memory that could shrink or has another size is no probe") {
    const Descriptor file(memfd_create(LATLAB_PROBE_PREFIX "forged", MFD_ALLOW_SEALING));
    const latlab_probe_head head{LATLAB_PROBE_MAGIC, 512, 0, 0, 0, 0, {}};
    REQUIRE(write(file.get(), &head, sizeof head) == sizeof head);
    REQUIRE(ftruncate(file.get(), static_cast<off_t>(latlab_probe_bytes_(256))) == 0);
    CHECK_FALSE(ownProbe("forged").open());
    REQUIRE(fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    REQUIRE(ownProbe("forged").open());
    CHECK_FALSE(ProbeReader::of(ownProbe("forged").open(), 0));
}

TEST_CASE("a probe that failed to open does nothing") {
    latlab_probe probe{};
    for (const char* name : {"", "a,b", "a name that has more than 31 bytes"}) {
        CHECK(latlab_probe_open(&probe, name, 0) == EINVAL);
    }
    CHECK(latlab_probe_open(&probe, nullptr, 0) == EINVAL);
    latlab_probe_begin(&probe, nullptr);
    latlab_probe_end(&probe);
    latlab_probe_close(&probe);
    CHECK(probe.step == 0);
}
