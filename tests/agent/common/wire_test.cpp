#include "agent/common/util/line_buffer.h"
#include "agent/common/wire/json.h"
#include "agent/common/wire/wire.h"
#include "core/model/run_request.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("updates cross the wire unchanged") {
    Random random(5);
    for (Update& update : randomUpdates(random, 50, 3)) {
        update.slices[0].merge(tallyOf({-7, 0, 5'000'000'000, 200'000'000'000}));
        const auto back = std::get<Update>(decodeMessage(encodeMessage(update)));
        REQUIRE(back.slices == update.slices);
        REQUIRE(back.events == update.events);
        REQUIRE(std::tie(back.from, back.to, back.startNs, back.endNs) ==
                std::tie(update.from, update.to, update.startNs, update.endNs));
    }
}

TEST_CASE("a plan crosses the wire unchanged") {
    const RunPlan plan = makeRunRequest("timer", {{"interval", "250us"}, {"pinned", "off"}},
                                        {parseLoad("cpu:percent=5")}, "", "")
                             .plan;
    const Request back = decodeRequest(encodeRequest({7, Start{plan}}));
    CHECK(back.id == 7);
    CHECK(std::get<Start>(back.body).plan.settings == plan.settings);
    CHECK(std::get<Start>(back.body).plan.loads == plan.loads);
}

TEST_CASE("unknown fields and message types are ignored") {
    CHECK(std::get<Reply>(decodeMessage(R"({"type":"reply","id":3,"new":[1]})")).id == 3);
    CHECK(std::holds_alternative<Unknown>(decodeMessage(R"({"type":"from the future"})")));
}

TEST_CASE("an update with impossible values is refused") {
    Update update;
    update.to = 1;
    update.slices = {tallyOf({10, 2000})};
    Json json = Json::parse(encodeMessage(update));
    const auto [pointer, value] = GENERATE(
        table<const char*, const char*>({{"/to", "0"},
                                         {"/end_ns", "-1"},
                                         {"/slices/0/bins/0", "8200"},
                                         {"/slices/0/bins/1", "-1"},
                                         {"/slices/0/bins/2", "0"},
                                         {"/slices/0/bins/3", "18446744073709551615"},
                                         {"/slices/0/max", "9"},
                                         {"/slices/0/min", "1.5"},
                                         {"/slices/0/sum", "\"x\""},
                                         {"/slices", "{}"},
                                         {"/ending", R"({"state":"running","metrics":{}})"}}));
    json[Json::json_pointer(pointer)] = Json::parse(value);
    CAPTURE(pointer);
    CHECK(failureOf([&] { decodeMessage(json.dump()); }).id == "protocol-error");
}

TEST_CASE("deep nesting is refused before it takes memory") {
    CHECK_THAT(failureOf([] { decodeMessage(std::string(1'000'000, '[')); }).message,
               has("nested"));
}

TEST_CASE("a very wide message is parsed in linear time") {
    std::string line = R"({"type":"heartbeat","text":"[[[[[[[[[[[[[[[[[[\"[","wide":[{})";
    for (int i = 0; i < 600'000; ++i) { // quadratic work would outlast the test's time-out
        line += ",{}";
    }
    CHECK(std::holds_alternative<Heartbeat>(decodeMessage(line + "]}")));
}

TEST_CASE("lines come out whole wherever the stream is cut") {
    Random random(6);
    std::vector<std::string> lines;
    std::string stream;
    for (int i = 0; i < 300; ++i) {
        stream += lines.emplace_back(random() % 101, static_cast<char>('a' + i % 26)) + '\n';
    }
    LineBuffer buffer(100);
    std::vector<std::string> taken;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
        size = random() % 300;
        buffer.append(std::string_view(stream).substr(at, size));
        while (const auto line = buffer.take()) {
            taken.push_back(*line);
        }
    }
    CHECK(taken == lines);
    buffer.append(std::string(101, 'x'));
    CHECK_THAT(failureOf([&] { buffer.take(); }).message, has("too long"));
}
