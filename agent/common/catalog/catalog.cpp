#include "agent/common/catalog/catalog.h"

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/catalog/explain_parameters.h"
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/text.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

template <typename Entry> struct Catalog {
    std::vector<Entry> entries;
    std::multiset<int> positions;

    static Catalog& instance() {
        static Catalog catalog;
        return catalog;
    }

    void add(int position, Entry entry) {
        const auto added = positions.insert(position);
        entries.insert(entries.begin() + std::distance(positions.begin(), added), std::move(entry));
    }

    [[nodiscard]] const Entry* named(std::string_view name) const {
        const auto found = std::ranges::find(entries, name, &Entry::name);
        return found == entries.end() ? nullptr : &*found;
    }

    [[nodiscard]] const Entry& find(std::string_view name, const std::string& kind) const {
        if (const Entry* entry = named(name)) {
            return *entry;
        }
        std::vector<std::string> known;
        std::ranges::transform(entries, std::back_inserter(known), &Entry::name);
        throw usageFailure("unknown-" + kind,
                           "There is no " + kind + " named " + inQuotes(name) + ".",
                           "Choose from: " + join(known, ", ") + ".");
    }
};

} // namespace

void addToCatalog(int position, TestDescription test) {
    if (test.traits.hasCycles()) {
        test.parameters.push_back(allowMissesParameter());
    }
    test.parameters.push_back(keepSamplesParameter());
    if (test.traits.canBeExplained) {
        std::ranges::copy(explainParameters(), std::back_inserter(test.parameters));
    }
    Catalog<TestDescription>::instance().add(position, std::move(test));
}

void addToCatalog(int position, LoadDescription load) {
    Catalog<LoadDescription>::instance().add(position, std::move(load));
}

const std::vector<TestDescription>& allTests() {
    return Catalog<TestDescription>::instance().entries;
}

const std::vector<LoadDescription>& allLoads() {
    return Catalog<LoadDescription>::instance().entries;
}

const TestDescription& defaultTest() {
    return *std::ranges::find_if(allTests(), &TestTraits::isDefault, &TestDescription::traits);
}

const TestDescription* testNamed(std::string_view name) {
    return Catalog<TestDescription>::instance().named(name);
}

const LoadDescription* loadNamed(std::string_view name) {
    return Catalog<LoadDescription>::instance().named(name);
}

const TestDescription& findTest(std::string_view name) {
    return Catalog<TestDescription>::instance().find(name, "test");
}

const LoadDescription& findLoad(std::string_view name) {
    return Catalog<LoadDescription>::instance().find(name, "load");
}

std::vector<std::string> testsWith(bool TestTraits::*trait) {
    std::vector<std::string> names;
    for (const TestDescription& test : allTests()) {
        if (test.traits.*trait) {
            names.push_back(test.name);
        }
    }
    return names;
}

TestTraits traitsOfTest(std::string_view name) {
    const TestDescription* test = testNamed(name);
    return test != nullptr ? test->traits : TestTraits();
}

LoadTraits traitsOfLoad(std::string_view name) {
    const LoadDescription* load = loadNamed(name);
    return load != nullptr ? load->traits : LoadTraits();
}

std::int64_t hertzOf(Nanoseconds period) {
    return std::max<std::int64_t>((std::chrono::seconds(1) + period / 2) / period, 1);
}

} // namespace latlab
