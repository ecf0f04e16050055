#include "core/model/run_labels.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <set>

namespace latlab {

std::string checkedName(const std::string& name) {
    if (name.size() > 200) {
        throw usageFailure("bad-name", "The run's name is longer than 200 bytes.", "Shorten it.");
    }
    return printable(trimmed(name));
}

std::vector<std::string> parseTags(const std::string& text) {
    std::set<std::string> tags;
    for (const std::string& part : split(text, ',')) {
        const std::string tag(trimmed(printable(part)));
        if (tag.size() > 60) {
            throw usageFailure("bad-tag", "The tag " + inQuotes(tag) + " is longer than 60 bytes.",
                               "Put commas between tags, and longer text in the notes.");
        }
        if (!tag.empty() && tags.insert(tag).second && tags.size() > 20) {
            throw usageFailure("bad-tag", "A run can have at most 20 tags.", "Remove some.");
        }
    }
    return {tags.begin(), tags.end()};
}

std::string checkedNotes(const std::string& notes) {
    constexpr std::size_t limit = 20'000;
    if (notes.size() > limit) {
        throw usageFailure("bad-notes", "The notes are longer than 20,000 bytes.", "Shorten them.");
    }
    std::vector<std::string> lines = split(notes, '\n');
    for (std::string& line : lines) {
        line = printable(line, limit);
    }
    return join(lines, "\n");
}

} // namespace latlab
