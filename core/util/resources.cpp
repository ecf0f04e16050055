#include "core/util/resources.h"

#include <QFile>

/// A static library's resources must be initialized explicitly, from outside any namespace.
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

} // namespace latlab
