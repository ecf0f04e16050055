// What the window remembers between starts. Missing or damaged values get their defaults.
#pragma once

#include "app/widgets/theme.h"

#include <QVariantMap>

namespace latlab::app {

struct WindowState {
    QByteArray geometry;
    Appearance appearance = Appearance::Desktop;
    QString page;
    std::string target;
    std::string settings; ///< Of the Measure page, as a preset's JSON.
    QVariantMap pendulum;

    /// In the user's configuration folder.
    static QString defaultPath();
    static WindowState read(const QString& path);
    void write(const QString& path) const;
};

} // namespace latlab::app
