#include "app/cli/self_description.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "core/util/lists.h"

#include <CLI/CLI.hpp>

namespace latlab::cli {
namespace {

using Texts = std::vector<std::string>;

std::string roff(const std::string& text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        escaped += letter == '\\'   ? "\\e"
                   : letter == '-'  ? "\\-"
                   : letter == '\n' ? "\n\\&"
                                    : std::string(1, letter);
    }
    return escaped + '\n';
}

std::vector<const CLI::App*> subcommandsOf(const CLI::App& command) {
    return command.get_subcommands([](const CLI::App* /*any*/) { return true; });
}

bool isCommon(const CLI::Option* option) {
    return option->get_group() == "Target" || option->check_lname("db") ||
           option->check_lname("json");
}

std::string optionsText(const CLI::App& command, bool common) {
    std::string text;
    for (const CLI::Option* option : command.get_options()) {
        if (isCommon(option) == common && option != command.get_help_ptr()) {
            const bool takesValue = option->get_type_size() > 0 && option->nonpositional();
            const std::string type = split(option->get_type_name(), ':').front();
            text += ".TP\n.B\n" +
                    roff(option->get_name(!option->nonpositional(), true) +
                         (takesValue ? ' ' + type : "")) +
                    roff(option->get_description());
        }
    }
    return text;
}

std::string commandsText(const CLI::App& parent, const std::string& before) {
    std::string text;
    for (const CLI::App* command : subcommandsOf(parent)) {
        const std::string name = before + ' ' + command->get_name();
        text += ".SS " + name + '\n' + roff(command->get_description() + '.') +
                optionsText(*command, false);
        if (const std::string footer = command->get_footer(); !trimmed(footer).empty()) {
            text += ".PP\n.nf\n" + roff(std::string(trimmed(footer))) + ".fi\n";
        }
        text += commandsText(*command, name);
    }
    return text;
}

template <typename Things> Texts namesOf(const Things& things, const std::string& suffix = {}) {
    return transformed(things, [&](const auto& thing) { return thing.name + suffix; });
}

Texts valuesOf(const CLI::Option& option, const Texts& words) {
    if (option.check_lname("test") || option.check_lname("load")) {
        return option.check_lname("test") ? namesOf(allTests()) : namesOf(allLoads());
    }
    if (option.check_lname("set")) {
        const auto flag = std::ranges::find(words, "--test");
        const TestDescription* test =
            testNamed(words.end() - flag > 1 ? flag[1] : defaultTest().name);
        return test != nullptr ? namesOf(test->parameters, "=") : Texts();
    }
    // The help shows choices as "fifo|rr" or as "TEXT:{script,tuned}".
    const std::string type = option.get_type_name();
    if (const std::size_t open = type.find('{'); open != std::string::npos) {
        return itemsOf(type.substr(open + 1, type.find('}') - open - 1));
    }
    return option.check_lname("policy") ? split(split(type, ':').front(), '|') : Texts();
}

} // namespace

std::string manPage(const CLI::App& app) {
    return ".\\\" -*- coding: UTF-8 -*-\n"
           ".TH LATLAB 1 \"\" \"Latency Lab " LATLAB_VERSION "\"\n"
           ".SH NAME\nlatlab, latlab\\-agent \\- measure, explain and tune the latency of Linux "
           "boards\n"
           ".SH SYNOPSIS\n.B latlab\n[\\fICOMMAND\\fR] [\\fIOPTION\\fR...]\n.br\n"
           ".B latlab\\-agent\n\\fBrun\\fR|\\fBmonitor\\fR [\\fIOPTION\\fR...]\n"
           ".SH DESCRIPTION\n" +
           roff(
               app.get_description() +
               " It starts latlab-agent on the target by itself. The agent can also run "
               "standalone: see \"latlab-agent run --help\" and \"latlab-agent monitor --help\".") +
           optionsText(app, false) + ".SH OPTIONS OF EVERY COMMAND\n" +
           optionsText(*app.get_subcommand("run"), true) + ".SH COMMANDS\n" +
           commandsText(app, "latlab") + ".SH EXIT STATUS\n" + roff(app.get_footer()) +
           ".SH FILES\n.TP\n.I ~/.local/share/latency\\-lab/runs.db\nThe runs, targets and "
           "presets.\n"
           ".TP\n.I /usr/share/doc/latlab\nThe manual.\n.SH SEE ALSO\n.BR cyclictest (8),\n.BR "
           "sched (7)\n";
}

std::vector<std::string> completions(const CLI::App& app, const std::vector<std::string>& words) {
    const CLI::App* command = &app;
    const CLI::Option* awaiting = nullptr;
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
        if (std::exchange(awaiting, nullptr) != nullptr) {
            continue;
        }
        const auto below = subcommandsOf(*command);
        if (const auto chosen = std::ranges::find(below, words[i], &CLI::App::get_name);
            chosen != below.end()) {
            command = *chosen;
        } else if (const CLI::Option* option = command->get_option_no_throw(words[i]);
                   words[i].starts_with('-') && option != nullptr &&
                   option->get_items_expected_max() > 0) {
            awaiting = option;
        }
    }
    const std::string begun = words.empty() ? "" : words.back();
    Texts candidates;
    if (awaiting != nullptr) {
        candidates = valuesOf(*awaiting, words);
    } else if (begun.starts_with('-')) {
        for (const CLI::Option* option : command->get_options()) {
            std::ranges::transform(option->get_lnames(), std::back_inserter(candidates),
                                   [](const std::string& name) { return "--" + name; });
        }
    } else {
        std::ranges::transform(subcommandsOf(*command), std::back_inserter(candidates),
                               &CLI::App::get_name);
    }
    std::erase_if(candidates, [&](const std::string& word) { return !word.starts_with(begun); });
    return candidates;
}

} // namespace latlab::cli
