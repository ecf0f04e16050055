// latlab rename, tag, annotate and delete
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

#include <iostream>
#include <set>

namespace latlab::cli {
namespace {

int changeLabels(const Options& options, const std::function<void(RunLabels&)>& change) {
    DatabaseThread database(existingDatabase(options));
    const Run run = await(database, [&](Database& stored) {
        RunReader reader(stored);
        Run found = reader.loadRun(reader.findRun(options.run), RunReader::Detail::Totals);
        RunLabels labels{found.name, found.tags, found.notes};
        change(labels);
        stored.requireWritable();
        RunListStore(stored).relabel(found.id, labels);
        std::tie(found.name, found.tags, found.notes) =
            std::tie(labels.name, labels.tags, labels.notes);
        return found;
    });
    if (options.json) {
        printRun(run, true);
    } else {
        std::cout << runTitle(run) << '\n';
        printLines({{"Tags", join(run.tags, ", ")}, {"Notes", run.notes}});
    }
    return status::done;
}

} // namespace

int renameCommand(const Options& options) {
    return changeLabels(options,
                        [&](RunLabels& labels) { labels.name = checkedName(options.name); });
}

int tagCommand(const Options& options) {
    const std::vector<std::string> given = parseTags(join(options.results.tags, ","));
    return changeLabels(options, [&](RunLabels& labels) {
        for (const std::string& tag : given) {
            if (!options.clears) {
                labels.tags.push_back(tag);
            } else if (std::erase(labels.tags, tag) == 0) {
                throw usageFailure("bad-tag", "The run has no tag " + inQuotes(tag) + '.',
                                   "\"latlab show\" lists its tags.");
            }
        }
        labels.tags = parseTags(join(labels.tags, ","));
    });
}

int annotateCommand(const Options& options) {
    if (options.name.empty() && !options.clears) {
        throw usageFailure("usage", "There is no text to add.", "Give one, or --clear.");
    }
    return changeLabels(options, [&](RunLabels& labels) {
        const std::string earlier =
            options.clears || labels.notes.empty() ? "" : labels.notes + '\n';
        labels.notes = checkedNotes(earlier + options.name);
    });
}

int deleteCommand(const Options& options) {
    DatabaseThread database(existingDatabase(options));
    const std::vector<Run> runs =
        loadNamedRuns(database, options.results.inputs, RunReader::Detail::Statistics);
    if (!options.yes) {
        std::cerr << join(transformed(runs, runTitle), "\n") << '\n';
        const Answer answer =
            askOnTerminal({Question::Kind::Text, "Delete for good (yes/no)?"}, -1);
        if (answer != "yes" && answer != "y") {
            throw usageFailure("not-confirmed", "Nothing was deleted.",
                               "Answer yes on a terminal, or pass --yes.");
        }
    }
    const auto ids = await(database, [ids = transformed(runs, &Run::id)](Database& stored) {
        stored.requireWritable();
        RunListStore(stored).deleteRuns(ids);
        RunListStore(stored).purgeRuns(ids);
        return ids;
    });
    std::cout << (options.json
                      ? dumped({{"deleted", ids}}, 2)
                      : "Deleted " + counted(std::set(ids.begin(), ids.end()).size(), "run") + '.')
              << '\n';
    return status::done;
}

} // namespace latlab::cli
