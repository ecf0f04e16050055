#include "app/pages/learn/code_editor.h"

#include "app/widgets/highlighting.h"
#include "app/widgets/widgets.h"
#include "core/util/lists.h"
#include <QPainter>
#include <QRegularExpression>
#include <QTextBlock>

namespace latlab::app {
namespace {

class HighlighterOfC final : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        const QString opening =
            previousBlockState() == 1 ? "/* " : ""; // the line begins in a comment
        const QString line = opening + text;
        QString last;
        for (const auto& [start, length, colour] : colouredRanges(line, "c", Theme::current())) {
            const qsizetype from = std::max<qsizetype>(start - opening.size(), 0);
            setFormat(static_cast<int>(from),
                      static_cast<int>(start + length - opening.size() - from), colour);
            last = line.mid(start, length);
        }
        setCurrentBlockState(last.startsWith("/*") && !last.mid(2).endsWith("*/") ? 1 : 0);
    }
};

} // namespace

CodeEditor::CodeEditor() : m_highlighter(new HighlighterOfC(document())) {
    named(this, "programText", "Your program");
    setFont(codeFont(font()));
    setLineWrapMode(NoWrap);
    setTabStopDistance(fontMetrics().horizontalAdvance("    "));
    setViewportMargins(fontMetrics().horizontalAdvance("0000"), 0, 0, 0);
    m_numbers->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, m_numbers, [this] { m_numbers->update(); });
}

void CodeEditor::markDiagnostics(const std::vector<Diagnostic>& diagnostics) {
    m_marks.clear();
    for (const Diagnostic& diagnostic : diagnostics) {
        const QTextBlock block = document()->findBlockByNumber(diagnostic.line - 1);
        if (block.isValid() && std::ranges::count(markedLines(), diagnostic.line) == 0) {
            m_marks.emplace_back(QTextCursor(block), diagnostic);
        }
    }
    if (!m_marks.empty() && m_marks.front().second.isError) {
        goToLine(m_marks.front().second.line);
    }
    viewport()->update();
}

void CodeEditor::goToLine(int line) {
    if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
        setTextCursor(QTextCursor(block));
        centerCursor();
    }
}

std::vector<int> CodeEditor::markedLines() const {
    return transformed(m_marks, [](const auto& mark) { return mark.first.blockNumber() + 1; });
}

QRectF CodeEditor::areaOf(const QTextBlock& block) const {
    return blockBoundingGeometry(block).translated(contentOffset());
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_numbers || event->type() != QEvent::Paint) {
        return QPlainTextEdit::eventFilter(watched, event);
    }
    const Theme theme = Theme::current();
    const std::vector<int> marked = markedLines();
    QPainter painter(m_numbers);
    painter.fillRect(m_numbers->rect(), theme.page);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid() && areaOf(block).top() < height();
         block = block.next()) {
        painter.setPen(std::ranges::count(marked, block.blockNumber() + 1) > 0 ? theme.bad
                                                                               : theme.muted);
        painter.drawText(
            QRectF(0, areaOf(block).top(), m_numbers->width() - 4, fontMetrics().height()),
            Qt::AlignRight, QString::number(block.blockNumber() + 1));
    }
    return true;
}

void CodeEditor::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) { // the theme may have changed
        m_highlighter->rehighlight();
    }
    QPlainTextEdit::changeEvent(event);
}

/// Tab indents, and a new line keeps the indentation. Ctrl+Tab leaves the editor.
void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Tab && event->modifiers() == Qt::NoModifier) {
        insertPlainText("    ");
    } else if (event->key() == Qt::Key_Tab) {
        setTabChangesFocus(true);
        focusNextChild();
        setTabChangesFocus(false);
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        const QString before = textCursor().block().text().left(textCursor().positionInBlock());
        insertPlainText('\n' + QRegularExpression("^\\s*").match(before).captured());
        ensureCursorVisible();
    } else if (event->key() != Qt::Key_Escape) { // that would leave the lesson
        QPlainTextEdit::keyPressEvent(event);
    }
}

void CodeEditor::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    const Theme theme = Theme::current();
    QPainter painter(viewport());
    for (const auto& [cursor, diagnostic] : m_marks) {
        const QColor colour = diagnostic.isError ? theme.bad : theme.caution;
        const QRectF line(0, areaOf(cursor.block()).top(), viewport()->width(),
                          fontMetrics().height());
        const QRectF rest = line.adjusted(
            contentOffset().x() + fontMetrics().horizontalAdvance(cursor.block().text() + "   "), 0,
            -4, 0);
        painter.fillRect(line, withAlpha(colour, 36));
        painter.setPen(colour);
        painter.drawText(rest, Qt::AlignVCenter,
                         fontMetrics().elidedText("← " + qs(diagnostic.message), Qt::ElideRight,
                                                  static_cast<int>(rest.width())));
    }
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    m_numbers->setGeometry(contentsRect().left(), contentsRect().top(), viewportMargins().left(),
                           contentsRect().height());
}

} // namespace latlab::app
