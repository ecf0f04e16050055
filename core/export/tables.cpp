#include "core/export/tables.h"

#include "agent/common/util/text.h"
#include "core/export/data.h"
#include "core/util/lists.h"
#include <QString>

namespace latlab {
namespace {

std::string markdownText(const std::string& text) {
    std::string escaped;
    for (const char c : text) {
        escaped += c == '<'   ? "&lt;"
                   : c == '>' ? "&gt;"
                   : c == '&' ? "&amp;"
                              : (contains("\\`*_[]|~$!@", std::string(1, c)) ? "\\" : "") +
                                    std::string(1, c);
    }
    return escaped;
}

std::string latexText(const std::string& text) {
    static const std::map<QChar, const char*> commands{
        {u'\\', "\\textbackslash{}"},
        {u'~', "\\textasciitilde{}"},
        {u'^', "\\textasciicircum{}"},
        {u'<', "\\textless{}"},
        {u'>', "\\textgreater{}"},
        {u'|', "\\textbar{}"},
        {u'µ', "\\textmu{}"},
        {u'≥', "$\\geq$"},
        // After the end of a row, these would be taken for its options.
        {u'[', "{[}"},
        {u'*', "{*}"}};
    QString escaped;
    for (const QChar c : QString::fromStdString(text)) {
        escaped += commands.contains(c)             ? QString(commands.at(c))
                   : QString("#$%&_{}").contains(c) ? '\\' + QString(c)
                                                    : QString(c);
    }
    return text.empty() ? "--" : escaped.toStdString();
}

} // namespace

std::string markdownTable(const TextTable& table) {
    std::string text;
    for (std::vector<std::string> row : table) {
        row.front() = markdownText(row.front());
        std::replace(row.begin() + 1, row.end(), std::string(), std::string("–"));
        const bool isFirst = text.empty();
        text += "| " + join(row, " | ") + " |\n";
        text += isFirst
                    ? "|---|" + join(std::vector<std::string>(row.size() - 1, "--:"), "|") + "|\n"
                    : "";
    }
    return text;
}

std::string latexTable(const TextTable& table) {
    std::string text =
        "\\begin{tabular}{l" + std::string(table.front().size() - 1, 'r') + "}\n\\hline\n";
    for (const std::vector<std::string>& row : table) {
        text += join(transformed(row, latexText), " & ") + " \\\\\n" +
                (&row == &table.front() ? "\\hline\n" : "");
    }
    return text + "\\hline\n\\end{tabular}\n";
}

std::string spreadsheetTable(const TextTable& table, char delimiter) {
    std::string text;
    for (std::vector<std::string> row : table) {
        row.front() = textCell(row.front());
        text += join(row, std::string(1, delimiter)) + '\n';
    }
    return text;
}

} // namespace latlab
