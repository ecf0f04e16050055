#include "app/pages/learn/markdown_view.h"

#include "app/widgets/highlighting.h"
#include "app/widgets/parts.h"
#include <QDesktopServices>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextDocumentFragment>
#include <QUrl>

namespace latlab::app {
namespace {

/// Nothing for prose.
std::optional<QString> languageOf(const QTextBlock& block) {
    const QTextBlockFormat format = block.blockFormat();
    return format.hasProperty(QTextFormat::BlockCodeLanguage)
               ? std::optional(format.stringProperty(QTextFormat::BlockCodeLanguage).toLower())
               : std::nullopt;
}

bool isWebLink(const QUrl& link) {
    return link.scheme() == "https" || link.scheme() == "http";
}

/// Removes the pictures, which Qt would read from any path, and links to anything but the web.
void readMarkdown(QTextDocument& document, const std::string& markdown, const QFont& prose) {
    document.setDefaultFont(prose);
    document.setMarkdown(qs(markdown),
                         QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                             QTextDocument::MarkdownNoHTML);
    std::vector<std::pair<QTextCursor, QTextCharFormat>> changes;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (auto part = block.begin(); !part.atEnd() && !languageOf(block); ++part) {
            const QTextFragment fragment = part.fragment();
            const QTextCharFormat format = fragment.charFormat();
            if (format.isImageFormat() || format.isAnchor() || format.fontFixedPitch() ||
                format.hasProperty(QTextFormat::FontFamilies)) {
                QTextCursor& cursor = changes.emplace_back(QTextCursor(&document), format).first;
                cursor.setPosition(fragment.position());
                cursor.setPosition(fragment.position() + fragment.length(),
                                   QTextCursor::KeepAnchor);
            }
        }
    }
    QTextCharFormat code;
    code.setFontFamilies({"monospace"});
    code.setFontPointSize(codeFont(prose).pointSizeF());
    for (auto& [cursor, format] : changes) {
        if (format.isImageFormat()) {
            cursor.removeSelectedText();
        } else if (!format.isAnchor()) {
            cursor.mergeCharFormat(code);
        } else if (!isWebLink(format.anchorHref())) {
            cursor.setCharFormat({});
        }
    }
}

QLabel* makeProse(const QString& html, const QFont& font) {
    QLabel* label = makeParagraph({});
    label->setFont(font);
    label->setTextFormat(Qt::RichText);
    label->setText(html);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
    QObject::connect(label, &QLabel::linkHovered, label,
                     [label](const QString& link) { label->setToolTip(tip(link.toStdString())); });
    QObject::connect(label, &QLabel::linkActivated, label,
                     [](const QUrl& link) { QDesktopServices::openUrl(link); });
    return label;
}

} // namespace

MarkdownView::MarkdownView(const std::string& markdown, double scale) {
    const QFont prose = scaledFont(font(), scale);
    QTextDocument document;
    readMarkdown(document, markdown, prose);
    auto* column = makeLayout<QVBoxLayout>(this, 0, 10);
    for (QTextBlock block = document.begin(); block.isValid();) {
        const QTextBlock first = block;
        QTextCursor cursor(first);
        for (; block.isValid() && languageOf(block) == languageOf(first); block = block.next()) {
            cursor.setPosition(block.position() + block.length() - 1, QTextCursor::KeepAnchor);
        }
        if (const auto language = languageOf(first)) {
            auto* code = new CodeBlock;
            code->showCode(cursor.selection().toPlainText().remove(QRegularExpression("\n+$")),
                           *language);
            column->addWidget(code);
        } else if (cursor.hasSelection()) {
            column->addWidget(makeProse(cursor.selection().toHtml(), prose));
        }
    }
}

std::string fenced(const std::string& code, const std::string& language) {
    std::string fence = "```";
    while (code.find(fence) != std::string::npos) {
        fence += fence;
    }
    return fence + language + '\n' + code + '\n' + fence + '\n';
}

std::string htmlOfMarkdown(const std::string& markdown) {
    QTextDocument document;
    QFont prose;
    prose.setPointSize(9);
    readMarkdown(document, markdown, prose);
    const QString html = document.toHtml();
    const qsizetype start = html.indexOf('>', html.indexOf("<body")) + 1;
    return html.mid(start, html.lastIndexOf("</body>") - start).toStdString();
}

} // namespace latlab::app
