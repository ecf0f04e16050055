#include "app/cli/result_options.h"

#include "agent/protocol/text.h"
#include "app/cli/terminal.h"
#include "core/analysis/references.h"
#include "core/export/export_format.h"
#include "core/import/import.h"

namespace latlab::cli {

void addListOptions(CLI::App& runs, Options& options) {
    RunFilter& filter = options.results.filter;
    runs.add_option("--search", filter.search,
                    "Only runs with all these words in their line or notes")
        ->type_name("TEXT");
    runs.add_option("--on", filter.target, "Only runs on this target")->type_name("TARGET");
    runs.add_option("--test", filter.test, "Only runs of this test")->type_name("NAME");
    runs.add_option("--kernel", filter.kernel, "Only runs on this kernel release")
        ->type_name("RELEASE");
    runs.add_option("--tag", filter.tag, "Only runs with this tag")->type_name("TAG");
}

void addCompareOptions(CLI::App& compare, Options& options) {
    compare
        .add_option("RUN", options.results.inputs,
                    "Two to 16 ids or UUIDs; the first is the baseline")
        ->type_name("")
        ->required();
}

void addImportOptions(CLI::App& command, Options& options) {
    ResultOptions& results = options.results;
    command.add_option("FILE", results.inputs, "Files; - or none for standard input")
        ->type_name("");
    command.add_option("--unit", results.unit, "ns, us, ms or s, for a file that does not tell")
        ->type_name("UNIT");
    command
        .add_option("--format", results.format, "For a table of bare numbers that could be either")
        ->check(CLI::IsMember({"samples", "bins", "latency-box"}));
    command
        .add_option("--decimal", results.decimalMark,
                    "A table's decimal mark, if 1.250 or 1,250 could be either number")
        ->check(CLI::IsMember({"point", "comma"}));
    command
        .add_option(
            "--column", results.columns,
            "A table's column of latencies, by its title or its number from 1; may be repeated")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    command.add_option("--name", options.name, "In place of the file's name")->type_name("TEXT");
    command.add_option("--tag", results.tags, "A tag for the runs; may be repeated")
        ->type_name("TAG")
        ->allow_extra_args(false);
    command
        .add_option("--deadline", options.deadline,
                    "Judge the runs, and exit with 1 if a sample is later")
        ->type_name("TIME");
    command.footer(wrapped("The content tells the format: " + join(importFormatNames(), "; ") +
                               "; and tables of samples or of bins, such as CSV. Any may be "
                               "gzipped. If one file is refused, none is imported.",
                           0));
}

void addExportOptions(CLI::App& command, Options& options) {
    ResultOptions& results = options.results;
    command
        .add_option("RUN", results.inputs,
                    "Ids or UUIDs; a plot or a report of several compares them")
        ->type_name("")
        ->required();
    command.add_option("-o,--output", options.output, "The file; - for standard output")
        ->type_name("FILE")
        ->required();
    command
        .add_option("--format", results.format,
                    "One of those below (default: by the file's extension)")
        ->type_name("NAME");
    const auto text = [&](const char* name, std::string& value, const char* type,
                          const char* help) {
        return command.add_option(name, value, help)->type_name(type)->group("Plots");
    };
    text("--plot", results.plot, "", "What to draw (default: histogram)")
        ->check(CLI::IsMember({"histogram", "tail", "timeline", "osadl", "spike"}));
    text("--size", results.size, "WxH", "In pixels (default: 1920x1080 at 144 DPI)");
    text("--dpi", results.dpi, "N", "Pixels to the inch, which sets the size on paper");
    text("--title", results.title, "TEXT", "In place of the run's name");
    text("--reference", results.reference, "ID", "Mark published figures, from those below");
    command.add_flag("--linear", results.linear, "A linear latency axis for the histogram")
        ->group("Plots");
    command.add_flag("--normalised,--normalized", results.normalised, "Shares in place of counts")
        ->group("Plots");
    command.add_flag("--stacked", results.stacked, "Each run's histogram above the next")
        ->group("Plots");
    command.add_flag("--dark", results.dark, "For a dark slide")->group("Plots");
    command.footer([] {
        TextTable formats{{"Formats:", "", ""}};
        for (const ExportFormatInfo& info : exportFormats) {
            formats.push_back({info.name, std::string(".") + info.extension, info.title});
        }
        std::string footer = tableText(formats, 3) + "\nPublished figures:\n";
        for (const Reference& reference : allReferences()) {
            footer += reference.id + '\n' + wrapped(reference.credit, 4);
        }
        return footer;
    });
}

} // namespace latlab::cli
