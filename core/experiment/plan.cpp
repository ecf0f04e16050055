#include "core/experiment/plan.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

/// "idle", "scheduler" or "memory+disk". A command may itself contain a plus sign.
void addLoads(std::vector<std::string>& loads, const std::string& level) {
    if (level == "idle" || level == "none") {
        return;
    }
    bool inCommand = false;
    for (const std::string& part : split(level, '+')) {
        if (inCommand) {
            loads.back() += '+' + part;
        } else {
            loads.emplace_back(trimmed(part));
        }
        inCommand = inCommand || contains(part, "run=");
    }
}

} // namespace

Factor::Kind Factor::kind() const {
    const bool isSwitch = std::ranges::all_of(
        levels, [](const std::string& level) { return level == "off" || level == "on"; });
    if (key == "test" || key == "load" || key == "target") {
        return key == "test" ? Kind::Test : key == "load" ? Kind::Load : Kind::Target;
    }
    if (key == "boot" || key == "kernel") {
        return Kind::Boot;
    }
    if (key == "preempt" || (key == "preemption" && !isSwitch)) {
        return Kind::Preemption;
    }
    if (key == "priority" || key == "memory-lock") {
        return key == "priority" && !isSwitch ? Kind::Setting : Kind::OwnFix;
    }
    return key == allFixes || std::ranges::count(allCheckTexts(), key, &CheckText::id) > 0
               ? Kind::Fix
               : Kind::Setting;
}

Factor parseFactor(std::string_view text) {
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw usageFailure("bad-factor", inQuotes(text) + " is not of the form KEY=A,B.",
                           "Try policy=other,fifo.");
    }
    Factor factor{printable(trimmed(text.substr(0, equals))), {""}};
    int depth = 0;
    for (const char letter : text.substr(equals + 1)) {
        depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
        if (letter == ',' && depth == 0) {
            factor.levels.emplace_back();
        } else {
            factor.levels.back() += letter;
        }
    }
    for (std::string& level : factor.levels) {
        std::string_view inner = trimmed(level);
        if (inner.starts_with('[') && inner.ends_with(']')) {
            inner = trimmed(inner.substr(1, inner.size() - 2));
        }
        level = printable(inner);
    }
    return factor;
}

std::string levelsText(const Factor& factor) {
    const auto bracketed = [](const std::string& level) {
        return level.find_first_of(",[") == std::string::npos ? level : '[' + level + ']';
    };
    return join(transformed(factor.levels, bracketed), ",");
}

bool ExperimentPlan::varies(const std::string& key) const {
    return std::ranges::count(factors, key, &Factor::key) > 0;
}

bool ExperimentPlan::changesTarget() const {
    return findsTuning() || !appliedFixes.empty() ||
           std::ranges::any_of(factors, &Factor::changesTarget);
}

bool ExperimentPlan::reboots() const {
    return std::ranges::count(factors, Factor::Kind::Boot, &Factor::kind) > 0;
}

std::vector<std::string> ExperimentPlan::targets() const {
    const auto varied = std::ranges::find(factors, "target", &Factor::key);
    std::vector<std::string> names = varied == factors.end() ? std::vector{target} : varied->levels;
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

std::string ExperimentPlan::targetAt(const Levels& levels) const {
    const auto varied = std::ranges::find(factors, "target", &Factor::key);
    return varied == factors.end() ? target
                                   : varied->levels.at(levels.at(varied - factors.begin()));
}

std::vector<Levels> ExperimentPlan::combinations() const {
    std::vector<Levels> all{{}};
    for (const Factor& factor : factors) {
        for (const Levels& start : std::exchange(all, {})) {
            for (std::size_t level = 0; level < factor.levels.size(); ++level) {
                all.emplace_back(start).push_back(level);
            }
        }
    }
    return all;
}

std::string ExperimentPlan::label(const Levels& levels) const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < factors.size(); ++i) {
        if (!findsTuning() || levels.at(i) == 1) {
            parts.push_back(factors[i].key +
                            (findsTuning() ? "" : '=' + factors[i].levels.at(levels.at(i))));
        }
    }
    return parts.empty() ? "no fix" : join(parts, ", ");
}

RunRequest ExperimentPlan::requestAt(const Levels& levels, TypedSettings overrides,
                                     const CpuList& cpus) const {
    Preset preset = base;
    for (std::size_t i = 0; i < factors.size(); ++i) {
        const std::string& key = factors[i].key;
        const std::string& level = factors[i].levels.at(levels.at(i));
        const Factor::Kind kind = factors[i].kind();
        if (kind == Factor::Kind::Setting) {
            overrides.emplace(key, level);
        } else if (kind == Factor::Kind::OwnFix && key == "priority") {
            overrides.emplace("policy", level == "on" ? "fifo" : "other");
        } else if (kind == Factor::Kind::OwnFix) {
            overrides.emplace("mlockall", level);
        } else if (kind == Factor::Kind::Test) {
            preset.test = level;
        } else if (kind == Factor::Kind::Load && !seeksLoad) {
            addLoads(preset.loads, level);
        } else if (kind == Factor::Kind::Load && levels[i] > 0) { // in place of the reference
            preset.loads = split(level, '+');
        }
    }
    const TestDescription& test = findTest(preset.test);
    if ((varies("idle-states") || varies("governor")) && test.has(key::dmaLatency)) {
        preset.settings.emplace("dma_latency", "off"); // the request would hide their effect
    }
    if (!cpus.empty() && test.has(key::cpus)) {
        preset.settings.emplace("cpus", formatCpuList(cpus));
    }
    return preset.request(overrides);
}

Nanoseconds ExperimentPlan::lengthAt(const Levels& levels) const {
    return lengthOf(requestAt(levels));
}

Nanoseconds lengthOf(const RunRequest& request) {
    const Settings& settings = request.plan.settings;
    const double cyclesNs =
        static_cast<double>(settings.valueOr(key::loops, 0)) *
        static_cast<double>(settings.nsOf(key::interval) + settings.nsOf(key::window));
    return Nanoseconds(settings.nsOf(key::duration) +
                       static_cast<std::int64_t>(std::min(cyclesNs, 1e17)));
}

Requirement leftOpenBy(const ExperimentPlan& plan, const Requirement& requirement) {
    if (plan.varies("target")) {
        return {};
    }
    Requirement open = requirement.leftOpenBy(plan.base);
    if (plan.varies("load")) { // or "idle" would not be idle
        open.loads.clear();
    }
    if (plan.varies("test")) { // a period suits only the timer test
        open.interval.clear();
        open.allowedMisses.clear();
    }
    open.neededIrqs = requirement.neededIrqs;
    open.devices = requirement.devices;
    return open;
}

ExperimentPlan withRequirement(ExperimentPlan plan, const Requirement& requirement) {
    const Requirement open = leftOpenBy(plan, requirement);
    plan.base = open.appliedTo(plan.base);
    plan.neededIrqs = open.neededIrqs;
    plan.devices = open.devices;
    return plan;
}

} // namespace latlab
