// What the window remembers from one start to the next. None of it is needed: what is missing or
// damaged gets its default.
#pragma once

#include "app/window/theme.h"

namespace latlab::app {

struct WindowState {
    QByteArray geometry;
    Appearance appearance = Appearance::Desktop;
    QString page;
    std::string target;
    std::string settings; ///< Of the Measure page, as a preset's JSON.

    /// In the user's configuration folder.
    static QString defaultPath();
    static WindowState read(const QString& path);
    void write(const QString& path) const;
};

} // namespace latlab::app
