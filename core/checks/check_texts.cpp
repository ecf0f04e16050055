#include "core/checks/check_texts.h"

#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"
#include "core/checks/finding.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

/// A static library's resources have to be asked for, from outside any namespace.
static void linkCoreResources() {
    Q_INIT_RESOURCE(core);
    Q_INIT_RESOURCE(lessons);
}

namespace latlab {

std::string resourcePath(const std::string& name) {
    linkCoreResources();
    return ":/resources/" + name;
}

std::string resourceText(const std::string& name) {
    QFile file(QString::fromStdString(resourcePath(name)));
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "";
}

const std::vector<CheckText>& allCheckTexts() {
    static const std::vector<CheckText> texts = [] {
        std::vector<CheckText> all;
        const auto json = QJsonDocument::fromJson(resourceText("checks.json").c_str());
        for (const auto& entry : json.array()) {
            const QJsonObject check = entry.toObject();
            const auto text = [&](const char* key) { return check[key].toString().toStdString(); };
            all.push_back({text("id"), text("step"), text("title"), check["weight"].toInt(),
                           text("why"), text("risk"), check["for_cpus"].toBool()});
        }
        return all;
    }();
    return texts;
}

CheckText textOfCheck(const std::string& id) {
    const auto found = std::ranges::find(allCheckTexts(), id, &CheckText::id);
    return found == allCheckTexts().end() ? CheckText{id, "system", id, 0, ""} : *found;
}

void requireKnownChecks(const std::vector<std::string>& ids) {
    std::vector<std::string> known;
    std::ranges::transform(allCheckTexts(), std::back_inserter(known), &CheckText::id);
    for (const std::string& id : ids) {
        if (std::ranges::count(known, id) == 0 && id != threadsCheck) {
            throw usageFailure("unknown-check", "There is no check named " + inQuotes(id) + ".",
                               "Choose from: " + join(known, ", ") + ", threads.");
        }
    }
}

} // namespace latlab
