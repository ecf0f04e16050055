#include "agent/loads/load_set.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "agent/loads/workers.h"
#include "agent/system/cpus.h"
#include "agent/system/descendants.h"
#include "agent/system/files.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

std::map<std::string, LoadPreparer>& preparers() {
    static std::map<std::string, LoadPreparer> byName;
    return byName;
}

std::string causeOfDeath(int status, const Gauge& gauge) {
    if (!WIFEXITED(status)) {
        return "It " + describeExit(status) + ".";
    }
    if (gauge.error[0] != 0) {
        return gauge.error.data();
    }
    return WEXITSTATUS(status) == 0 ? "One of its processes was killed." : "It ran out of memory.";
}

} // namespace

RegisteredLoad::RegisteredLoad(int position, LoadDescription load, LoadPreparer prepare) {
    preparers()[load.name] = prepare;
    addToCatalog(position, std::move(load));
}

LoadPlan checkedLoad(const LoadPlan& load) {
    LoadPlan checked{load.name, completeSettings(findLoad(load.name), load.settings)};
    chosenCpus(checked.settings.get(key::cpus));
    return checked;
}

LoadSet::Running::Running(std::string name, LoadJob prepared, const CpuList& cpus,
                          std::int64_t atNs)
    : name(std::move(name)), job(std::move(prepared)), startNs(atNs), readAtNs(atNs),
      progressAtNs(atNs), followedAtNs(atNs), processes("latlab-load", {job.handed.get()}, [&] {
          writeText("/proc/self/oom_score_adj", "1000"); // if memory runs out, kill a load first
          moveTo(cpus);
          reportingErrors(gauge[0], [&] { job.body(gauge[0]); });
      }) {
    job.handed.close();
}

void LoadSet::Running::takeOutput(std::int64_t atNs, Update& update) {
    std::array<char, 4096> block{};
    for (ssize_t size = 0;
         job.output && (size = read(job.output.get(), block.data(), block.size())) > 0;) {
        lines.append({block.data(), static_cast<std::size_t>(size)});
        while (auto line = lines.take()) {
            unfound = line->starts_with("sh: ") && line->ends_with("not found") ? *line : unfound;
            update.events.push_back({atNs, Event::Kind::Output, std::move(*line), {}});
        }
    }
}

void LoadSet::Running::noteProgress(std::int64_t atNs) {
    const std::int64_t lastNs = std::exchange(followedAtNs, atNs);
    if (const std::uint64_t count = gauge[0].done; std::exchange(countFollowed, count) != count) {
        progressAtNs = atNs;
    } else if (atNs - progressAtNs > nsPerSecond) {
        standstillNs += atNs - (lastNs - progressAtNs > nsPerSecond ? lastNs : progressAtNs);
    }
}

void LoadSet::Running::warnIfShort(std::int64_t atNs, Update& update) const {
    constexpr double enough = 0.75;
    const double seconds = static_cast<double>(atNs - startNs) / 1e9;
    if (!unfound.empty()) { // a shell loop can keep the command alive despite this
        update.warn("load-not-started",
                    "The command load needs a program that the target lacks: " + unfound);
    }
    // Expect no rate from a load that was on only briefly, or from a command, which may just wait.
    if ((startNs > 0 && seconds < 1) || job.output) {
        return;
    }
    const double done = static_cast<double>(gauge[0].done) * job.unitsPerCount;
    const double reached = job.wantedRate > 0 ? done / (job.wantedRate * seconds)
                           : job.isSteady ? 1 - static_cast<double>(standstillNs) / 1e9 / seconds
                                          : 1;
    if (gauge[0].done == 0) {
        update.warn("load-not-started",
                    "The " + name + " load had done nothing after " + roundedTime(seconds * 1e9) +
                        ". Check that its CPUs have time for it, and that the run is long enough.");
    } else if (reached < enough) {
        update.warn("load-short", "The " + name + " load reached " +
                                      std::to_string(std::lround(reached * 100)) +
                                      "% of its rate. Lower the rate, or give it "
                                      "CPUs that the other loads leave free.");
    }
}

LoadSet::~LoadSet() {
    Update unsent;
    endAll(0, unsent);
}

