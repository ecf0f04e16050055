// Colours for C and for shell commands.
#pragma once

#include "app/widgets/theme.h"
#include <QFont>
#include <vector>

namespace latlab::app {

struct ColouredRange {
    qsizetype start = 0;
    qsizetype length = 0;
    QColor colour;
};

/// The language is "c" or "sh". Any other has no colours.
std::vector<ColouredRange> colouredRanges(const QString& code, const QString& language,
                                          const Theme& theme);

/// A font of fixed width that matches this one.
QFont codeFont(const QFont& font);

} // namespace latlab::app
