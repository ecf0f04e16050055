#include "app/figures/paragraph.h"

#include "app/widgets/widgets.h"

#include <QRegularExpression>
#include <QTextLayout>

namespace latlab::app {

Paragraph::Paragraph(const std::string& text, const QFont& font, int width, int maxLines)
    : m_font(font) {
    // Never break a line between a number and its unit. The drawn text keeps normal spaces.
    static const QRegularExpression beforeUnit(
        R"((?<=\d) (?=(ns|µs|ms|s|min|h|million|billion)\b)| (?=·))");
    QTextLayout layout(qs(text).replace(beforeUnit, QChar(QChar::Nbsp)), font);
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    layout.beginLayout();
    for (QTextLine line;
         !text.empty() && m_lines.size() < maxLines && (line = layout.createLine()).isValid();) {
        line.setLineWidth(width);
        const QString rest = qs(text).mid(line.textStart());
        m_lines << (m_lines.size() + 1 < maxLines
                        ? rest.left(line.textLength())
                        : QFontMetrics(font).elidedText(rest, Qt::ElideRight, width));
    }
    layout.endLayout();
}

int Paragraph::paint(QPainter& painter, int left, int top, const QColor& colour) const {
    painter.setFont(m_font);
    painter.setPen(colour);
    for (int i = 0; i < m_lines.size(); ++i) {
        painter.drawText(left, top + i * lineHeight() + m_font.pixelSize(), m_lines[i]);
    }
    return height();
}

} // namespace latlab::app
