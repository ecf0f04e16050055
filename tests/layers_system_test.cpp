// The rules that keep the source in layers.
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the check of the layers passes the source, and fails on a planted cycle") {
    const Scratch scratch;
    const std::string tree = scratch.path("tree");
    std::filesystem::create_directory(tree);
    for (const std::string part : {"/agent", "/core", "/app"}) {
        std::filesystem::copy(LATLAB_SOURCE_DIR + part, tree + part,
                              std::filesystem::copy_options::recursive);
    }
    const Words check{LATLAB_SOURCE_DIR "/.ci/layers", tree};
    CHECK(execute(check).status == 0);
    for (const std::string path : {"core/session/fleet.h", "../store/database.h"}) {
        std::ignore = scratch.write("tree/core/model/planted.h", "#include \"" + path + "\"\n");
        const Outcome outcome = execute(check);
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.errors, has("core/model"));
    }
}

TEST_CASE("no code compares the name of a test or a load") {
    std::vector<std::string> names;
    std::ranges::transform(allTests(), std::back_inserter(names), &TestDescription::name);
    std::ranges::transform(allLoads(), std::back_inserter(names), &LoadDescription::name);
    const std::string quoted = "\"(" + join(names, "|") + ")\"";
    const std::string pattern = R"(\b(test|name|subject|load|mapped\(\)) [=!]= )" + quoted + '|' +
                                quoted + ", &(LoadPlan::name|RunPlan::test)";
    const Scratch scratch;
    const auto search = [&](const Words& paths) {
        return execute(Words{"grep", "-rnE", pattern} + paths).output;
    };
    CHECK_THAT(search({scratch.write("planted.cpp", "if (plan.test == \"wakeup\") {\n")}),
               has("wakeup"));
    CHECK(search({LATLAB_SOURCE_DIR "/agent", LATLAB_SOURCE_DIR "/core", LATLAB_SOURCE_DIR "/app"})
              .empty());
}
