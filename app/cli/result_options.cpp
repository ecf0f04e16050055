// The options of the subcommands that list, label, compare, import and export runs.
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

void addRenameOptions(CLI::App& command, Options& options) {
    addValue(command, "RUN", options.run, "", "Its id or UUID")->required();
    addValue(command, "NAME", options.name, "", "The new name")->required();
}

void addTagOptions(CLI::App& command, Options& options) {
    addValue(command, "RUN", options.run, "", "Its id or UUID")->required();
    addValue(command, "TAG", options.results.tags, "", "One or more tags")->required();
    command.add_flag("--remove", options.clears, "Remove these tags");
}

void addAnnotateOptions(CLI::App& command, Options& options) {
    addValue(command, "RUN", options.run, "", "Its id or UUID")->required();
    addValue(command, "TEXT", options.name, "", "The text to add");
    command.add_flag("--clear", options.clears, "Remove the earlier notes");
}

void addDeleteOptions(CLI::App& command, Options& options) {
    addValue(command, "RUN", options.results.inputs, "", "Ids or UUIDs")->required();
    command.add_flag("--yes", options.yes, "Do not ask first");
}

void addFigureOptions(CLI::App& command, Options& options, const std::vector<std::string>& names) {
    using Kind = app::FigureSetting::Kind;
    for (const app::FigureSetting& setting : app::figureSettings()) {
        const std::string name = setting.name;
        if (!names.empty() && std::ranges::count(names, name) == 0) {
            continue;
        }
        const std::string flags = "--" + name +
                                  (name == "normalised" ? ",--normalized"
                                   : name == "colour"   ? ",--color"
                                                        : "");
        app::TypedFigure& typed = options.results.figure;
        CLI::Option* option = nullptr;
        if (setting.kind == Kind::Flag) { // --dark=false turns off what a figure file turns on
            option = command.add_flag_function(
                flags,
                [&typed, name](std::int64_t count) { typed[name].assign(count > 0 ? 1 : 0, "on"); },
                setting.help);
        } else if (setting.kind == Kind::List) {
            option = command
                         .add_option_function<std::vector<std::string>>(
                             flags, [&typed, name](const auto& values) { typed[name] = values; },
                             setting.help + std::string("; may be repeated"))
                         ->allow_extra_args(false)
                         ->type_name(setting.value);
        } else {
            option =
                command
                    .add_option_function<std::string>(
                        flags, [&typed, name](const std::string& value) { typed[name] = {value}; },
                        setting.help)
                    ->type_name(setting.value);
        }
        if (setting.kind == Kind::Choice) { // parseFigure checks it, and takes more spellings
            option->check(CLI::Validator([](const std::string&) { return std::string(); },
                                         '{' + join(setting.choices, ",") + '}'));
        }
        option->group(names.empty() ? setting.group : "Options");
    }
}

void addCompareOptions(CLI::App& compare, Options& options) {
    addValue(
        compare, "RUN", options.results.inputs, "",
        "Two to 16 ids or UUIDs; the first is the baseline. tag:NAME or 3,4,5 stands for several")
        ->required();
    addFigureOptions(compare, options, {"series", "label", "threshold"});
    ResultOptions& results = options.results;
    CLI::Option* gate = compare.add_flag("--gate", results.gate,
                                         "Exit with 1 if the second is worse than the first, 0 if "
                                         "it is not, and 5 if that cannot be told");
    addValue(compare, "--tolerance", results.tolerance, "PERCENT",
             "How much worse it may be (default: 10%)")
        ->needs(gate);
    addChoice(compare, "--figure", results.statistic, {"p99", "p999", "max"},
              "The one statistic to gate on (default: both p99 and max)");
    compare.get_option("--figure")->needs(gate);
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
    addValue(
        command, "RUN", results.inputs, "",
        "Ids or UUIDs; a plot or a report of several compares them (default: those of --figure)");
    addValue(command, "-o,--output", options.output, "FILE", "The file; - for standard output")
        ->required();
    addValue(command, "--format", results.format, "NAME",
             "One of those below (default: by the file's extension)");
    addValue(command, "--fall", results.fall, "N",
             "A pendulum's fall, counted from 1: an animation as .gif, or its frames as .png, .svg "
             "or .pdf");
    addValue(command, "--figure", results.figureFile, "FILE",
             "Saved settings, which the options below override")
        ->group("Figure");
    addFigureOptions(command, options);
    addValue(command, "--size", results.size, "WxH", "The width and the height in pixels")
        ->group("Figure")
        ->excludes("--width", "--height");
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
