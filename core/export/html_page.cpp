#include "core/export/html_page.h"

#include "core/util/resources.h"

#include <QString>

namespace latlab {
namespace {

constexpr const char* openTable = R"(<table width="100%">)";
/// A longer table is written in parts, since the time that Qt takes to print one grows with the
/// square of its rows.
constexpr std::size_t rowsPerTable = 64;

} // namespace

HtmlPage::HtmlPage(const std::string& title, const std::string& corner) {
    markup("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           R"(<meta name="viewport" content="width=device-width, initial-scale=1">)");
    element("title", title);
    markup("<style>\n" + resourceText("report.css") + "</style></head><body><main>");
    markup(corner.empty() ? "" : R"(<table width="100%"><tr><td class="bare">)");
    element("h1", title);
    markup(corner.empty()
               ? ""
               : R"(</td><td class="bare" align="right">)" + corner + "</td></tr></table>");
}

void HtmlPage::element(const std::string& tag, const std::string& text,
                       const std::string& attributes) {
    markup('<' + tag + attributes + '>' +
           QString::fromStdString(text).toHtmlEscaped().toStdString() + "</" + tag + '>');
}

void HtmlPage::box(const std::string& kind, const std::string& text) {
    markup(R"(<table width="100%" style="margin-top: 8px"><tr>)");
    element("td", text, " class=\"box text " + kind + '"');
    markup("</tr></table>");
}

void HtmlPage::table(const TextTable& rows, std::size_t leftColumns) {
    const auto addRow = [&](const std::vector<std::string>& row, bool titles) {
        markup(titles ? "<thead><tr>" : "<tr>");
        for (std::size_t i = 0; i < row.size(); ++i) {
            element(titles ? "th" : "td", row[i],
                    i < leftColumns ? R"( align="left" class="text")"
                                    : R"( align="right" class="number")");
        }
        markup(titles ? "</tr></thead>" : "</tr>");
    };
    markup(openTable);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (i > 1 && i % rowsPerTable == 1) {
            markup(std::string("</table>") + openTable);
            addRow(rows.front(), true);
        }
        addRow(rows[i], i == 0);
    }
    markup("</table>");
}

void HtmlPage::lines(const std::vector<std::pair<std::string, std::string>>& lines) {
    markup(openTable);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (i > 0 && i % rowsPerTable == 0) {
            markup(std::string("</table>") + openTable);
        }
        markup("<tr>");
        element("td", lines[i].first, R"( class="label" width="17%")");
        element("td", lines[i].second, R"( class="text")");
        markup("</tr>");
    }
    markup("</table>");
}

std::string HtmlPage::finish() {
    element("p", "Made with Latency Lab " LATLAB_VERSION ".", R"( class="muted")");
    markup("</main></body></html>");
    return std::move(m_html);
}

} // namespace latlab
