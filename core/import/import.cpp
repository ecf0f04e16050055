#include "agent/common/util/text.h"
#include "core/import/json_format.h"
#include "core/import/table.h"
#include "core/model/run_labels.h"

#include <QScopeGuard>
#include <set>

namespace latlab {
namespace {

/// The number of the first line in the head that matches, or zero.
std::size_t lineMatching(const Lines& lines, const char* pattern) {
    const auto found = std::ranges::find_if(lines.head(), [&](const std::string& line) {
        return matches(withPlainBlanks(line.substr(0, 4000)), pattern);
    });
    return found == lines.head().end() ? 0 : found - lines.head().begin() + 1;
}

/// The file's formats of the earliest rank, in the order in which they begin.
std::vector<TextFormat> formatsIn(const Lines& lines) {
    std::multimap<std::pair<TextFormat::Rank, std::size_t>, TextFormat> found;
    for (const TextFormat& format : Registered<TextFormat>::all()) {
        if (const std::size_t line = lineMatching(lines, format.signature);
            line > 0 && lineMatching(lines, format.alsoNeeded) > 0 &&
            (format.unless == nullptr || lineMatching(lines, format.unless) == 0)) {
            found.insert({{format.rank, line}, format});
        }
    }
    std::vector<TextFormat> formats;
    for (const auto& [place, format] : found) {
        if (format.rank == found.begin()->second.rank &&
            std::ranges::count(formats, format.read, &TextFormat::read) == 0) {
            formats.push_back(format);
        }
    }
    return formats;
}

void readBinary(ImportJob& job) {
    for (const BinaryFormat& format : Registered<BinaryFormat>::all()) {
        if (format.matches(job.lines.bytes())) {
            format.read(job);
            return;
        }
    }
    throw usageFailure("unknown-format", inQuotes(job.lines.name()) + " is not text.",
                       "Give a tool's own output, plain or gzipped. Unpack an archive. Save a "
                       "spreadsheet as CSV, and UTF-16 with a byte-order mark.");
}

void readText(ImportJob& job) {
    Lines& lines = job.lines;
    if (lineMatching(lines, R"(\S)") == 0) {
        throw usageFailure("empty-file", inQuotes(lines.name()) + " is empty.",
                           "Check that the tool wrote its results there.");
    }
    const std::vector<TextFormat> formats = formatsIn(lines);
    for (const TextFormat& format : formats) {
        if (formats.size() > 1 && !lines.rewind()) {
            lines.refuse("the file is long, and has results of both " +
                             std::string(formats[0].name) + " and " + std::string(formats[1].name),
                         "Put each tool's output into a file of its own.", "bad-file",
                         lineMatching(lines, formats[1].signature));
        }
        if (format.rank == TextFormat::Rank::Tool) {
            lines.makeBlanksPlain();
        }
        format.read(job);
    }
    if (!formats.empty()) {
        return;
    }
    for (const UnreadableFormat& format : Registered<UnreadableFormat>::all()) {
        if (const std::size_t line = lineMatching(lines, format.signature); line > 0) {
            lines.refuse("this is " + std::string(format.name) + ", which the lab cannot import",
                         format.advice, "unknown-format", line);
        }
    }
    readTable(job, findTable(lines, job.options.decimalComma));
}

} // namespace

std::vector<WholeRun> importRuns(ImportSource source, const ImportOptions& options,
                                 ImportQuestions* questions) {
    ImportJob job(std::move(source), options);
    const auto handOver = qScopeGuard([&] {
        if (questions != nullptr) {
            *questions = std::move(job.questions);
        }
    });
    if (job.lines.isText()) {
        readText(job);
    } else {
        readBinary(job);
    }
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
        if (!options.columns.empty() && !job.questions.table) {
            run.warnings.push_back(
                {"column-not-used",
                 "The file is not a table, so the column that was given has no effect."});
        }
        run.deadline = options.deadline ? options.deadline : run.deadline;
    }
    return std::move(job.runs);
}

std::vector<std::string> importFormatNames() {
    std::set<std::string> names;
    for (const TextFormat& format : Registered<TextFormat>::all()) {
        if (format.rank != TextFormat::Rank::Document) {
            names.emplace(format.name);
        }
    }
    for (const JsonFormat& format : Registered<JsonFormat>::all()) {
        names.emplace(format.name);
    }
    return {names.begin(), names.end()};
}

} // namespace latlab
