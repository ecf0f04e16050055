#include "agent/protocol/text.h"
#include "core/import/readers.h"
#include "core/lab/run_labels.h"

#include <algorithm>
#include <array>

namespace latlab {
namespace {

struct Signature {
    const char* pattern;
    void (*read)(ImportJob&);
    const char* alsoNeeded = ""; ///< On any line.
};

/// A line that matches, anywhere in the head of a file, names its format. Earlier ones come first.
constexpr std::array<Signature, 11> signatures{{
    {R"(LATLAB-RUN \d+\s*$|LATLAB:[0-9a-f]{8}\{)", readLoneRuns},
    {R"(^\s*\{\s*"format":\s*"latlab")", readArchive},
    {R"((?i)^(?=.*run.samples)(?=.*max.is.lower.bound).{100})", readOwnCsv},
    {R"re(^\s*(?:[{\[].*)?"(?:thread|cpu|latency|series|uuid|sysinfo|checks|format)"\s*:\s*[{\["])re",
     readJson},
    {R"(# Histogram\W*$)", readCyclictest, R"(\d{6}(\W+\d|\W*$)|cpu_dma_latency)"},
    {R"(# Max Latencies:|T: ?\d+ \( *\d+\).* C: *\d|^ *\d+: +\d+: +-?\d+ *$|^Thread \d+ Interval: )",
     readCyclictest},
    {R"(# RTLA (?:timerlat|osnoise) hist|^\W*(?:Index)?\W+(?:IRQ|Thr|CPU)-\d{3}\b)", readRtla},
    {R"(^\W*oslat V |^\W*(?:Core|core_i):\W+\d)", readOslat},
    {R"(^\W*hwlatdetect: +test duration|^\W*ts: [\d.]+, inner:)", readHwlatdetect},
    {R"(RT[DHS]\||-lat min\||^\W*== Sampling period:)", readXenomai},
    {R"(#Minimum latency: |#Total samples: )", readLatencyHist},
}};

auto readerFor(const Lines& lines) {
    const auto first = std::ranges::find_if(
        lines.head(), [](const std::string& line) { return !trimmed(line).empty(); });
    if (first == lines.head().end()) {
        throw usageFailure("empty-file", inQuotes(lines.name()) + " is empty.",
                           "Check that the tool wrote its results there.");
    }
    const auto inHead = [&](const char* pattern) {
        return std::ranges::any_of(lines.head(), [&](const std::string& line) {
            return !captures(line, pattern).isEmpty();
        });
    };
    for (const auto& [pattern, read, alsoNeeded] : signatures) {
        if (inHead(pattern) && inHead(alsoNeeded)) {
            return read;
        }
    }
    return beginsJson(*first) ? readJson : readTable;
}

} // namespace

std::vector<WholeRun> importRuns(ImportSource source, const ImportOptions& options) {
    ImportJob job(std::move(source), options);
    readerFor(job.lines)(job);
    if (job.runs.empty()) {
        job.lines.refuseCut("it ends before any result");
    }
    std::size_t position = 0;
    for (WholeRun& whole : job.runs) {
        Run& run = whole.run;
        const std::string part =
            " (" + std::to_string(++position) + " of " + std::to_string(job.runs.size()) + ')';
        if (run.name.empty() || !options.name.empty()) {
            run.name = printable(options.name.empty() ? job.lines.name() : options.name, 170) +
                       (job.runs.size() > 1 ? part : "");
        }
        run.tags.insert(run.tags.end(), options.tags.begin(), options.tags.end());
        run.tags = parseTags(join(run.tags, ","));
        run.deadline = options.deadline ? options.deadline : run.deadline;
    }
    return std::move(job.runs);
}

bool optionsCanSettle(const std::string& id) {
    return id == "unit-assumed" || id == "layout-assumed" || id == "unit-unknown" ||
           id == "layout-unknown";
}

} // namespace latlab
