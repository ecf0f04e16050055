#include "core/export/export_format.h"

#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"

#include <QFileInfo>
#include <QSaveFile>

namespace latlab {

const ExportFormatInfo& exportFormatFor(const std::string& name, const std::string& path) {
    std::string extension =
        QFileInfo(QString::fromStdString(path)).suffix().toLower().toStdString();
    extension = extension == "htm"                                        ? "html"
                : extension == "hist"                                     ? "txt"
                : extension == "pftrace" || extension == "perfetto-trace" ? "trace"
                                                                          : extension;
    std::vector<std::string> names;
    for (const ExportFormatInfo& info : exportFormats) {
        if (name.empty() ? extension == info.extension : name == info.name) {
            return info;
        }
        names.emplace_back(info.name);
    }
    throw usageFailure("unknown-format",
                       name.empty() ? "The name " + inQuotes(path) + " does not tell the format."
                                    : "There is no format " + inQuotes(name) + ".",
                       "Give --format one of " + join(names, ", ") + ".");
}

void saveFile(const std::string& path, std::string_view bytes) {
    const auto failure = [&](const QString& reason) {
        return usageFailure("cannot-save",
                            "Cannot save " + inQuotes(path) + ": " + reason.toStdString() + ".",
                            "Choose a file that you can write, on a disk with room.");
    };
    const QFileInfo existing(QString::fromStdString(path));
    if (QFile old(existing.filePath());
        existing.isFile() && old.open(QIODevice::ReadOnly) && old.read(15) == "SQLite format 3") {
        throw failure("it is a database, and may be the one with your runs");
    }
    // A device or a pipe is written to, never replaced. Unbuffered, a full disk shows at once.
    QSaveFile whole(existing.filePath());
    QFile direct(existing.filePath());
    const bool isSpecial = existing.exists() && !existing.isFile();
    QFileDevice& file = isSpecial ? static_cast<QFileDevice&>(direct) : whole;
    bool sound = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    while (sound && !bytes.empty()) { // only the write after a partial one tells the reason
        const qint64 written = file.write(bytes.data(), std::ssize(bytes));
        sound = written > 0;
        bytes.remove_prefix(sound ? written : 0);
    }
    if (!sound || (!isSpecial && !whole.commit())) {
        throw failure(file.errorString());
    }
}

} // namespace latlab
