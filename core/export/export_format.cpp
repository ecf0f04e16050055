#include "core/export/export_format.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <QFileInfo>

namespace latlab {

const ExportFormatInfo& exportFormatFor(const std::string& name, const std::string& path) {
    std::string extension =
        QFileInfo(QString::fromStdString(path)).suffix().toLower().toStdString();
    extension = extension == "htm"                                        ? "html"
                : extension == "yml"                                      ? "yaml"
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
                       name.empty() ? "The name " + inQuotes(path) + " does not indicate a format."
                                    : "There is no format " + inQuotes(name) + ".",
                       "Give --format one of " + join(names, ", ") + ".");
}

} // namespace latlab
