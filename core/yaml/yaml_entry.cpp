#include "core/yaml/yaml_entry.h"

#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {

YamlEntry YamlEntry::ofFile(const char* kind, const std::string& fileName,
                            const std::string& text) {
    try {
        return {{kind, fileName}, YAML::Load(text), kind, 1};
    } catch (const YAML::Exception& error) {
        throw YamlEntry({kind, fileName}, {}, {}, std::max(error.mark.line, 0) + 1)
            .complaint("This is not valid YAML: " + printable(error.msg, 200) + ".",
                       "Check the indentation, and put quotes around text with a colon in it.");
    }
}

Failure YamlEntry::complaint(const std::string& message, const std::string& fix) const {
    return usageFailure(
        std::string("bad-") + m_file.kind,
        printable(m_file.name, 200) + ", line " + std::to_string(m_line) + ": " + message, fix);
}

std::vector<YamlEntry> YamlEntry::members() const {
    if (!m_node.IsMap() || m_node.size() > 64) {
        throw complaint(inQuotes(m_key) + " must be up to 64 lines of the form key: value.");
    }
    std::vector<YamlEntry> members;
    for (const auto& pair : m_node) {
        const YamlEntry member(m_file, pair.second, pair.first.Scalar(),
                               pair.first.Mark().line + 1);
        if (std::ranges::count(members, member.key(), &YamlEntry::key) > 0) {
            throw member.complaint("The key " + inQuotes(member.key()) + " is given twice.");
        }
        members.push_back(member);
    }
    return members;
}

void YamlEntry::allowOnly(const std::vector<std::string>& keys, const std::string& where) const {
    for (const YamlEntry& member : members()) {
        if (std::ranges::count(keys, member.key()) == 0) {
            throw member.complaint("There is no key " + inQuotes(member.key()) + " in " + where +
                                       ".",
                                   "Its keys are " + join(keys, ", ") + ".");
        }
    }
}

std::optional<YamlEntry> YamlEntry::find(const std::string& key) const {
    const std::vector<YamlEntry> all = members();
    const auto found = std::ranges::find(all, key, &YamlEntry::key);
    return found == all.end() ? std::nullopt : std::optional(*found);
}

YamlEntry YamlEntry::at(const std::string& key) const {
    if (auto found = find(key)) {
        return *found;
    }
    throw complaint("The key " + inQuotes(key) + " is missing.");
}

std::vector<YamlEntry> YamlEntry::items(std::size_t fewest, std::size_t most) const {
    if (!m_node.IsSequence() || m_node.size() < fewest || m_node.size() > most) {
        throw complaint(inQuotes(m_key) + " must be a list of " + std::to_string(fewest) + " to " +
                        std::to_string(most) + " items.");
    }
    std::vector<YamlEntry> items;
    items.reserve(m_node.size());
    for (const YAML::Node& item : m_node) {
        items.push_back({m_file, item, m_key, item.IsNull() ? m_line : item.Mark().line + 1});
    }
    return items;
}

std::vector<YamlEntry> YamlEntry::itemsAt(const std::string& key, std::size_t most) const {
    const auto list = find(key);
    return list ? list->items(0, most) : std::vector<YamlEntry>();
}

std::string YamlEntry::text(std::size_t maxBytes) const {
    if (!m_node.IsScalar() || trimmed(m_node.Scalar()).empty() ||
        m_node.Scalar().size() > maxBytes) {
        throw complaint(
            inQuotes(m_key) + " must be text of up to " + std::to_string(maxBytes) + " bytes.",
            m_node.IsMap() ? "Put quotes around text that has a colon, or begins with a brace."
                           : "");
    }
    std::vector<std::string> paragraphs;
    for (const std::string& paragraph : split(m_node.Scalar(), '\n')) {
        if (!trimmed(paragraph).empty()) {
            paragraphs.push_back(printable(trimmed(paragraph), 3 * maxBytes));
        }
    }
    return join(paragraphs, "\n\n");
}

std::string YamlEntry::lines(std::size_t maxBytes) const {
    std::ignore = text(maxBytes);
    std::vector<std::string> lines;
    for (const std::string& line : split(m_node.Scalar(), '\n')) {
        lines.push_back(printable(join(split(line, '\t'), "    "), 12 * maxBytes));
    }
    return join(lines, "\n");
}

bool YamlEntry::flag() const {
    bool value = false;
    if (!YAML::convert<bool>::decode(m_node, value)) {
        throw complaint(inQuotes(m_key) + " must be yes or no.");
    }
    return value;
}

std::string YamlEntry::line(std::size_t maxBytes) const {
    std::string all = text(maxBytes);
    if (contains(all, "\n")) {
        throw complaint(inQuotes(m_key) + " must be one line.");
    }
    return all;
}

std::int64_t YamlEntry::number(std::int64_t min, std::int64_t max) const {
    const auto value = parseInteger(m_node.Scalar());
    if (!value || *value < min || *value > max) {
        throw complaint(inQuotes(m_key) + " must be a whole number from " + std::to_string(min) +
                        " to " + std::to_string(max) + ".");
    }
    return *value;
}

} // namespace latlab
