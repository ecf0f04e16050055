// What the user writes on a run: its name, its tags and notes.
#pragma once

#include <string>
#include <vector>

namespace latlab {

struct RunLabels {
    std::string name;
    std::vector<std::string> tags;
    std::string notes;

    bool operator==(const RunLabels&) const = default;
};

// Each throws for text beyond its limit, and returns it without control characters.
std::string checkedName(const std::string& name);
/// Reads tags with commas between them. They come back sorted, each once.
std::vector<std::string> parseTags(const std::string& text);
std::string checkedNotes(const std::string& notes);

} // namespace latlab
