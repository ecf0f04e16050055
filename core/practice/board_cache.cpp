#include "core/practice/board_cache.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/model/practice_spec.h"
#include "core/practice/helper_process.h"
#include "core/store/database_thread.h"
#include "core/util/resources.h"
#include "core/util/save_file.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDateTime>
#include <QTemporaryDir>

namespace latlab {
namespace {

constexpr int kitVersion = 1;
constexpr std::int64_t maxPartBytes = std::int64_t{128} << 20U;
/// The kernel comes last, since it marks a board as complete.
constexpr std::array<const char*, 3> boardParts{"packages", "image", "kernel"};

std::string digestOf(const QByteArray& bytes) {
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

Failure badKit(const std::string& path, const std::string& reason, const std::string& fix) {
    return usageFailure("bad-board-file",
                        "Cannot take boards from " +
                            inQuotes(QFileInfo(path.c_str()).fileName().toStdString()) + ": " +
                            reason + ".",
                        fix);
}

Json readKitHeader(QFile& file, const std::string& path) {
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly)) {
        throw badKit(path, "it is not a file that can be read",
                     "Check its name and its permissions.");
    }
    const QByteArray line = file.readLine(8192);
    if (!line.startsWith(R"({"format":"latlab-boards")")) {
        throw badKit(path, "it is not a file of practice boards",
                     "Choose a .latboards file that the lab has saved.");
    }
    Json header = parseBounded(line.toStdString());
    if (const auto version = integerFrom(header.at("version"), 1); version > kitVersion) {
        throw badKit(path,
                     "its format is version " + std::to_string(version) +
                         ", and this release reads version " + std::to_string(kitVersion),
                     "Use a newer Latency Lab.");
    }
    return header;
}

/// A bundle has its own copy, since few distributions have Debian's keys.
std::string debianKeyring() {
    const QString name = "/share/keyrings/debian-archive-keyring.gpg";
    const QString own = QCoreApplication::applicationDirPath() + "/.." + name;
    return (QFile::exists(own) ? own : "/usr" + name).toStdString();
}

/// The boards file that was downloaded beside the bundle's folder, or empty text.
QString boardsBesideBundle() {
    const QFileInfoList files = QDir(QCoreApplication::applicationDirPath() + "/../..")
                                    .entryInfoList({"latlab-*.latboards"}, QDir::Files, QDir::Name);
    // A board runs under QEMU as this user, so it must not be another user's file in /tmp.
    const uint owner = QFileInfo(QCoreApplication::applicationDirPath()).ownerId();
    return files.isEmpty() || files.last().ownerId() != owner ? QString()
                                                              : files.last().canonicalFilePath();
}

void requireValid(const QTemporaryDir& work) {
    if (!work.isValid()) {
        throw targetFailure("no-board-folder",
                            "Cannot make a folder for the practice boards: " +
                                printable(work.errorString().toStdString()) + ".",
                            "Free some space in your data folder, or set XDG_DATA_HOME.");
    }
}

} // namespace

BoardCache::BoardCache()
    : BoardCache(QFileInfo(QString::fromStdString(defaultDatabasePath())).path() + "/boards") {}

QString BoardCache::pathOf(const std::string& image, const std::string& part) const {
    return m_folder.absoluteFilePath(QString::fromStdString(image + '.' + part));
}

bool BoardCache::has(const std::string& image) const {
    return std::ranges::all_of(
        boardParts, [&](const char* part) { return QFile::exists(pathOf(image, part)); });
}

bool BoardCache::needsDownload(const std::string& image) const {
    return !has(image) && boardsBesideBundle().isEmpty();
}

QString BoardCache::workPattern() const {
    m_folder.mkpath(m_folder.absolutePath());
    for (const QFileInfo& left :
         m_folder.entryInfoList({"work-*"}, QDir::Dirs | QDir::NoSymLinks)) {
        if (left.lastModified().daysTo(QDateTime::currentDateTime()) > 1) { // left by a killed lab
            QDir(left.filePath()).removeRecursively();
        }
    }
    return m_folder.absoluteFilePath("work-XXXXXX");
}

