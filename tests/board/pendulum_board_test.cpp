// The pendulum's scenes on real kernels. A busy host can topple any pole on a board with two CPUs,
// so these tests assert on the falls that the scene causes. The benchmarks count the others.
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome sceneOn(const std::string& board, const std::string& scene, const std::string& duration) {
    return latlabSays({"run", "--json", "--target", "practice/" + board, "--test", "pendulum",
                       "--set", "scene=" + scene, "--set", "twin=on", "--duration", duration});
}

} // namespace

TEST_CASE("only the mutex's protocol, or the kernel, decides whether a pole stands", "[long]") {
    const Scratch scratch;
    const Json inversion = sceneOn("rt/counted", "inversion", "8s").json()["metrics"];
    CHECK(inversion["falls_a"] == 0);
    CHECK(inversion["falls_b"] >= 2);
    CHECK(sceneOn("rt/counted", "kernels", "8s").json()["metrics"]["falls"] == 0);
    CHECK(sceneOn("full/counted", "kernels", "8s").json()["metrics"]["falls_a"] >= 2);
    const Outcome refused = sceneOn("rt/counted", "affinity", "8s");
    CHECK(refused.status == 3);
    CHECK_THAT(refused.output, has("needs two CPUs") && has("practice board"));
}

TEST_CASE("the untuned twin falls in each scene on a board with two CPUs", "[long]") {
    const Scratch scratch;
    for (const char* scene : {"priority", "memory", "affinity"}) {
        CAPTURE(scene);
        CHECK(sceneOn("rt/two-cpus", scene, "10s").json()["metrics"]["falls_b"] >= 2);
    }
}
