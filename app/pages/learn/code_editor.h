// An editor for a short C program, with line numbers and the compiler's messages at their lines.
#pragma once

#include "core/learn/compiler.h"
#include <QPlainTextEdit>
#include <QSyntaxHighlighter>

namespace latlab::app {

class CodeEditor : public QPlainTextEdit {
public:
    CodeEditor();

    /// Each stays with its line while the text is edited. The view moves to the first.
    void markDiagnostics(const std::vector<Diagnostic>& diagnostics);
    void goToLine(int line);
    /// The lines that have a message, counted from 1.
    [[nodiscard]] std::vector<int> markedLines() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QRectF areaOf(const QTextBlock& block) const;

    QWidget* m_numbers = new QWidget(this);
    QSyntaxHighlighter* m_highlighter;
    std::vector<std::pair<QTextCursor, Diagnostic>> m_marks;
};

} // namespace latlab::app
