// Where a document is cut into pages: between paragraphs and between the rows of a table. Qt's own
// pages cut through rows.
#pragma once

#include <QTextDocument>
#include <vector>

namespace latlab::app {

/// A vertical range of the document.
struct PageSpan {
    double top = 0;
    double bottom = 0;

    [[nodiscard]] double height() const { return bottom - top; }
};

struct Page {
    PageSpan titles{}; ///< Of a table that goes on from the page before.
    PageSpan body{};
};

/// With `Whole`, all that comes before the first forced break is one page, even if it is too tall.
enum class FirstPage { Whole, Flows };

/// The document must be laid out as one long page. Only a row or a listing that is taller than a
/// page is cut, and then between its lines.
std::vector<Page> pagesOf(const QTextDocument& document, double pageHeight, FirstPage first);

} // namespace latlab::app
