#include "core/util/save_file.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <QFileInfo>
#include <QSaveFile>

namespace latlab {

void saveFile(const std::string& path, std::string_view bytes) {
    saveInParts(path, [bytes](const ByteSink& sink) { sink(bytes); });
}

void saveInParts(const std::string& path, const std::function<void(const ByteSink&)>& write) {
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
    if (!file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) {
        throw failure(file.errorString());
    }
    write([&](std::string_view bytes) {
        while (!bytes.empty()) { // only the write after a partial one tells the reason
            const qint64 written = file.write(bytes.data(), std::ssize(bytes));
            if (written <= 0) {
                throw failure(file.errorString());
            }
            bytes.remove_prefix(written);
        }
    });
    if (!isSpecial && !whole.commit()) {
        throw failure(file.errorString());
    }
}

} // namespace latlab
