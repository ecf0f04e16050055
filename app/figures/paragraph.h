// Wrapped text in one font, cut with "…" after a maximum number of lines.
#pragma once

#include <QFont>
#include <QPainter>
#include <QStringList>

namespace latlab::app {

class Paragraph {
public:
    /// The font's size is in pixels.
    Paragraph(const std::string& text, const QFont& font, int width, int maxLines);

    [[nodiscard]] int height() const { return static_cast<int>(m_lines.size()) * lineHeight(); }
    /// Returns the height.
    int paint(QPainter& painter, int left, int top, const QColor& colour) const;

private:
    [[nodiscard]] int lineHeight() const { return m_font.pixelSize() * 4 / 3; }

    QFont m_font;
    QStringList m_lines;
};

} // namespace latlab::app
