#include "core/learn/shared_file.h"

#include "agent/common/util/text.h"

namespace latlab {

std::string sharedFile(const SharedFormat& format, Json content) {
    content["format"] = format.id;
    content["version"] = format.version;
    return dumped(content, 1) + '\n';
}

void readSharedFile(const SharedFormat& format, const std::string& fileName,
                    const std::string& bytes, const std::function<void(const Json&)>& read) {
    const auto refusal = [&](const std::string& cause, const std::string& fix) {
        return usageFailure("bad-file", printable(fileName, 200) + ' ' + cause, fix);
    };
    if (!contains(bytes, std::string("\"") + format.id + '"')) {
        throw refusal(std::string("is not ") + format.noun + " of Latency Lab.", "");
    }
    try {
        const Json json = parseBounded(bytes);
        requireThat(json.at("format") == format.id, "it has another format");
        if (const std::int64_t version = integerFrom(json.at("version"), 1);
            version > format.version) {
            throw refusal("has version " + std::to_string(version) +
                              ", and this release reads version " + std::to_string(format.version) +
                              '.',
                          "Use a newer Latency Lab.");
        }
        read(json);
    } catch (const Failure&) {
        throw;
    } catch (const Json::parse_error& error) {
        throw refusal(error.byte >= bytes.size()
                          ? "is incomplete."
                          : "is damaged at byte " + std::to_string(error.byte) + '.',
                      "Ask for a new copy.");
    } catch (const Json::exception&) {
        throw refusal("is damaged: a value is missing, or has the wrong type.",
                      "Ask for a new copy.");
    } catch (const std::exception& error) {
        throw refusal("is damaged: " + printable(error.what(), 100) + '.', "Ask for a new copy.");
    }
}

} // namespace latlab
