// A report's page, in HTML that both a browser and Qt's text layout understand.
#pragma once

#include "core/text/run_text.h"

namespace latlab {

class HtmlPage {
public:
    /// The markup goes into the corner beside the title.
    explicit HtmlPage(const std::string& title, const std::string& corner = {});

    /// The only method that does not escape its text.
    void markup(const std::string& html) { m_html += html + '\n'; }
    void element(const std::string& tag, const std::string& text,
                 const std::string& attributes = {});
    void box(const std::string& kind, const std::string& text);
    /// The first row holds the titles. Columns after the first `leftColumns` are numbers.
    void table(const TextTable& rows, std::size_t leftColumns);
    void lines(const std::vector<std::pair<std::string, std::string>>& lines);

    std::string finish();

private:
    std::string m_html;
};

} // namespace latlab
