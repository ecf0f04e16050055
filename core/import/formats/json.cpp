// Finds the JSON documents in a text, and hands each to the format that it has.
#include "agent/common/util/text.h"
#include "core/import/json_format.h"

namespace latlab {
namespace {

void readDocument(ImportJob& job, const Json& json) {
    for (const JsonFormat& format : Registered<JsonFormat>::all()) {
        if (json.contains(Json::json_pointer(format.signature))) {
            format.read(job, json);
            return;
        }
    }
    if (!json.is_array() || json.empty()) {
        job.lines.refuse("this JSON is not from a tool that the lab knows",
                         "Save a list of samples as CSV.", "unknown-format");
    }
    for (const Json& item : json) {
        readDocument(job, item);
    }
}

/// The text from the current line to the bracket that closes its first bracket.
std::string documentText(Lines& lines) {
    std::string text;
    int depth = 0;
    do {
        const std::string_view line = lines.text();
        bool inString = false;
        for (std::size_t i = 0; i < line.size(); ++i) {
            const char c = line[i];
            inString = inString != (c == '"');
            i += inString && c == '\\' ? 1 : 0;
            depth += !inString && (c == '{' || c == '[') ? 1 : 0;
            if (!inString && (c == '}' || c == ']') && --depth == 0 &&
                trimmed(line.substr(i + 1)).find_first_of("{[,") != 0) {
                return text.append(line.substr(0, i + 1));
            }
        }
        if (text.append(line).append("\n").size() > maxLineBytes) {
            lines.refuse("the JSON document is larger than 32 MiB", "Split it.", "file-too-large");
        }
    } while (lines.next());
    lines.refuseCut("it ends inside a JSON document");
}

constexpr const char* documentStart = R"(^\s*(?:\[\s*)?(?:\{\s*(?:"|$)|(?<=\[)\s*$))";

void readJson(ImportJob& job) {
    while (job.lines.next()) {
        if (!matches(job.lines.text(), documentStart)) {
            continue;
        }
        const std::size_t firstLine = job.lines.number();
        const std::string text = documentText(job.lines);
        try {
            readDocument(job, parseBounded(text));
        } catch (const Failure&) {
            throw;
        } catch (const Json::parse_error& error) {
            const auto before =
                std::string_view(text).substr(0, error.byte > 0 ? error.byte - 1 : 0);
            job.lines.refuse("this is not valid JSON", {}, "bad-file",
                             firstLine +
                                 static_cast<std::size_t>(std::ranges::count(before, '\n')));
        } catch (const std::exception& error) {
            job.lines.refuse("the JSON document that begins here is not as its tool writes it: " +
                                 jsonProblem(error),
                             {}, "bad-file", firstLine);
        }
    }
}

const Registered<TextFormat> jsonDocuments(
    {"JSON",
     R"re(^\s*(?:[{\[].*)?"(?:thread|cpu|latency|series|uuid|sysinfo|checks|format)"\s*:\s*[{\["])re",
     readJson, TextFormat::Rank::Document});

const Registered<UnreadableFormat> otherJson({"JSON from a tool that the lab does not know",
                                              documentStart, "Save a list of samples as CSV."});

} // namespace
} // namespace latlab