void BoardCache::take(const std::string& image, const QString& folder) const {
    QFile::remove(pathOf(image, boardParts.back()));
    for (const char* part : boardParts) {
        if (rename(QFile::encodeName(folder + '/' + part),
                   QFile::encodeName(pathOf(image, part))) != 0) {
            throw targetFailure("no-board-folder",
                                "Cannot keep the practice board: " + errorText(errno) + ".", "");
        }
    }
}

void BoardCache::prepare(const std::string& image, const Dialogue& dialogue) const {
    if (has(image)) {
        return;
    }
    if (const QString file = boardsBesideBundle(); !file.isEmpty()) {
        dialogue.tell({"Reading the boards file", 0});
        return unpack(file.toStdString());
    }
    const QTemporaryDir work(workPattern());
    requireValid(work);
    for (const char* script : {"prepare", "init", "module", "slowdev.c"}) {
        saveFile(work.filePath(script).toStdString(),
                 resourceText(std::string("practice-board/") + script));
    }
    HelperProcess script({"sh", "prepare", image, debianKeyring()}, work.path());
    while (!script.hasEnded()) {
        dialogue.throwIfCancelled();
        const std::string line = script.nextLine(std::chrono::milliseconds(50)).value_or("");
        if (const auto percent = parseInteger(line.substr(0, line.find(' ')))) {
            dialogue.tell(
                {printable(line.substr(line.find(' ') + 1)), static_cast<double>(*percent) / 100});
        }
    }
    if (!script.succeeded()) {
        throw targetFailure("board-not-prepared",
                            "Cannot prepare the practice board" + lastWords(script.errors()) + ".",
                            "Preparing needs a network and 300 MB of free space, and LATLAB_MIRROR "
                            "can name another Debian mirror. Otherwise, use Load a board file, "
                            "under Practice board in the window.");
    }
    take(image, work.path());
}

void BoardCache::pack(const std::string& path, const Dialogue& dialogue) const {
    Json files = Json::array();
    std::string contents;
    for (const std::string image : practiceImages) {
        prepare(image, dialogue);
        for (const char* part : boardParts) {
            QFile file(pathOf(image, part));
            if (!file.open(QIODevice::ReadOnly)) {
                throw targetFailure("no-board-folder",
                                    "Cannot read " + file.fileName().toStdString() + ".", "");
            }
            const QByteArray bytes = file.readAll();
            files.push_back({{"name", image + '.' + part},
                             {"size", bytes.size()},
                             {"sha256", digestOf(bytes)}});
            contents.append(bytes.constData(), static_cast<std::size_t>(bytes.size()));
        }
    }
    dialogue.tell({"Writing the file", 0.97});
    saveFile(path, R"({"format":"latlab-boards","version":)" + std::to_string(kitVersion) +
                       R"(,"files":)" + dumped(files) + "}\n" + contents);
}

void BoardCache::unpack(const std::string& path) const {
    const auto damaged = [&] {
        return badKit(path, "it is cut short or damaged", "Copy it again.");
    };
    QFile file(QString::fromStdString(path));
    const QTemporaryDir work(workPattern());
    requireValid(work);
    try {
        const Json header = readKitHeader(file, path);
        std::size_t position = 0; // the order is fixed, so no name from the file becomes a path
        for (const std::string image : practiceImages) {
            QDir(work.path()).mkdir(image.c_str());
            for (const char* part : boardParts) {
                const Json& entry = header.at("files").at(position++);
                const QByteArray bytes = file.read(integerFrom(entry.at("size"), 1, maxPartBytes));
                if (entry.at("name") != image + '.' + part ||
                    entry.at("sha256") != digestOf(bytes)) {
                    throw damaged();
                }
                saveFile(work.filePath((image + '/' + part).c_str()).toStdString(),
                         {bytes.constData(), static_cast<std::size_t>(bytes.size())});
            }
        }
    } catch (const Failure&) {
        throw;
    } catch (const std::exception&) {
        throw damaged();
    }
    for (const char* image : practiceImages) {
        take(image, work.filePath(image));
    }
}

} // namespace latlab
