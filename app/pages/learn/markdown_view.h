// A lesson's Markdown. Each block of code has colours and a button to copy it.
#pragma once

#include "app/widgets/widgets.h"

namespace latlab::app {

/// HTML in the text stays text, and nothing that the text names is loaded.
class MarkdownView : public QWidget {
public:
    /// The scale is that of the prose.
    explicit MarkdownView(const std::string& markdown, double scale = 1);
};

/// The code as a block of Markdown, whatever it holds.
std::string fenced(const std::string& code, const std::string& language);

/// The same text as a part of an HTML document.
std::string htmlOfMarkdown(const std::string& markdown);

} // namespace latlab::app
