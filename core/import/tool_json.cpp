// JSON documents: those of rt-tests, of jitterdebugger, of OSADL's farm and of the lab itself.
#include "agent/protocol/json.h"
#include "agent/protocol/text.h"
#include "core/analysis/verdict.h"
#include "core/import/readers.h"
#include "core/lab/run_labels.h"

#include <QDateTime>
#include <climits>

namespace latlab {
namespace {

std::string textAt(const Json& json, const char* pointer) {
    const Json::json_pointer path(pointer);
    return json.contains(path) && json.at(path).is_string() ? textFrom(json.at(path)) : "";
}

void noteFacts(const Json& json, RunDraft& draft,
               std::initializer_list<std::pair<const char*, const char*>> facts) {
    for (const auto& [name, pointer] : facts) {
        if (std::string text = textAt(json, pointer); !text.empty()) {
            draft.run.facts[name] = std::move(text);
        }
    }
}

/// {"histogram": {"5": 4}, "cycles" or "count", "min", "max", "avg", "cpu"}
SeriesDraft threadInJson(ImportJob& job, const Json& thread, std::int64_t unitNs) {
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
    if (thread.contains("freq")) {
        settleOslatSeries(series);
        return series;
    }
    series.samples =
        job.count(thread.at(thread.contains("count") ? "count" : "cycles").get<double>());
    series.hasHistogram = !series.bins.empty() || series.samples == 0U;
    series.overflow = *series.samples - std::min(*series.samples, series.binned());
    return series;
}

void readThreadsJson(ImportJob& job, const Json& json) {
    const bool isJitterdebugger = !json.contains("thread");
    const Json& threads = json.at(isJitterdebugger ? "cpu" : "thread");
    const bool isOslat = !threads.empty() && threads.front().contains("freq");
    const std::string command = textAt(json, "/cmdline:") + textAt(json, "/cmdline");
    const bool isTimer = isJitterdebugger || command.empty() || contains(command, "cyclic");
    RunDraft draft(isJitterdebugger ? "jitterdebugger"
                   : isOslat        ? "oslat JSON"
                                    : "rt-tests JSON",
                   isOslat   ? "noise"
                   : isTimer ? "timer"
                             : "unknown");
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
    // A flag in rt-tests, and a length in jitterdebugger, whose older releases have only the
    // default.
    std::optional<std::int64_t> statedNs =
        json.value("resolution_in_ns", 0.0) != 0 ? 1 : microsecondNs;
    if (const Json::json_pointer resolution("/sysinfo/resolution_in_ns"); isJitterdebugger) {
        statedNs = json.contains(resolution) ? integerFrom(json.at(resolution), 1, 1'000'000)
                                             : job.options.unitNs.value_or(microsecondNs);
    }
    const std::int64_t unitNs = job.unit(statedNs, draft);
    const QStringList size =
        captures(command, R"(\s(?:-[a-zA-Z]*[hH]|--histo[a-z]+)[ =]*(\d{1,7})\b)");
    std::map<int, SeriesDraft> ordered;
    for (const auto& [key, thread] : threads.get_ref<const Json::object_t&>()) {
        SeriesDraft& series = ordered[job.index(key)] = threadInJson(job, thread, unitNs);
        const double cpu = isJitterdebugger ? job.index(key) : thread.value("cpu", -1.0);
        series.info = cpu >= 0 && cpu < 1e6 ? cpuSeries(static_cast<int>(cpu)).info : series.info;
        if (!size.isEmpty() && !isOslat) {
            series.scaleEndNs = job.time(size[1].toDouble(), unitNs);
        }
    }
    for (auto& [number, series] : ordered) {
        const auto sameName = [&name = series.info.name](const SeriesDraft& other) {
            return other.info.name == name;
        };
        if (!series.info.name.empty() && std::ranges::any_of(draft.series, sameName)) {
            series.info.name += ", thread " + std::to_string(number);
        }
        draft.series.push_back(std::move(series));
    }
    job.add(std::move(draft));
}

/// "cores" holds the axis and then an array for each core. Overflows are not recorded.
void readOsadlJson(ImportJob& job, const Json& json) {
    RunDraft draft("OSADL dataset", "timer");
    noteFacts(json, draft,
              {{"hostname", "/system/hostname"},
               {"kernel_release", "/kernel/version"},
               {"cmdline", "/kernel/cmdline"},
               {"cpu_model", "/processor/type"},
               {"source_command", "/condition/cyclictest"}});
    draft.noteStart(textAt(json, "/timestamps/origin"));
    const Json condition = json.value("condition", Json::object());
    if (const std::int64_t intervalNs = job.time(condition.value("interval", 0.0), microsecondNs);
        intervalNs > 0) {
        draft.run.plan.settings.values["interval"] = Nanoseconds(intervalNs);
        draft.run.elapsedNs = std::llround(std::clamp(
            condition.value("cycles", 0.0) * static_cast<double>(intervalNs), 0.0, 1e18));
    }
    if (const std::string load = textAt(json, "/condition/load"); !load.empty()) {
        draft.run.notes = "Load, by the file: " + load;
    }
    const Json& latency = json.at("latency");
    const Json& cores = latency.at("cores");
    const std::int64_t unitNs = job.unit(unitNamed(textAt(latency, "/granularity")), draft);
    job.requireSeriesCount(cores.size() - 1);
    for (std::size_t core = 1; core < cores.size(); ++core) {
        SeriesDraft& series = draft.series.emplace_back(cpuSeries(static_cast<int>(core) - 1));
        if (cores.at(core).size() != cores.at(0).size()) {
            throw std::invalid_argument("a core's histogram is not as long as the axis");
        }
        series.stepNs = unitNs;
        for (std::size_t i = 0; i < cores.at(0).size(); ++i) {
            const std::int64_t ns = job.time(cores.at(0).at(i).get<double>(), unitNs);
            job.addBin(series, {ns, ns + unitNs, job.count(cores.at(core).at(i).get<double>())});
        }
        if (latency.contains("maxima")) {
            series.maxNs = job.time(latency.at("maxima").at(core - 1).get<double>(), unitNs);
        }
    }
    job.add(std::move(draft));
}

SeriesDraft ownSeriesInJson(ImportJob& job, const Json& json) {
    const auto optional = [&](const char* key, auto convert) {
        const Json value = json.value(key, Json());
        return value.is_null() ? std::nullopt : std::optional(convert(value.get<double>()));
    };
    const auto count = [&](double value) { return job.count(value); };
    const auto time = [&](double value) { return job.time(value, 1); };
    const auto precise = [&](double value) { return job.preciseTime(value, 1); };
    SeriesDraft series{
        .info = {textFrom(json.at("key")), textFrom(json.at("name")), textFrom(json.at("quantity")),
                 optional("cpu",
                          [&](double cpu) { return static_cast<int>(job.count(cpu) % INT_MAX); }),
                 settingsFrom(json.at("in_force"))},
        .hasHistogram = json.contains("histogram"),
        .overflow = optional("overflows", count),
        .samples = count(json.at("samples").get<double>()),
        .missedPeriods = optional("missed_periods", count),
        .minNs = optional("min_ns", time),
        .maxNs = optional("max_ns", time),
        .meanNs = optional("mean_ns", precise),
        .deviationNs = optional("stddev_ns", precise),
        .maxIsLowerBound = json.value("max_is_lower_bound", false),
        .extremesPrevail = true};
    if (series.hasHistogram) {
        const Json& histogram = json.at("histogram");
        for (const Json& bin : histogram.at("bins")) {
            job.addBin(series, {time(bin.at(0).get<double>()), time(bin.at(1).get<double>()),
                                count(bin.at(2).get<double>())});
        }
        series.stepNs = integerFrom(histogram.at("resolution_ns"), 1, 1'000'000'000'000);
        series.underflow = count(histogram.at("underflows").get<double>());
        series.scaleEndNs = time(histogram.at("end_ns").get<double>());
    }
    return series;
}

/// An imported run has no loads, events or metrics. What those showed to be missing from its
/// evidence stays with it as warnings.
void keepGaps(const Json& json, Run& run) {
    Run whole = run;
    whole.deadline.reset();
    whole.origin = textFrom(json.at("origin"));
    whole.plan.loads = listFrom(json.value("loads", Json::array()), loadFrom);
    whole.events = listFrom(json.value("events", Json::array()), eventFrom, 2 * maxNotes);
    whole.metrics = metricsFrom(json.value("metrics", Json::object()));
    const std::vector<std::string> known = gapIdsOf(run);
    for (const EvidenceGap& gap : gapsIn(whole.evidence())) {
        if (std::ranges::count(known, gap.id) == 0) {
            run.warnings.push_back({gap.id, gap.message});
        }
    }
}

void readOwnJson(ImportJob& job, const Json& json) {
    RunDraft draft("Latency Lab JSON", printable(textFrom(json.at("test")), 40));
    Run& run = draft.run;
    run.facts.merge(factsFrom(json.at("facts")));
    if (textFrom(json.at("origin")) != "imported" || run.facts.contains("source_time")) {
        draft.noteStart(textFrom(json.at("started_at")));
    }
    run.name = printable(textFrom(json.at("name")), 196);
    run.tags = listFrom(json.value("tags", Json::array()), textFrom);
    run.notes = checkedNotes(json.value("notes", ""));
    run.plan.settings = settingsFrom(json.at("settings"));
    run.inForce = settingsFrom(json.at("in_force"));
    run.elapsedNs =
        json.at("elapsed_ns").is_null() ? 0 : integerFrom(json.at("elapsed_ns"), 0, INT64_MAX / 4);
    run.warnings = listFrom(json.at("warnings"), warningFrom);
    run.state = stateNamed(textFrom(json.at("state"))).value_or(RunState::Running);
    run.state = run.state == RunState::Running ? RunState::Interrupted : run.state;
    if (!json.at("deadline_ns").is_null()) {
        run.deadline = Nanoseconds(integerFrom(json.at("deadline_ns"), 1));
    }
    job.requireSeriesCount(json.at("series").size(), maxSeries);
    for (const Json& series : json.at("series")) {
        draft.series.push_back(ownSeriesInJson(job, series));
    }
    job.add(std::move(draft));
    keepGaps(json, job.runs.back().run);
}

void readDocument(ImportJob& job, const Json& json) {
    if (json.contains("thread") || json.contains("cpu")) {
        readThreadsJson(job, json);
    } else if (json.contains(Json::json_pointer("/latency/cores"))) {
        readOsadlJson(job, json);
    } else if (json.contains("series")) {
        readOwnJson(job, json);
    } else if (json.is_array() && !json.empty()) {
        for (const Json& item : json) {
            readDocument(job, item);
        }
    } else {
        job.lines.refuse(
            "this JSON is not from cyclictest, oslat, jitterdebugger, OSADL or Latency Lab",
            "Save a list of samples as CSV.", "unknown-format");
    }
}

/// From the current line to the bracket that closes its first.
std::string documentText(Lines& lines) {
    std::string text;
    int depth = 0;
    do {
        const std::string_view line = lines.text();
        bool inString = false;
        for (std::size_t i = 0; i < line.size(); ++i) {
            const char c = line[i];
            inString = inString != (c == '"');
            i += inString && c == '\\' ? 1 : 0;
            depth += !inString && (c == '{' || c == '[') ? 1 : 0;
            if (!inString && (c == '}' || c == ']') && --depth == 0 &&
                trimmed(line.substr(i + 1)).find_first_of("{[,") != 0) {
                return text.append(line.substr(0, i + 1));
            }
        }
        if (text.append(line).append("\n").size() > maxLineBytes) {
            lines.refuse("the JSON document is larger than 32 MiB", "Split it.", "file-too-large");
        }
    } while (lines.next());
    lines.refuseCut("it ends inside a JSON document");
}

} // namespace

bool beginsJson(std::string_view line) {
    return !captures(line, R"(^\s*(?:\[\s*)?(?:\{\s*(?:"|$)|(?<=\[)\s*$))").isEmpty();
}

void readJson(ImportJob& job) {
    while (job.lines.next()) {
        if (!beginsJson(job.lines.text())) {
            continue;
        }
        const std::size_t firstLine = job.lines.number();
        const std::string text = documentText(job.lines);
        try {
            readDocument(job, parseBounded(text));
        } catch (const Failure&) {
            throw;
        } catch (const Json::parse_error& error) {
            const auto before =
                std::string_view(text).substr(0, error.byte > 0 ? error.byte - 1 : 0);
            job.lines.refuse("this is not valid JSON", {}, "bad-file",
                             firstLine +
                                 static_cast<std::size_t>(std::ranges::count(before, '\n')));
        } catch (const std::exception& error) {
            job.lines.refuse("the JSON document that begins here is not as its tool writes it: " +
                                 jsonProblem(error),
                             {}, "bad-file", firstLine);
        }
    }
}

std::string jsonProblem(const std::exception& error) {
    const std::string_view text = error.what(); // "[json.exception.out_of_range.403] key ..."
    return printable(text.starts_with('[') ? text.substr(text.find(' ') + 1) : text, 120);
}

} // namespace latlab
