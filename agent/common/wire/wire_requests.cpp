// The JSON form of the requests that the desktop sends.
#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/tuning_json.h"
#include "agent/common/wire/wire.h"

namespace latlab {
namespace {

struct RequestWriter {
    Json operator()(const Unknown& /*request*/) const { return {{"type", "unknown"}}; }
    Json operator()(const Stop& stop) const { return {{"type", "stop"}, {"uuid", stop.uuid}}; }
    Json operator()(const Attach& attach) const {
        return {{"type", "attach"},
                {"uuid", attach.uuid},
                {"folder", attach.folder},
                {"cursor", attach.cursor},
                {"reader", attach.reader}};
    }
    Json operator()(const Mark& mark) const { return {{"type", "mark"}, {"text", mark.text}}; }
    Json operator()(const Adjust& adjust) const {
        return {
            {"type", "adjust"}, {"series", adjust.series}, {"settings", toJson(adjust.settings)}};
    }
    Json operator()(const Nudge& nudge) const {
        return {{"type", "nudge"}, {"series", nudge.series}, {"rightwards", nudge.rightwards}};
    }
    Json operator()(const Heartbeat& beat) const {
        return {{"type", "heartbeat"}, {"stored", beat.storedCursor}};
    }
    Json operator()(const Handshake& handshake) const {
        return {{"type", "probe"}, {"patience_ns", handshake.timeout.count()}};
    }
    Json operator()(const SwitchLoad& change) const {
        return {{"type", "load"}, {"load", toJson(change.load)}, {"on", change.on}};
    }
    Json operator()(const Survey& survey) const {
        return {{"type", "survey"},
                {"priority", survey.priority},
                {"window_ns", survey.window.count()},
                {"process", survey.process},
                {"devices", survey.devices},
                {"known_files", survey.knownFiles},
                {"interrupts_only", survey.interruptsOnly}};
    }
    Json operator()(const Apply& apply) const {
        return {{"type", "apply"}, {"changes", toJson(apply.changes)}, {"keep", apply.keep}};
    }
    Json operator()(const Undo& undo) const {
        return {
            {"type", "undo"}, {"checks", undo.checks}, {"own_trials_only", undo.ownTemporaryOnly}};
    }
    Json operator()(const Keep& keep) const { return {{"type", "keep"}, {"checks", keep.checks}}; }
    Json operator()(const Start& start) const { return toJson(start); }
    Json operator()(const Boot& boot) const {
        return {{"type", "boot"},
                {"desktop_boot_id", boot.desktopBootId},
                {"release", boot.release},
                {"cmdline", boot.commandLine},
                {"now", boot.now}};
    }
};

/// The UUID is checked because it is used in file names on the target.
std::string uuidFrom(const Json& json, bool required) {
    std::string uuid = json.value("uuid", "");
    requireThat(isUuid(uuid) || (!required && uuid.empty()), "a run has no valid UUID");
    return uuid;
}

Pairing pairingFrom(const Json& json) {
    return {json.at("is_peer").get<bool>(), integerFrom(json.at("token")),
            textFrom(json.at("address")), smallFrom(json.at("port"), 0, 65535),
            json.at("shares_machine").get<bool>()};
}

Request::Body bodyFrom(const Json& json) {
    const std::string type = textFrom(json.at("type"));
    if (type == "heartbeat") {
        return Heartbeat{integerFrom(json.at("stored"), 0)};
    }
    if (type == "probe") {
        return Handshake{Nanoseconds(integerFrom(json.at("patience_ns"), 1, INT64_MAX / 4))};
    }
    if (type == "start") {
        return startFrom(json);
    }
    if (type == "attach") {
        return Attach{uuidFrom(json, true), textFrom(json.at("folder")),
                      integerFrom(json.at("cursor"), 0), textFrom(json.at("reader"))};
    }
    if (type == "load") {
        return SwitchLoad{loadFrom(json.at("load")), json.at("on").get<bool>()};
    }
    if (type == "stop") {
        return Stop{uuidFrom(json, false)};
    }
    if (type == "mark") {
        return Mark{textFrom(json.at("text"))};
    }
    if (type == "adjust" || type == "nudge") {
        const auto series = static_cast<std::size_t>(integerFrom(json.at("series"), 0, maxCpus));
        return type == "adjust" ? Request::Body(Adjust{series, settingsFrom(json.at("settings"))})
                                : Nudge{series, json.at("rightwards").get<bool>()};
    }
    if (type == "survey") {
        return Survey{smallFrom(json.at("priority"), 1, 99),
                      Nanoseconds(integerFrom(json.at("window_ns"), 0, 60'000'000'000)),
                      textFrom(json.at("process")),
                      json.at("interrupts_only").get<bool>(),
                      listFrom(json.value("devices", Json::array()), textFrom),
                      listFrom(json.value("known_files", Json::array()), textFrom)};
    }
    if (type == "apply") {
        return Apply{listFrom(json.at("changes"), changeFrom, maxSurveyed),
                     json.at("keep").get<bool>()};
    }
    if (type == "undo") {
        return Undo{listFrom(json.at("checks"), textFrom), json.at("own_trials_only").get<bool>()};
    }
    if (type == "keep") {
        return Keep{listFrom(json.at("checks"), textFrom)};
    }
    if (type == "boot") {
        return Boot{textFrom(json.at("desktop_boot_id")), textFrom(json.at("release")),
                    textFrom(json.at("cmdline")), json.at("now").get<bool>()};
    }
    return Unknown{};
}

} // namespace

Json toJson(const Start& start) {
    const RunTicket& ticket = start.ticket;
    Json json = {{"type", "start"},
                 {"test", start.plan.test},
                 {"settings", toJson(start.plan.settings)},
                 {"loads", toJson(start.plan.loads)},
                 {"uuid", ticket.uuid},
                 {"name", ticket.name},
                 {"owner", ticket.owner},
                 {"started_at", ticket.startedAt},
                 {"deadline_ns", ticket.deadline.value_or(Nanoseconds(0)).count()},
                 {"detached", ticket.detached},
                 {"folder", ticket.folder},
                 {"given_an_end", ticket.givenAnEnd}};
    if (ticket.bytesPerSecond > 0) {
        json["bytes_per_second"] = ticket.bytesPerSecond;
        json["silent"] = ticket.silent;
    }
    if (!start.executable.empty()) {
        json["executable"] = base64Of(start.executable);
    }
    if (const auto& pairing = start.pairing) {
        json["pairing"] = {{"is_peer", pairing->isPeer},
                           {"token", pairing->token},
                           {"address", pairing->address},
                           {"port", pairing->port},
                           {"shares_machine", pairing->sharesMachine}};
    }
    return json;
}

Start startFrom(const Json& json) {
    const auto text = [&](const char* key) { return textFrom(json.value(key, Json(""))); };
    const Nanoseconds deadline(integerFrom(json.value("deadline_ns", Json(0)), 0));
    const bool detached = json.value("detached", false);
    return {{textFrom(json.at("test")), settingsFrom(json.at("settings")),
             listFrom(json.at("loads"), loadFrom)},
            {uuidFrom(json, detached), text("name"), text("owner"), text("started_at"),
             deadline.count() > 0 ? std::optional(deadline) : std::nullopt, detached,
             text("folder"), json.value("given_an_end", false),
             integerFrom(json.value("bytes_per_second", Json(0)), 0), json.value("silent", false)},
            json.contains("pairing") ? std::optional(pairingFrom(json.at("pairing")))
                                     : std::nullopt,
            bytesOfBase64(json.value("executable", ""))};
}

std::string encodeRequest(const Request& request) {
    Json json = std::visit(RequestWriter{}, request.body);
    json["id"] = request.id;
    return dumped(json);
}

Request decodeRequest(std::string_view line) {
    try {
        const Json json = parseBounded(line);
        return {integerFrom(json.at("id"), 0), bodyFrom(json)};
    } catch (const std::exception&) {
        throw protocolError("The agent received " + inQuotes(line) + ", which is not a request.");
    }
}

} // namespace latlab
