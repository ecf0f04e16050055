// A value in a YAML file that knows its line, so that every error message can name it.
#pragma once

#include "agent/common/util/failure.h"

#include <optional>
#include <vector>
#include <yaml-cpp/yaml.h>

namespace latlab {

class YamlEntry {
public:
    /// The file's first document. `kind` is what it holds, such as "lesson".
    static YamlEntry ofFile(const char* kind, const std::string& fileName, const std::string& text);

    /// A failure with the file's name and this line before the message.
    [[nodiscard]] Failure complaint(const std::string& message, const std::string& fix = {}) const;
    /// Runs the work, and adds this line to any failure that it throws.
    template <typename Work> auto blaming(Work work) const {
        try {
            return work();
        } catch (const Failure& failure) {
            throw complaint(failure.message, failure.fix);
        }
    }

    /// A map's members in the file's order. A key that comes twice is refused.
    [[nodiscard]] std::vector<YamlEntry> members() const;
    /// Refuses any other key, since it is likely a typing mistake.
    void allowOnly(const std::vector<std::string>& keys, const std::string& where) const;
    [[nodiscard]] std::optional<YamlEntry> find(const std::string& key) const;
    [[nodiscard]] YamlEntry at(const std::string& key) const;
    [[nodiscard]] const std::string& key() const { return m_key; }
    [[nodiscard]] int lineNumber() const { return m_line; }
    [[nodiscard]] bool isEmpty() const { return m_node.IsNull(); }
    [[nodiscard]] bool isList() const { return m_node.IsSequence(); }

    [[nodiscard]] std::vector<YamlEntry> items(std::size_t fewest, std::size_t most) const;
    /// The same for a list that may be left out.
    [[nodiscard]] std::vector<YamlEntry> itemsAt(const std::string& key, std::size_t most) const;
    /// Printable paragraphs, with an empty line between them.
    [[nodiscard]] std::string text(std::size_t maxBytes = 4000) const;
    /// The same, but it keeps the lines and their indentation, as Markdown needs.
    [[nodiscard]] std::string lines(std::size_t maxBytes) const;
    [[nodiscard]] std::string line(std::size_t maxBytes = 200) const;
    [[nodiscard]] bool flag() const;
    [[nodiscard]] std::int64_t number(std::int64_t min, std::int64_t max) const;

private:
    struct File {
        const char* kind;
        std::string name;
    };

    YamlEntry(File file, const YAML::Node& node, std::string key, int line)
        : m_file(std::move(file)), m_node(node), m_key(std::move(key)), m_line(line) {}

    File m_file;
    YAML::Node m_node;
    std::string m_key;
    int m_line;
};

} // namespace latlab
