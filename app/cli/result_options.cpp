// The options of the subcommands that list, compare, import and export runs.
#include "agent/common/util/text.h"
#include "app/cli/option_definitions.h"
#include "app/cli/terminal.h"
#include "core/analysis/references.h"
#include "core/export/export_format.h"
#include "core/import/import.h"

namespace latlab::cli {

void addListOptions(CLI::App& runs, Options& options) {
    RunFilter& filter = options.results.filter;
    addValue(runs, "--search", filter.search, "TEXT",
             "Only runs with all these words in their line or notes");
    addValue(runs, "--on", filter.target, "TARGET", "Only runs on this target");
    addValue(runs, "--test", filter.test, "NAME", "Only runs of this test");
    addValue(runs, "--kernel", filter.kernel, "RELEASE", "Only runs on this kernel release");
    addValue(runs, "--tag", filter.tag, "TAG", "Only runs with this tag");
}

void addCompareOptions(CLI::App& compare, Options& options) {
    addValue(compare, "RUN", options.results.inputs, "",
             "Two to 16 ids or UUIDs; the first is the baseline")
        ->required();
}

void addImportOptions(CLI::App& command, Options& options) {
    ResultOptions& results = options.results;
    addValue(command, "FILE", results.inputs, "", "Files; - or none for standard input");
    addValue(command, "--unit", results.unit, "UNIT",
             "ns, us, ms or s, for a file that does not state its unit");
    addChoice(command, "--format", results.format, {"samples", "bins", "latency-box"},
              "The layout of a table of numbers, if it is ambiguous");
    addChoice(command, "--decimal", results.decimalMark, {"point", "comma"},
              "A table's decimal mark, if 1.250 or 1,250 could be either number");
    addRepeated(
        command, "--column", results.columns, "COLUMN",
        "A table's column of latencies, by its title or its number from 1; may be repeated");
    addValue(command, "--name", options.name, "TEXT", "The run's name (default: the file's name)");
    addRepeated(command, "--tag", results.tags, "TAG", "A tag for the runs; may be repeated");
    addValue(command, "--deadline", options.deadline, "TIME",
             "Exit with 1 if a sample is later than this");
    command.footer(
        wrapped("The format is detected from the content: " + join(importFormatNames(), "; ") +
                    "; and tables of samples or of bins, such as CSV. Any may be "
                    "gzipped. If one file is refused, none is imported.",
                0));
}

void addExportOptions(CLI::App& command, Options& options) {
    ResultOptions& results = options.results;
    addValue(command, "RUN", results.inputs, "",
             "Ids or UUIDs; a plot or a report of several compares them")
        ->required();
    addValue(command, "-o,--output", options.output, "FILE", "The file; - for standard output")
        ->required();
    addValue(command, "--format", results.format, "NAME",
             "One of those below (default: by the file's extension)");
    const auto text = [&](const char* name, std::string& value, const char* type,
                          const char* help) {
        return addValue(command, name, value, type, help)->group("Plots");
    };
    text("--plot", results.plot, "", "What to draw (default: histogram)")
        ->check(CLI::IsMember({"histogram", "tail", "timeline", "osadl", "spike"}));
    text("--size", results.size, "WxH", "In pixels (default: 1920x1080 at 144 DPI)");
    text("--dpi", results.dpi, "N", "Pixels per inch, which sets the size on paper");
    text("--title", results.title, "TEXT", "The title (default: the run's name)");
    text("--reference", results.reference, "ID", "Mark published results, from the list below");
    const auto flag = [&](const char* name, bool& value, const char* help) {
        command.add_flag(name, value, help)->group("Plots");
    };
    flag("--linear", results.linear, "A linear latency axis for the histogram");
    flag("--normalised,--normalized", results.normalised, "Fractions instead of counts");
    flag("--stacked", results.stacked, "Each run's histogram above the next");
    flag("--dark", results.dark, "For a dark slide");
    command.callback([&options] { options.draws = true; });
    command.footer([] {
        TextTable formats{{"Formats:", "", ""}};
        for (const ExportFormatInfo& info : exportFormats) {
            formats.push_back({info.name, std::string(".") + info.extension, info.title});
        }
        std::string footer = tableText(formats, 3) + "\nPublished results:\n";
        for (const Reference& reference : allReferences()) {
            footer += reference.id + '\n' + wrapped(reference.credit, 4);
        }
        return footer;
    });
}

} // namespace latlab::cli
