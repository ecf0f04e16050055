#include "core/session/versions.h"

#include "core/link/link_log.h"
#include "core/store/database.h"

#include <QSysInfo>

namespace latlab {

std::string versionsText() {
    return std::string("Latency Lab " LATLAB_VERSION ", Qt ") + qVersion() + ", libssh " +
           libsshVersion() + ", SQLite " + sqliteVersion() + ", " +
           (QSysInfo::prettyProductName() + ", Linux " + QSysInfo::kernelVersion() + " on " +
            QSysInfo::currentCpuArchitecture())
               .toStdString();
}

} // namespace latlab