void LoadSet::switchOn(const LoadPlan& load, std::int64_t atNs, Update& update) {
    LoadOrder order{checkedLoad(load).settings, {}, m_test.timeout, m_test.startNs};
    const std::string& named = order.settings.get(key::cpus);
    order.cpus = !named.empty()                    ? chosenCpus(named)
                 : load.traits().holdsMeasuredCpus ? m_test.cpus
                                                   : housekeepingCpus();
    LoadJob job = preparers().at(load.name)(order);
    std::int64_t burstNs = job.burstNs;
    double fraction = m_test.realTimeFraction + job.realTimeFraction;
    for (const Running& other : m_running) {
        fraction += other.job.realTimeFraction;
        burstNs += other.job.burstNs;
    }
    if (burstNs > maxBurstNs) {
        throw settingFailure("These stalls together could hold a CPU for more than 100 ms.",
                             "Make them shorter, or one at a time.");
    }
    if (job.realTimeFraction > 0 && fraction > maxRealTimeFraction) {
        throw settingFailure("With these stalls, real-time work would take " +
                                 std::to_string(std::lround(fraction * 100)) +
                                 "% of a CPU, and the limit is 80%.",
                             "Make them shorter or rarer.");
    }
    Settings effective = job.effective;
    effective.set(key::ranOn, formatCpuList(order.cpus));
    effective.values.insert(order.settings.values.begin(), order.settings.values.end());
    const Running& running = m_running.emplace_back(load.name, std::move(job), order.cpus, atNs);
    std::ranges::copy(running.job.warnings, std::back_inserter(update.warnings));
    update.events.push_back({atNs, Event::Kind::LoadOn, load.name, effective});
}

void LoadSet::switchOff(const std::string& name, std::int64_t atNs, Update& update) {
    if (endWhere([&](const Running& load) { return load.name == name; }, atNs, update)) {
        update.events.push_back({atNs, Event::Kind::LoadOff, name, {}});
    }
}

void LoadSet::follow(std::int64_t atNs, Update& update) {
    const auto hasEnded = [&](Running& load) {
        const auto status = load.processes.exitStatus();
        load.takeOutput(atNs, update);
        load.noteProgress(atNs);
        if (status && load.gauge[0].complete) {
            update.events.push_back({atNs, Event::Kind::LoadDone, load.name, {}});
        } else if (status) {
            update.events.push_back({atNs, Event::Kind::LoadDied, load.name, {}});
            update.warn("load-died", "The " + load.name + " load ended by itself after " +
                                         roundedTime(static_cast<double>(atNs)) +
                                         ", and the run continued without it. " +
                                         causeOfDeath(*status, load.gauge[0]));
        }
        return status.has_value();
    };
    endWhere(hasEnded, atNs, update);
}

void LoadSet::startCounting() {
    for (Running& load : m_running) {
        load.countRead = load.gauge[0].done;
    }
}

void LoadSet::noteRates(std::int64_t atNs, Update& update, bool allEnd) {
    std::map<std::string, std::pair<std::int64_t, double>> sums; // start time and work done
    for (Running& load : m_running) {
        const bool isAll = (allEnd || load.ends) && load.readAtNs == load.startNs;
        if (atNs - load.readAtNs > (isAll ? 0 : 400 * nsPerMs)) {
            auto& [sinceNs, amount] = sums.try_emplace(load.name, atNs, 0).first->second;
            const std::uint64_t count = load.gauge[0].done;
            sinceNs = std::min(sinceNs, std::exchange(load.readAtNs, atNs));
            amount += static_cast<double>(count - std::exchange(load.countRead, count)) *
                      load.job.unitsPerCount;
        }
    }
    for (const auto& [name, sum] : sums) {
        update.readings.push_back({std::string(loadReadingPrefix) + name, sum.first, atNs,
                                   sum.second * 1e9 / static_cast<double>(atNs - sum.first)});
    }
}

void LoadSet::endAll(std::int64_t atNs, Update& update) {
    endWhere([](const Running& /*load*/) { return true; }, atNs, update);
}

bool LoadSet::endWhere(const std::function<bool(Running&)>& chosen, std::int64_t atNs,
                       Update& update) {
    std::vector<std::list<Running>::iterator> ending;
    for (auto load = m_running.begin(); load != m_running.end(); ++load) {
        if (chosen(*load)) {
            load->ends = true;
            ending.push_back(load);
        }
    }
    if (ending.empty()) {
        return false;
    }
    noteRates(atNs, update);
    for (const auto& load : ending) { // all at once, so that no load delays the end of another
        if (!load->processes.exitStatus()) {
            load->warnIfShort(atNs, update);
            kill(-load->processes.leader(), load->job.output ? SIGTERM : SIGKILL);
        }
    }
    for (const auto& load : ending) {
        load->processes.waitFor(load->job.output ? 1500 : 0);
        load->takeOutput(atNs, update);
        m_running.erase(load);
    }
    std::vector<pid_t> spared = m_test.processes;
    for (const Running& load : m_running) {
        spared.push_back(load.processes.leader());
    }
    if (const std::vector<pid_t> survivors = endDescendants(spared); !survivors.empty()) {
        update.warn(
            "load-survived",
            "The command left process " + std::to_string(survivors.front()) +
                " running as another user, which the agent may not end. End it on the target, "
                "and run the agent as root in place of using sudo in the command.");
    }
    return true;
}

} // namespace latlab::agent
