#include "app/widgets/highlighting.h"

#include <QFontInfo>
#include <QRegularExpression>
#include <array>

namespace latlab::app {

std::vector<ColouredRange> colouredRanges(const QString& code, const QString& language,
                                          const Theme& theme) {
    // The groups are comments, strings, keywords, and constants or options.
    static const QRegularExpression c(
        R"re((//[^\n]*|/\*[\s\S]*?(?:\*/|$))|("(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])'|(?<=#include )<[^>\n]*>))re"
        R"(|(#\w+|\b(?:break|case|char|const|continue|default|do|double|else|enum|float|for|if|inline|int|long|)"
        R"(return|short|sizeof|static|struct|switch|typedef|unsigned|void|volatile|while|\w+_t)\b))"
        R"(|\b(\d\w*|[A-Z][A-Z0-9_]{2,})\b)");
    static const QRegularExpression shell(
        R"re(((?<!\S)#.*)|("[^"]*"|'[^']*')|((?:^|(?<=\| ))(?:sudo )?[\w./-]+)|((?<= )--?[\w-]+))re",
        QRegularExpression::MultilineOption);
    if (language != "c" && language != "sh" && language != "bash" && language != "shell") {
        return {};
    }
    const std::array colours{theme.muted, theme.good,
                             theme.dark ? theme.accent.lighter(135) : theme.accent,
                             theme.totalPen().color()};
    std::vector<ColouredRange> ranges;
    for (const auto& match : (language == "c" ? c : shell).globalMatch(code)) {
        ranges.push_back({match.capturedStart(), match.capturedLength(),
                          colours.at(static_cast<std::size_t>(match.lastCapturedIndex() - 1))});
    }
    return ranges;
}

QFont codeFont(const QFont& font) {
    QFont fixed("monospace");
    fixed.setStyleHint(QFont::Monospace);
    fixed.setPointSizeF(QFontInfo(font).pointSizeF() * 0.95);
    return fixed;
}

} // namespace latlab::app
