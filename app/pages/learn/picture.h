// A lesson's picture, as large as fits. An SVG that draws in currentColor follows the theme.
#pragma once

#include <QImage>
#include <QSvgRenderer>
#include <QWidget>

namespace latlab::app {

class Picture : public QWidget {
public:
    Picture();

    void showPicture(const std::string& bytes);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void load(const QColor& ink);

    QByteArray m_bytes;
    QColor m_ink; ///< The value of currentColor when the SVG was loaded.
    QImage m_photo;
    QSvgRenderer m_drawing;
};

} // namespace latlab::app
