#include "app/pages/learn/picture.h"

#include "app/widgets/theme.h"

#include <QPainter>

namespace latlab::app {

Picture::Picture() {
    setObjectName("picture");
    setAccessibleName("The lesson's picture");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void Picture::showPicture(const std::string& bytes) {
    if (const QByteArray next = QByteArray::fromStdString(bytes); next != m_bytes) {
        m_bytes = next;
        m_ink = {};
        update();
    }
}

void Picture::load(const QColor& ink) {
    m_ink = ink;
    const bool isPng = m_bytes.startsWith("\x89PNG");
    m_photo = isPng || m_bytes.startsWith("\xff\xd8")
                  ? QImage::fromData(m_bytes, isPng ? "PNG" : "JPEG")
                  : QImage();
    if (m_photo.isNull()) {
        m_drawing.load(QByteArray(m_bytes).replace("currentColor", ink.name().toLatin1()));
    }
}

void Picture::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    if (m_bytes.isEmpty()) {
        return;
    }
    if (m_ink != theme.text) {
        load(theme.text);
    }
    QPainter painter(this);
    const QSizeF own = m_photo.isNull() ? m_drawing.viewBoxF().size() : QSizeF(m_photo.size());
    if (m_photo.isNull() && (!m_drawing.isValid() || own.isEmpty())) {
        painter.drawText(rect(), Qt::AlignCenter, "This lesson's picture is damaged.");
        return;
    }
    QRectF area({}, own.scaled(size(), Qt::KeepAspectRatio));
    area.moveCenter(QRectF(rect()).center());
    if (!m_photo.isNull() || !m_bytes.contains("currentColor")) { // it expects a white background
        painter.fillRect(area, Qt::white);
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    m_photo.isNull() ? m_drawing.render(&painter, area) : painter.drawImage(area, m_photo);
}

} // namespace latlab::app
