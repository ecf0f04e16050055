// What raw samples take: on the link, in the database, and to export.
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/text.h"
#include "core/store/database_thread.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include <SQLiteCpp/SQLiteCpp.h>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

namespace {

/// By the pages that the table and its index take in the file.
double storedBytesPerSample(const Json& run) {
    SQLite::Database database(defaultDatabasePath());
    return database.execAndGet("SELECT sum(pgsize) FROM dbstat WHERE name LIKE 'samples%'")
               .getDouble() /
           run["raw_samples"]["kept"].get<double>();
}

} // namespace

TEST_CASE("raw samples of 4 series at 10 kHz over loopback SSH") {
    const Scratch scratch;
    const RemoteBoard board(scratch);
    const Json run =
        latlabSays({"run", "--json", "--target", "board", "--set", "threads=4", "--interval",
                    "100us", "--duration", "30s", "--set", "keep_samples=all"})
            .json();
    std::printf("Raw samples over SSH: %s of %s samples, in %.2f bytes each\n",
                run["raw_samples"].dump().c_str(), run["total"]["samples"].dump().c_str(),
                storedBytesPerSample(run));
    CHECK(run["total"]["samples"] > 600'000);
    CHECK(run["raw_samples"] == Json{{"kept", run["total"]["samples"]}, {"missing", 0}});
}

TEST_CASE("raw samples of a quiet board in the database") {
    const Scratch scratch;
    const Board board({"--counted"});
    const Json run =
        board.run({"--interval", "499us", "--loops", "100000", "--set", "keep_samples=all"}).json();
    std::printf("Raw samples of the idle counted board: %.2f bytes each (goal: 4)\n",
                storedBytesPerSample(run));
    CHECK(storedBytesPerSample(run) <= 4);
}

TEST_CASE("exporting 100 million raw samples") {
    const Scratch scratch;
    Random random(1);
    Stores store(defaultDatabasePath());
    const std::int64_t id = store.createRun(emptyRun(4));
    for (std::int64_t part = 0; part < 100; ++part) {
        Update update{part, part + 1, part * 25'000'000'000, (part + 1) * 25'000'000'000,
                      std::vector<Tally>(4)};
        update.metrics[samplesDueMetric] = (part + 1) * 1'000'000;
        for (std::int64_t i = 0; i < 1'000'000; ++i) {
            const auto ns = static_cast<std::int64_t>(5000 + random() % 9000);
            update.samples[i % 4].push_back({update.startNs + i / 4 * 100'000 + ns, ns});
        }
        store.append(id, {&update, 1});
    }
    const auto lines = [](const std::string& command, std::string& count) {
        return millisecondsOf([&] {
            count = execute({"sh", "-c", "ulimit -d 65536; " + command + " | wc -l"}).output;
        });
    };
    std::string count;
    const double seqMs = lines("seq 1000000000000 1000099999999", count);
    const double ms = lines(shellWord(built("latlab")) + " export 1 --format samples -o -", count);
    CHECK(count == "100000001\n");
    std::printf("100 million raw samples, within 64 MB of memory: %.1f s, %.1f times seq printing "
                "as many numbers\n",
                ms / 1000, ms / seqMs);
}
