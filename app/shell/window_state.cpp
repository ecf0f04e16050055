#include "app/shell/window_state.h"

#include "app/widgets/widgets.h"

#include <QSettings>
#include <QStandardPaths>

namespace latlab::app {
namespace {

/// In the order of Appearance.
QStringList appearanceNames() {
    return {"desktop", "light", "dark"};
}

} // namespace

QString WindowState::defaultPath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
           "/latlab/window.ini";
}

WindowState WindowState::read(const QString& path) {
    const QSettings file(path, QSettings::IniFormat);
    const qsizetype appearance = appearanceNames().indexOf(file.value("appearance").toString());
    return {file.value("geometry").toByteArray(),
            appearance < 0 ? Appearance::Desktop : static_cast<Appearance>(appearance),
            file.value("page").toString(),
            file.value("target").toString().toStdString(),
            file.value("settings").toString().toStdString(),
            file.value("pendulum").toMap()};
}

void WindowState::write(const QString& path) const {
    QSettings file(path, QSettings::IniFormat);
    file.setValue("geometry", geometry);
    file.setValue("appearance", appearanceNames().at(static_cast<int>(appearance)));
    file.setValue("page", page);
    file.setValue("target", qs(target));
    file.setValue("settings", qs(settings));
    file.setValue("pendulum", pendulum);
}

} // namespace latlab::app
