// One pendulum, drawn with its name and a gauge of its latency. All of it scales with the area.
#pragma once

#include "app/plots/stage_picture.h"
#include "app/widgets/theme.h"
#include <QWidget>

namespace latlab::app {

/// It uses the family of the painter's font.
void paintStage(QPainter& painter, const QRectF& area, const StagePicture& picture,
                const Theme& theme);

class Stage : public QWidget {
public:
    explicit Stage(std::size_t position);

    void showPicture(StagePicture picture);
    [[nodiscard]] const StagePicture& picture() const { return m_picture; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    StagePicture m_picture;
};

} // namespace latlab::app
