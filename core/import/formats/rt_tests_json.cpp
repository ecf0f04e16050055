// The JSON of rt-tests' programs, and that of jitterdebugger, whose threads have the same form.
#include "agent/common/util/text.h"
#include "core/import/formats/oslat.h"
#include "core/import/json_format.h"
#include "core/text/cyclictest_line.h"

#include <QDateTime>
#include <set>

namespace latlab {
namespace {

/// {"histogram": {"5": 4}, "min", "max", "avg"}
SeriesDraft statisticsInJson(ImportJob& job, const Json& thread, std::int64_t unitNs) {
    SeriesDraft series{.stepNs = unitNs,
                       .minNs = job.time(thread.at("min").get<double>(), unitNs),
                       .maxNs = job.time(thread.at("max").get<double>(), unitNs),
                       .meanNs = job.preciseTime(thread.at("avg").get<double>(), unitNs)};
    const Json histogram = thread.value("histogram", Json::object());
    for (const auto& [label, count] : histogram.get_ref<const Json::object_t&>()) {
        const std::int64_t ns = job.time(label, unitNs);
        job.addBin(series, {ns, ns + unitNs, job.count(count.get<double>())});
    }
    std::ranges::sort(series.bins, {}, &Bin::lowerNs);
    return series;
}

/// With buckets that are not whole microseconds, the labels have decimals, and the extremes are in
/// nanoseconds.
SeriesDraft oslatThread(ImportJob& job, const Json& thread) {
    const Json& histogram = thread.at("histogram");
    const std::int64_t unitNs =
        !histogram.empty() && contains(histogram.begin().key(), ".") ? 1 : microsecondNs;
    Json buckets = thread;
    buckets["min"] = buckets["max"] = 0;
    SeriesDraft series = statisticsInJson(job, buckets, microsecondNs);
    series.minNs = job.time(thread.at("min").get<double>(), unitNs);
    series.maxNs = job.time(thread.at("max").get<double>(), unitNs);
    series.info.quantity = "gap";
    settleOslatSeries(series);
    return series;
}

SeriesDraft threadInJson(ImportJob& job, const Json& thread, std::int64_t unitNs, RunDraft& draft) {
    if (thread.contains("freq")) {
        return oslatThread(job, thread);
    }
    const bool isPair = thread.contains("receiver");
    const Json& timed = isPair ? thread.at("receiver") : thread;
    SeriesDraft series = statisticsInJson(job, timed, unitNs);
    series.samples = job.count((isPair                     ? thread.at("sender").at("samples")
                                : thread.contains("count") ? thread.at("count")
                                                           : thread.at("cycles"))
                                   .get<double>());
    series.hasHistogram = !series.bins.empty() || series.samples == 0U;
    series.overflow = *series.samples - std::min(*series.samples, series.binned());
    if (timed.value("timeoutcount", 0.0) > 0) {
        draft.warn("samples-lost", "Some messages did not arrive before pmqtest's timeout.");
    }
    return series;
}

void addThreads(ImportJob& job, const Json& threads, std::int64_t unitNs, RunDraft& draft,
                bool keysAreCpus) {
    std::map<int, SeriesDraft> ordered;
    for (const auto& [key, thread] : threads.get_ref<const Json::object_t&>()) {
        SeriesDraft& series = ordered[job.index(key)] = threadInJson(job, thread, unitNs, draft);
        const double cpu = keysAreCpus ? job.index(key) : thread.value("cpu", -1.0);
        series.info.name = (thread.contains("receiver") ? "Pair " : "Thread ") + key;
        if (cpu >= 0 && cpu < 1e6) {
            series.info.cpu = static_cast<int>(cpu);
            series.info.name = cpuSeries(*series.info.cpu).info.name;
        }
    }
    std::set<std::string> names;
    for (auto& [number, series] : ordered) {
        series.info.name +=
            names.insert(series.info.name).second ? "" : ", thread " + std::to_string(number);
        draft.series.push_back(std::move(series));
    }
}

void noteSystemInJson(const Json& json, RunDraft& draft) {
    noteFacts(json, draft,
              {{"hostname", "/sysinfo/nodename"},
               {"kernel_release", "/sysinfo/release"},
               {"kernel_version", "/sysinfo/version"},
               {"machine", "/sysinfo/machine"},
               {"source_command", "/cmdline:"},
               {"source_command", "/cmdline"}});
    draft.noteStart(textAt(json, "/start_time"));
    const auto moment = [&](const char* pointer) {
        return QDateTime::fromString(QString::fromStdString(textAt(json, pointer)),
                                     Qt::RFC2822Date);
    };
    draft.run.elapsedNs = std::clamp<std::int64_t>(
                              moment("/start_time").secsTo(moment("/end_time")), 0, 1'000'000'000) *
                          1'000'000'000;
}

/// The JSON has cyclictest's settings only in its command line.
void noteCyclictestSettings(const std::string& command, RunDraft& draft) {
    try {
        const Settings settings =
            parseSettings(findTest(draft.run.plan.test), parseCyclictestLine(command).settings);
        if (settings.nsOf(key::distance) == 0) {
            draft.run.plan.settings.set(key::interval, settings.get(key::interval));
        }
        for (SeriesDraft& series : draft.series) {
            series.info.effective.set(key::policy, settings.get(key::policy));
            if (settings.get(key::policy) != "other" && !settings.get(key::prioritySpread)) {
                series.info.effective.set(key::priority, settings.get(key::priority));
            }
        }
    } catch (const Failure&) { // what the lab's timer test cannot do stays unknown
    }
}

void readRtTestsJson(ImportJob& job, const Json& json) {
    const Json& threads = json.at("thread");
    const std::string command = textAt(json, "/cmdline:") + textAt(json, "/cmdline");
    const auto threadsHave = [&](const char* key) {
        return !threads.empty() && threads.front().contains(key);
    };
    const bool isTimer = command.empty() || contains(command, "cyclic");
    RunDraft draft(threadsHave("freq") ? "oslat JSON" : "rt-tests JSON",
                   threadsHave("freq")       ? "noise"
                   : threadsHave("receiver") ? "thread-switch"
                   : isTimer                 ? "timer"
                                             : unknownTest);
    noteSystemInJson(json, draft);
    const std::int64_t unitNs =
        job.unit(json.value("resolution_in_ns", 0.0) != 0 ? 1 : microsecondNs, draft);
    addThreads(job, threads, unitNs, draft, false);
    const QStringList size =
        captures(command, R"(\s(?:-[a-zA-Z]*[hH]|--histo[a-z]+)[ =]*(\d{1,7})\b)");
    const bool hasHistogram = draft.run.plan.traits().matchesCyclictest && !size.isEmpty();
    for (SeriesDraft& series : draft.series) {
        if (hasHistogram) {
            series.scaleEndNs = job.time(size[1].toDouble(), unitNs);
        } else if (threadsHave("receiver")) {
            series.info.quantity = "switch";
        } else if (contains(command, "signaltest")) {
            series.info.quantity = "round_trip";
        }
    }
    draft.checkForStarvation(hasHistogram);
    if (contains(command, "cyclictest")) {
        noteCyclictestSettings(command, draft);
    }
    job.add(std::move(draft));
}

void readJitterdebuggerJson(ImportJob& job, const Json& json) {
    RunDraft draft("jitterdebugger", "timer");
    noteSystemInJson(json, draft);
    // Releases that do not state the resolution have only microseconds.
    const Json::json_pointer resolution("/sysinfo/resolution_in_ns");
    const std::int64_t unitNs =
        job.unit(json.contains(resolution) ? integerFrom(json.at(resolution), 1, 1'000'000)
                                           : job.options.unitNs.value_or(microsecondNs),
                 draft);
    addThreads(job, json.at("cpu"), unitNs, draft, true);
    draft.checkForStarvation(true);
    job.add(std::move(draft));
}

const Registered<JsonFormat> rtTestsJson({"rt-tests' JSON", "/thread", readRtTestsJson});
const Registered<JsonFormat> jitterdebuggerJson({"jitterdebugger", "/cpu", readJitterdebuggerJson});

} // namespace
} // namespace latlab
